// What is shown, and the address that keeps it. Step i covers i to i + 1.

const GUTTER = 64;
const FEWEST_STEPS = Math.min(10, found.steps);

class View extends EventTarget {
  from = 0;
  to = found.steps;
  /** The index of the kind that is picked out, or -1. */
  picked = -1;
  /** The signals that are shown beside the first few. */
  revealed = new Set();
  /** The run that is being visited: its `series`, `value`, `place` and `count`. */
  run = null;

  get span() {
    return this.to - this.from;
  }

  show(from, to, run = null) {
    const span = clamp(to - from, FEWEST_STEPS, found.steps);
    this.from = clamp((from + to - span) / 2, 0, found.steps - span);
    this.to = this.from + span;
    this.run = run;
    this.dispatchEvent(new Event("change"));
  }

  zoom(factor, anchor = this.from + this.span / 2) {
    const scale = Math.max(factor, FEWEST_STEPS / this.span);
    this.show(anchor - (anchor - this.from) * scale, anchor + (this.to - anchor) * scale, this.run);
  }

  pan(steps) {
    this.show(this.from + steps, this.to + steps);
  }

  pick(k) {
    this.picked = k;
    this.dispatchEvent(new Event("change"));
  }

  reveal(signals) {
    for (const signal of signals) this.revealed.add(signal);
    this.dispatchEvent(new Event("change"));
  }

  /** Show these steps with their surroundings, and bring the timeline on screen. */
  visit(from, to, run = null) {
    const margin = Math.max((to - from) / 2, 30);
    this.show(from - margin, to + margin, run);
    if (byId("timeline").getBoundingClientRect().top < 0) byId("timeline").scrollIntoView();
  }

  /** Visit the next (1) or the previous (-1) run of `value`, going round at the ends. */
  visitRun(series, value, direction) {
    const runs = runsOf(series).filter((run) => run.value === value);
    const count = runs.length;
    const passed = runs.filter(({ from }) => from < this.from).length;
    const goesOn = this.run?.series === series && this.run.value === value;
    const place = ((goesOn ? this.run.place + direction : passed - (direction < 0)) + count) % count;
    this.visit(runs[place].from, runs[place].to, { series, value, place, count });
  }
}

const view = new View();

/** The address is #FROM-TO&card=K&signals=J,J, so that a link, a reload and Back all work. */
function bindAddress() {
  const address = () => {
    const parts = [
      view.span < found.steps && `${Math.round(view.from)}-${Math.round(view.to)}`,
      view.picked >= 0 && `card=${view.picked + 1}`,
      view.revealed.size && `signals=${[...view.revealed]}`,
    ];
    return parts.filter(Boolean).join("&");
  };
  let kept, timer;
  onhashchange = () => {
    const [, from = 0, to = found.steps] = location.hash.match(/^#(\d+)-(\d+)/) ?? [];
    const named = new URLSearchParams(location.hash.slice(1));
    view.picked = found.kinds.findIndex((_, k) => String(k + 1) === named.get("card"));
    view.revealed = new Set(named.get("signals")?.split(",").map(Number));
    view.show(Number(from), Number(to));
    kept = address();
  };
  onhashchange();
  view.addEventListener("change", () => {
    clearTimeout(timer);
    // A gesture is many changes, but one step of the history.
    timer = setTimeout(() => {
      if (address() !== kept) history.pushState(null, "", `#${(kept = address())}`);
    }, 300);
  });
}
