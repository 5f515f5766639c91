// Drawing a range of steps on a canvas, at a cost in strokes that does not grow with the range.

class Plot {
  constructor(canvas, { from, to }) {
    const { clientWidth, clientHeight } = canvas;
    canvas.width = Math.round(clientWidth * devicePixelRatio);
    canvas.height = Math.round(clientHeight * devicePixelRatio);
    this.pen = canvas.getContext("2d");
    this.pen.scale(devicePixelRatio, devicePixelRatio);
    this.pen.translate(GUTTER, 0);
    Object.assign(this.pen, { font: "11px system-ui, sans-serif", textBaseline: "middle" });
    Object.assign(this, { from, to, width: clientWidth - GUTTER, height: clientHeight });
    this.pen.save();
    this.pen.beginPath();
    this.pen.rect(0, 0, this.width, this.height);
    this.pen.clip();

    this.pixelsPerStep = this.width / (to - from);
    // A column is the steps of one pixel, or else one step. They keep their bounds while panning.
    const size = Math.max(1, 1 / this.pixelsPerStep);
    this.columns = [];
    for (let c = Math.max(Math.floor(from / size) - 1, 0); c * size < to + size; c++) {
      const [start, end] = [
        Math.floor(c * size),
        Math.min(Math.floor((c + 1) * size), found.steps),
      ];
      if (start < end) this.columns.push({ start, end, x: this.x((start + end) / 2) });
    }
  }

  x(position) {
    return (position - this.from) * this.pixelsPerStep;
  }

  y(value) {
    const share = (value - this.low) / (this.high - this.low);
    return this.height - 6 - (this.height - 12) * clamp(share, -2, 3);
  }

  /** Each column's least and greatest of `values`. Infinite where all are NaN. */
  extents(values) {
    return this.columns.map(({ start, end }) => {
      let [low, high] = [Infinity, -Infinity];
      for (let i = start; i < end; i++) {
        const value = values[i];
        if (value < low) low = value;
        if (value > high) high = value;
      }
      return { low, high };
    });
  }

  /** How many of each column's steps have each value of a series of small whole numbers. */
  tallies(series, values) {
    return this.columns.map(({ start, end }) => {
      const tally = new Int32Array(values);
      for (let i = start; i < end; i++) tally[series[i] | 0]++;
      return tally;
    });
  }

  /** Stretches of columns that have the same commonest value. */
  runs(tallies) {
    const runs = [];
    this.columns.forEach(({ start, end }, c) => {
      const value = tallies[c].indexOf(Math.max(...tallies[c]));
      const [left, right] = [start, end].map((i) => clamp(Math.round(this.x(i)), 0, this.width));
      if (runs.at(-1)?.value === value && !startsExperience.has(start)) runs.at(-1).right = right;
      else runs.push({ value, left, right });
    });
    return runs;
  }

  /** A line through every column's extent, so that no spike is lost. It breaks at gaps. */
  line(extents, style) {
    const path = new Path2D();
    let last = null;
    this.columns.forEach(({ start, x }, c) => {
      const { low, high } = extents[c];
      if (low > high || startsExperience.has(start)) last = null;
      if (low > high) return;
      const ends = [this.y(low), this.y(high)];
      if (last !== null && Math.abs(ends[1] - last) < Math.abs(ends[0] - last)) ends.reverse();
      if (last === null) path.moveTo(x - 0.5, ends[0]);
      for (const y of ends) path.lineTo(x, y);
      last = ends[1];
    });
    Object.assign(this.pen, { lineJoin: "bevel", lineCap: "round" }, style).stroke(path);
  }

  box(colour, left, right, top = 0, bottom = this.height, opacity = 1) {
    Object.assign(this.pen, { fillStyle: colour, globalAlpha: opacity });
    this.pen.fillRect(left, top, right - left, bottom - top);
    this.pen.globalAlpha = 1;
  }

  disc(colour, x, y, radius) {
    this.pen.beginPath();
    this.pen.arc(x, y, radius, 0, 2 * Math.PI);
    Object.assign(this.pen, { fillStyle: colour }).fill();
  }

  text(words, x, y, colour = SOFT, textAlign = "left") {
    Object.assign(this.pen, { fillStyle: colour, textAlign }).fillText(words, x, y);
  }

  /** Mark where experiences begin, unless there are too many to tell apart. */
  breaks() {
    const shown = found.starts.filter((start) => start > this.from && start < this.to);
    if (shown.length > this.width / 10) return;
    for (const start of shown) this.box("white", this.x(start) - 1.5, this.x(start) + 1.5);
  }

  /** Number the vertical axis. Nothing is clipped to the plot after this. */
  scale() {
    this.pen.restore();
    const spacing = roundUp((this.high - this.low) / Math.min((this.height - 12) / 12, 6));
    for (let n = 0; n < 8; n++) {
      const value = (Math.ceil(this.low / spacing) + n) * spacing;
      if (value > this.high) break;
      this.text(number(value, spacing), -7, this.y(value), SOFT, "right");
      this.box(SOFT, -3, 0, Math.round(this.y(value)), Math.round(this.y(value)) + 1);
    }
  }
}

/** Printing cannot wait for lanes that are off screen, so they are unpacked if memory allows. */
const LOADS_AHEAD = found.steps * found.signals.length < 2e7;

/** A captioned canvas that draws itself whenever it is on screen and out of date. */
class Lane {
  #isVisible = false;
  #isStale = true;
  #isLoaded = false;

  constructor(caption, height) {
    this.canvas = element("canvas", { style: `height: ${height}px` });
    const heading = element("div", { className: "caption" }, ...caption);
    this.canvas.ariaLabel = heading.firstChild.textContent;
    this.element = element("div", { className: "lane" }, heading, this.canvas);
    const observer = new IntersectionObserver(
      (entries) => {
        this.#isVisible = entries.at(-1).isIntersecting;
        this.#schedule();
      },
      { rootMargin: "600px" },
    );
    observer.observe(this.canvas);
    view.addEventListener("change", () => this.outdate());
    new ResizeObserver(() => this.outdate()).observe(this.canvas);
    addEventListener("beforeprint", () => this.#refresh());
  }

  outdate() {
    this.#isStale = true;
    this.#schedule();
  }

  /** Unpack what `draw` needs. That waits until the lane is first shown. */
  async load() {}

  async #schedule() {
    const isWanted = this.#isVisible || (LOADS_AHEAD && !this.#isLoaded && !this.element.hidden);
    if (!isWanted) return;
    this.element.ariaBusy = true;
    await (this.loaded ??= this.load());
    this.#isLoaded = true;
    requestAnimationFrame(() => {
      if (this.#isVisible) this.#refresh();
      this.element.ariaBusy = false;
    });
  }

  #refresh() {
    if (!this.#isStale || !this.#isLoaded || this.canvas.clientWidth <= GUTTER) return;
    this.draw();
    this.#isStale = false;
  }
}

let lastTallies = {};

/** The kinds in each column. Every lane asks the same, so the last answer is kept. */
function kindTallies(plot) {
  const key = `${plot.from} ${plot.to} ${plot.width}`;
  if (lastTallies.key !== key)
    lastTallies = { key, tallies: plot.tallies(kind, found.kinds.length) };
  return lastTallies.tallies;
}

const isDimmed = (k) => view.picked >= 0 && k !== view.picked;
const colourOf = (k) => (isDimmed(k) ? "#d3d8df" : found.kinds[k].colour);
