// Surprise and the signals over time, and the readout that follows the pointer.

const RARE = 3;
/** With more pixels a step than this, each step is a dot. */
const STEPS_APART = 7;
/** With no more steps in view than this, a plot makes room for glitches and predictions. */
const CLOSE = 130;

function showReadout(event, step, ...lines) {
  const [now, within] = [found.kinds[kind[step]], routinesById.get(routine[step])];
  const judged = Number.isNaN(surprise[step]) ? "" : ` · surprise ${surprise[step].toFixed(1)}`;
  lines.unshift(
    [badge(now), element("b", {}, now.label)],
    [clock(time[step]), soft(` · confidence ${percent(confidence[step])}${judged}`)],
    within?.pattern.length ? [soft("routine "), within.label] : [],
  );
  const readout = byId("readout");
  readout.replaceChildren(...lines.map((line) => element("div", {}, ...line)));
  readout.hidden = false;
  const place = (pointer, size, room) =>
    pointer + size + 30 < room ? pointer + 14 : Math.max(pointer - size - 14, 0);
  readout.style.left = `${place(event.clientX, readout.offsetWidth, innerWidth)}px`;
  readout.style.top = `${place(event.clientY, readout.offsetHeight, innerHeight)}px`;
}

/** Lay the concepts' colours over what is drawn so far, and faintly behind it. */
function colourByConcept(plot, drawBehind = () => {}) {
  const runs = plot.runs(kindTallies(plot));
  plot.pen.globalCompositeOperation = "source-atop";
  for (const { value, left, right } of runs) plot.box(colourOf(value), left, right);
  plot.pen.globalCompositeOperation = "destination-over";
  drawBehind();
  for (const { value, left, right } of runs)
    plot.box(colourOf(value), left, right, 0, plot.height, 0.11);
  plot.pen.globalCompositeOperation = "source-over";
  plot.breaks();
}

class SurpriseLane extends Lane {
  constructor() {
    super([element("b", {}, "surprise"), soft("above the line: rarer than one step in 1,000")], 64);
    bindGestures(this.canvas, showReadout);
  }

  draw() {
    const plot = new Plot(this.canvas, view);
    const extents = plot.extents(surprise);
    plot.low = 0;
    plot.high = 1.25 * Math.max(RARE + 0.5, ...extents.map(({ high }) => high));
    plot.box("#f4f6f8", 0, plot.width);
    plot.box("#e3a9ad", 0, plot.width, Math.round(plot.y(RARE)), Math.round(plot.y(RARE)) + 1);
    const half = Math.max(plot.pixelsPerStep * 0.4, 0.6);
    plot.columns.forEach(({ x }, c) => {
      const { high } = extents[c];
      if (high >= 0) plot.box("#929cab", x - half, x + half, plot.y(high), plot.y(0));
      if (high > RARE) plot.box("#c62833", x - half, x + half, plot.y(high), plot.y(RARE));
    });
    for (const [rank, moment] of [...found.moments.entries()].reverse()) {
      if (moment.step + 1 <= view.from || moment.step >= view.to) continue;
      const [x, y] = [
        clamp(plot.x(moment.step + 0.5), 7, plot.width - 7),
        Math.max(plot.y(moment.surprise) - 8, 8),
      ];
      plot.disc(INK, x, y, 7);
      plot.text(rank + 1, x, y + 0.5, "white", "center");
    }
    plot.scale();
  }
}

class SignalLane extends Lane {
  constructor(signal, index, height) {
    const { name, path, predicted, miss, coverage } = signal;
    const record =
      miss === undefined
        ? ""
        : `median error ${number(miss, miss / 10)} · ${percent(coverage)} within the interval`;
    super(
      [element("b", {}, name), soft(path === name ? "" : path), soft(predicted ? record : "given")],
      height,
    );
    Object.assign(this, { signal, index });
    bindGestures(this.canvas, (event, step) => showReadout(event, step, ...this.describe(step)));
  }

  async load() {
    const parts = this.signal.predicted ? ["value", "predicted", "margin"] : ["value"];
    [this.values, this.predictions, this.margins] = await Promise.all(
      parts.map((part) => unpack(`${part}-${this.index}`)),
    );
  }

  describe(step) {
    if (!this.values) return [];
    const [value, predicted, margin] = [this.values, this.predictions, this.margins].map(
      (each) => each?.[step] ?? NaN,
    );
    const [least, most] = this.signal.limits;
    // Far from zero, the digits that matter are those of its changes.
    const size = Math.abs(least + most) / 2 > most - least ? most - least : Math.abs(value);
    const observed = [soft(`${this.signal.name} `), number(value, size / 1e6)];
    if (Number.isNaN(predicted)) return [observed];
    return [
      observed,
      [soft("predicted "), `${number(predicted, margin / 10)} ± ${number(margin, margin / 10)}`],
    ];
  }

  draw() {
    const plot = new Plot(this.canvas, view);
    const observed = plot.extents(this.values);
    const predicted = this.predictions ? plot.extents(this.predictions) : [];
    this.fitScale(plot, view.span > CLOSE ? observed : [...observed, ...predicted]);
    plot.line(observed, { lineWidth: plot.pixelsPerStep > 0.5 ? 1.8 : 1.2 });
    if (plot.pixelsPerStep > STEPS_APART) {
      plot.columns.forEach(({ start, x }) => plot.disc(INK, x, plot.y(this.values[start]), 2.2));
    }
    colourByConcept(plot, () => this.predictions && this.drawPrediction(plot, predicted));
    plot.scale();
  }

  /** To what is in view, but from afar not to glitches, which would flatten all the rest. */
  fitScale(plot, extents) {
    const [least, most] = this.signal.limits;
    const bounded = (value) => (view.span > CLOSE ? clamp(value, least, most) : value);
    const seen = extents.filter(({ low, high }) => low <= high);
    const low = seen.length ? bounded(Math.min(...seen.map((each) => each.low))) : least;
    const high = seen.length ? bounded(Math.max(...seen.map((each) => each.high))) : most;
    // Or the rounding errors of a signal at rest would look like motion.
    const narrowest = (most - least) / 200 || Math.abs(high) / 50 || 2;
    const room = Math.max((high - low) / 25, (narrowest - (high - low)) / 2);
    Object.assign(plot, { low: low - room, high: high + room });
  }

  drawPrediction(plot, extents) {
    const isClose = plot.pixelsPerStep >= 2;
    plot.pen.setLineDash(isClose ? [3, 3] : []);
    plot.line(extents, {
      strokeStyle: isClose ? INK : "#1c243055",
      lineWidth: 1,
    });
    if (!isClose) return;
    for (const { start, end } of plot.columns) {
      const [centre, margin] = [this.predictions[start], this.margins[start]];
      const [left, right] = [Math.round(plot.x(start)), Math.round(plot.x(end))];
      plot.box(INK, left, right, plot.y(centre + margin), plot.y(centre - margin), 0.13);
    }
  }
}
