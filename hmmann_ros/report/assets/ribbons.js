// The strips above the signals: the whole recording, the routines, the concepts and the time.

/** Fill each column with its values in proportion, and name the runs that have room. */
function drawRibbon(plot, tallies, colour, names = () => []) {
  plot.columns.forEach(({ start, end }, c) => {
    const [left, right] = [Math.round(plot.x(start)), Math.round(plot.x(end))];
    let top = 0;
    tallies[c].forEach((count, value) => {
      if (count)
        plot.box(colour(value), left, right, top, (top += (plot.height * count) / (end - start)));
    });
  });
  for (const { value, left, right } of plot.runs(tallies)) {
    const name = names(value).find((each) => plot.pen.measureText(each).width < right - left - 6);
    if (name) plot.text(name, (left + right) / 2, plot.height / 2 + 0.5, "white", "center");
  }
  plot.breaks();
}

const namesOf = ({ id, label }) => (id ? [`${id}  ${label}`, `${id}`] : [label]);

class Overview extends Lane {
  constructor() {
    super(["all"], 12);
    this.element.classList.add("overview");
    this.canvas.onpointerdown = (event) => {
      this.canvas.setPointerCapture(event.pointerId);
      this.canvas.onpointermove(event);
    };
    this.canvas.onpointermove = (event) => {
      if (event.buttons) view.pan(across(event) * found.steps - view.from - view.span / 2);
    };
  }

  draw() {
    const plot = new Plot(this.canvas, { from: 0, to: found.steps });
    if (this.width !== plot.width) this.tallies = plot.tallies(kind, found.kinds.length);
    this.width = plot.width;
    drawRibbon(plot, this.tallies, colourOf);
    const [left, right] = [plot.x(view.from), plot.x(view.to)];
    plot.box("white", 0, left, 0, plot.height, 0.7);
    plot.box("white", right, plot.width, 0, plot.height, 0.7);
    Object.assign(plot.pen, { strokeStyle: INK, lineWidth: 2 });
    plot.pen.strokeRect(left, 0, right - left, plot.height);
  }
}

const routinesById = new Map(found.routines.map((each) => [each.id, each]));
const hasRoutines = found.routines.some(({ pattern }) => pattern.length);

class RoutineRibbon extends Lane {
  constructor() {
    super(["routine"], 18);
    bindGestures(this.canvas, showReadout);
  }

  draw() {
    const plot = new Plot(this.canvas, view);
    const tallies = plot.tallies(routine, 1 + Math.max(0, ...routinesById.keys()));
    const colour = (id) => routinesById.get(id)?.colour ?? "white";
    drawRibbon(plot, tallies, colour, (id) => (id ? [routinesById.get(id).label] : []));
  }
}

class ConceptRibbon extends Lane {
  constructor() {
    super(["concept"], 30);
    bindGestures(this.canvas, showReadout);
  }

  draw() {
    const plot = new Plot(this.canvas, view);
    drawRibbon(plot, kindTallies(plot), colourOf, (k) => namesOf(found.kinds[k]));
  }
}

const CLOCK_SPACINGS = [10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600];

/** Steps are evenly spaced and experiences lie end to end, so times can jump. */
class TimeAxis extends Lane {
  constructor() {
    super([found.timed ? "time" : "row"], 17);
    bindGestures(this.canvas, showReadout);
  }

  draw() {
    const plot = new Plot(this.canvas, view);
    const least = (90 / plot.pixelsPerStep) * found.period;
    const onClock = CLOCK_SPACINGS.find((each) => each >= least) ?? 3600 * roundUp(least / 3600);
    const spacing = found.timed && least > 5 ? onClock : roundUp(least);
    const period = (i) => Math.floor(time[i] / spacing + 1e-6);
    let free = 0;
    for (const { start, end } of plot.columns) {
      const x = Math.round(plot.x(end - 1));
      const goesOn = period(end - 1) === period(start - 1) && time[end - 1] >= time[start - 1];
      if (x < free || goesOn) continue;
      const round = period(end - 1) * spacing;
      const isRound = time[end - 1] - round <= 2 * (end - start) * found.period;
      const label = clock(isRound ? round : time[end - 1], spacing);
      free = x + plot.pen.measureText(label).width + 14;
      plot.box(SOFT, x, x + 1, 0, 6);
      if (free < plot.width + 10) plot.text(label, x + 4, 9);
    }
  }
}
