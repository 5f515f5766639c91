// What the mouse, fingers and keys do to the view.

/** How far across a lane's plot the pointer is, from 0 to 1. */
function across({ clientX }) {
  const { left, width } = byId("lanes").getBoundingClientRect();
  return clamp((clientX - left - GUTTER) / (width - GUTTER), 0, 1);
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

/** Shows the readout again, since the steps may move under a pointer that rests. */
let pointAgain = null;
view.addEventListener("change", () => pointAgain?.());

function stopPointing() {
  pointAgain = null;
  cursor.hidden = byId("readout").hidden = true;
}

/** `hover` gets each step pointed at. With `select`, a drag or a click selects and does not zoom. */
function bindGestures(canvas, hover, select = null) {
  /** Where each pointer went down, and where it is now. */
  const pressed = new Map();
  const pointAt = (event, from = across(event)) => {
    pointAgain = () => {
      placeCursor(from, across(event));
      hover(event, Math.min(Math.floor(positionOf(event)), found.steps - 1));
    };
    pointAgain();
  };
  canvas.onpointerdown = (event) => {
    if (event.button) return;
    const pans = event.shiftKey || pressed.size > 0 || (event.pointerType === "touch" && !select);
    const at = across(event);
    for (const other of pressed.values()) other.pans = true;
    pressed.set(event.pointerId, { began: at, at, position: positionOf(event), pans });
    canvas.setPointerCapture(event.pointerId);
    pointAt(event);
  };
  canvas.onpointermove = (event) => {
    const own = pressed.get(event.pointerId);
    if (own) own.at = across(event);
    // Each finger keeps its step under it.
    const [one, other] = pressed.values();
    if (one?.pans) {
      const span = other ? (one.position - other.position) / (one.at - other.at) : view.span;
      const from = one.position - one.at * span;
      if (span > 0 && span < Infinity) view.show(from, from + span);
    }
    pointAt(event, own && !own.pans ? own.began : across(event));
  };
  canvas.onpointerup = (event) => {
    const own = pressed.get(event.pointerId);
    pressed.delete(event.pointerId);
    pointAt(event);
    if (!own || own.pans) return;
    const [from, to] = [own.position, positionOf(event)].sort((a, b) => a - b);
    const isClick = Math.abs(across(event) - own.began) <= 0.004;
    if (select) select(from, to, isClick);
    else if (!isClick) view.show(from, to);
  };
  canvas.onpointercancel = (event) => {
    pressed.delete(event.pointerId);
    stopPointing();
  };
  // A tap's readout stays, since a finger cannot hover.
  canvas.onpointerleave = (event) => event.pointerType === "touch" || stopPointing();
  // A plain wheel scrolls the page. A touchpad's pinch arrives as a wheel with the control key.
  canvas.onwheel = (event) => {
    const { deltaX, deltaY } = event;
    if (event.ctrlKey || event.metaKey)
      view.zoom(2 ** clamp(deltaY / 60, -1, 1), positionOf(event));
    else if (Math.abs(deltaX) > Math.abs(deltaY))
      view.pan((deltaX / canvas.clientWidth) * view.span);
    else return;
    event.preventDefault();
  };
  if (select) {
    // The mouse events that follow a tap would take the focus from the name's field.
    canvas.onmousedown = (event) => event.preventDefault();
    return;
  }
  canvas.ondblclick = () => view.show(0, found.steps);
  canvas.tabIndex = 0;
  canvas.onfocus = () => {
    const { left, width, top, height } = canvas.getBoundingClientRect();
    const middle = { clientX: left + (GUTTER + width) / 2, clientY: top + height / 2 };
    if (canvas.matches(":focus-visible")) pointAt(middle);
  };
  canvas.onblur = () => pressed.size || stopPointing();
}

function bindControls() {
  const stride = ({ shiftKey }) => (shiftKey ? 1 : view.span / 4);
  const actions = {
    "+": () => view.zoom(0.5),
    "=": () => view.zoom(0.5),
    "-": () => view.zoom(2),
    ArrowLeft: (event) => view.pan(-stride(event)),
    ArrowRight: (event) => view.pan(stride(event)),
    Escape: () => view.show(0, found.steps),
  };
  byId("zoom-in").onclick = actions["+"];
  byId("zoom-out").onclick = actions["-"];
  byId("whole").onclick = actions.Escape;
  onkeydown = (event) => {
    const isTaken = event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input");
    if (!isTaken) actions[event.key]?.(event);
  };
}
