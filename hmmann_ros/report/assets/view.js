// Which steps are shown, and the gestures that change that. Step i covers i to i + 1.

const GUTTER = 64;
const FEWEST_STEPS = Math.min(10, found.steps);

class View extends EventTarget {
  from = 0;
  to = found.steps;
  /** The index of the kind that is picked out, or -1. */
  picked = -1;

  get span() {
    return this.to - this.from;
  }

  show(from, to) {
    const span = clamp(to - from, FEWEST_STEPS, found.steps);
    this.from = clamp((from + to - span) / 2, 0, found.steps - span);
    this.to = this.from + span;
    this.dispatchEvent(new Event("change"));
  }

  zoom(factor, anchor = this.from + this.span / 2) {
    const scale = Math.max(factor, FEWEST_STEPS / this.span);
    this.show(anchor - (anchor - this.from) * scale, anchor + (this.to - anchor) * scale);
  }

  pan(steps) {
    this.show(this.from + steps, this.to + steps);
  }

  pick(k) {
    this.picked = k;
    this.dispatchEvent(new Event("change"));
  }

  /** Show these steps with their surroundings, and bring the timeline on screen. */
  visit(from, to) {
    const margin = Math.max((to - from) / 2, 30);
    this.show(from - margin, to + margin);
    if (byId("timeline").getBoundingClientRect().top < 0) byId("timeline").scrollIntoView();
  }

  #visited = -1;

  /** Visit the next (1) or the previous (-1) run of `value`, going round at the ends. */
  visitRun(series, value, direction) {
    const { steps } = found;
    const begins = (i) => series[i] !== series[i - 1] || startsExperience.has(i);
    const isHere = this.#visited >= this.from && this.#visited < this.to && this.span < steps;
    let start = isHere ? this.#visited : Math.floor(this.from) - (direction > 0);
    do start = (start + direction + steps) % steps;
    while (series[start] !== value || !begins(start));
    let end = start + 1;
    while (end < steps && !begins(end)) end++;
    this.#visited = start;
    this.visit(start, end);
  }
}

const view = new View();

/** How far across a lane's plot the pointer is, from 0 to 1. */
function across(event) {
  const { left, width } = byId("lanes").getBoundingClientRect();
  return clamp((event.clientX - left - GUTTER) / (width - GUTTER), 0, 1);
}

const positionOf = (event) => view.from + view.span * across(event);
const cursor = byId("timeline").appendChild(element("div", { id: "cursor", hidden: true }));

function placeCursor(from, to) {
  const { offsetLeft, offsetWidth } = byId("lanes");
  const width = offsetWidth - GUTTER;
  cursor.style.left = `${offsetLeft + GUTTER + Math.min(from, to) * width}px`;
  cursor.style.width = `${Math.abs(to - from) * width}px`;
  cursor.hidden = false;
}

/** Drag to zoom, shift-drag to pan, double-click for everything. `hover` gets each step. */
function makeZoomable(canvas, hover) {
  let pressed = null;
  canvas.onpointerdown = (event) => {
    if (event.button) return;
    pressed = { across: across(event), position: positionOf(event), pans: event.shiftKey };
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = (event) => {
    if (pressed?.pans) view.pan(pressed.position - positionOf(event));
    placeCursor(pressed && !pressed.pans ? pressed.across : across(event), across(event));
    hover(event, Math.min(Math.floor(positionOf(event)), found.steps - 1));
  };
  canvas.onpointerup = (event) => {
    if (pressed && !pressed.pans && Math.abs(across(event) - pressed.across) > 0.004) {
      view.show(...[pressed.position, positionOf(event)].sort((a, b) => a - b));
    }
    pressed = null;
    canvas.onpointermove(event);
  };
  canvas.onpointerleave = () => {
    pressed = null;
    cursor.hidden = byId("readout").hidden = true;
  };
  canvas.ondblclick = () => view.show(0, found.steps);
  // A plain wheel scrolls the page. A pinch arrives as a wheel with the control key.
  canvas.onwheel = (event) => {
    const { deltaX, deltaY } = event;
    if (event.ctrlKey || event.metaKey)
      view.zoom(2 ** clamp(deltaY / 60, -1, 1), positionOf(event));
    else if (Math.abs(deltaX) > Math.abs(deltaY))
      view.pan((deltaX / canvas.clientWidth) * view.span);
    else return;
    event.preventDefault();
  };
}

function bindControls() {
  const actions = {
    "+": () => view.zoom(0.5),
    "=": () => view.zoom(0.5),
    "-": () => view.zoom(2),
    ArrowLeft: () => view.pan(-view.span / 4),
    ArrowRight: () => view.pan(view.span / 4),
    Escape: () => view.show(0, found.steps),
  };
  byId("zoom-in").onclick = actions["+"];
  byId("zoom-out").onclick = actions["-"];
  byId("whole").onclick = actions.Escape;
  onkeydown = (event) => {
    if (!event.ctrlKey && !event.metaKey && !event.altKey) actions[event.key]?.();
  };
}

/** The address ends in #FROM-TO, so that a link or a reload shows the same steps. */
function bindAddress() {
  onhashchange = () => {
    const [, from = 0, to = found.steps] = location.hash.match(/^#(\d+)-(\d+)$/) ?? [];
    view.show(Number(from), Number(to));
  };
  onhashchange();
  let timer;
  view.addEventListener("change", () => {
    clearTimeout(timer);
    const steps = view.span < found.steps ? `${Math.round(view.from)}-${Math.round(view.to)}` : "";
    timer = setTimeout(() => history.replaceState(null, "", `#${steps}`), 300);
  });
}
