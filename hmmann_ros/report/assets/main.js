// Lay the page out.

const FIRST_SIGNALS = 8;

/** Of many signals, those that tell the concepts apart are shown first. */
function telling() {
  const votes = found.signals.map(() => 0);
  for (const { traits, share } of found.kinds) {
    traits.forEach(({ signal }, rank) => (votes[signal] += Math.sqrt(share) / (1 + rank)));
  }
  const count = votes.length > FIRST_SIGNALS + 2 ? FIRST_SIGNALS : votes.length;
  return new Set([...votes.keys()].sort((a, b) => votes[b] - votes[a]).slice(0, count));
}

/** Returns a function that brings a signal's plot on screen. */
function fillTimeline() {
  const ribbons = [Overview, hasRoutines && RoutineRibbon, ConceptRibbon, MarkRibbon, TimeAxis];
  byId("ribbons").append(...ribbons.filter(Boolean).map((Ribbon) => new Ribbon().element));

  const shown = telling();
  const height = Math.round(clamp(380 / shown.size, 64, 170));
  const lanes = found.signals.map((signal, j) => new SignalLane(signal, j, height).element);
  view.addEventListener("change", () => {
    lanes.forEach((lane, j) => (lane.hidden = !shown.has(j) && !view.revealed.has(j)));
    byId("more").hidden = !lanes.some((lane) => lane.hidden);
  });
  byId("lanes").append(new SurpriseLane().element, ...lanes);
  Object.assign(byId("more"), {
    textContent: `Show all ${lanes.length} signals`,
    onclick: () => view.reveal([...lanes.keys()].filter((j) => !shown.has(j))),
  });
  return (signal) => {
    if (lanes[signal].hidden) view.reveal([signal]);
    lanes[signal].style.scrollMarginTop = `${byId("ribbons").offsetHeight}px`;
    lanes[signal].scrollIntoView({ block: "nearest" });
  };
}

function describeView() {
  const [first, last] = [Math.floor(view.from), Math.min(Math.ceil(view.to), found.steps) - 1];
  const detail = view.run
    ? `${view.run.place + 1} of ${view.run.count}`
    : "shift-drag to pan, double-click to show all";
  byId("now").textContent =
    view.span < found.steps || view.run
      ? `${clock(time[first])} to ${clock(time[last])} · ${detail}`
      : "Drag across a plot to zoom in, down to single steps";
}

fillHeader();
const goToSignal = fillTimeline();
fillMarks();
fillConcepts();
fillMoments(goToSignal);
fillTransitions();
fillRoutines();
view.addEventListener("change", describeView);
bindControls();
bindAddress();
