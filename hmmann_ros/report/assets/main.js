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

function fillTimeline() {
  const ribbons = [new Overview(), new RoutineRibbon(), new ConceptRibbon(), new TimeAxis()];
  byId("ribbons").append(...ribbons.map((lane) => lane.element));

  const shown = telling();
  const height = Math.round(clamp(380 / shown.size, 64, 170));
  const lanes = found.signals.map((signal, j) => new SignalLane(signal, j, height).element);
  lanes.forEach((lane, j) => (lane.hidden = !shown.has(j)));
  byId("lanes").append(new SurpriseLane().element, ...lanes);
  Object.assign(byId("more"), {
    hidden: shown.size === lanes.length,
    textContent: `Show all ${lanes.length} signals`,
    onclick() {
      for (const part of [...lanes, this]) part.hidden = part === this;
    },
  });
  return lanes;
}

function describeView() {
  const [first, last] = [Math.floor(view.from), Math.min(Math.ceil(view.to), found.steps) - 1];
  byId("now").textContent =
    view.span < found.steps
      ? `${clock(time[first])} to ${clock(time[last])} · shift-drag to pan, double-click to show all`
      : "Drag across a plot to zoom in, down to single steps";
}

fillHeader();
const signalLanes = fillTimeline();
fillConcepts();
fillMoments((signal) => (signalLanes[signal].hidden = false));
fillTransitions();
fillRoutines();
view.addEventListener("change", describeView);
bindControls();
bindAddress();
