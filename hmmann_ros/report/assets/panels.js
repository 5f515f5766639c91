// The cards and tables around the timeline.

const row = (tag, cells) =>
  element("tr", {}, ...cells.map((cell) => element(tag, {}, ...[cell].flat())));
const usage = ({ count, duration: typical }) =>
  count === 1
    ? `once, for ${duration(typical)}`
    : `${counted(count, "time")}, typically ${duration(typical)}`;

function clickable(target, action) {
  const onclick = (event) => {
    if (!event.target.matches("button, input")) action();
  };
  const onkeydown = (event) => {
    if (event.target !== target || !["Enter", " "].includes(event.key)) return;
    event.preventDefault();
    action();
  };
  return Object.assign(target, { tabIndex: 0, onclick, onkeydown });
}

function fillHeader() {
  const ends = [...found.starts.slice(1), found.steps];
  const length = found.starts.reduce(
    (sum, start, e) => sum + time[ends[e] - 1] - time[start] + found.period,
    0,
  );
  const facts = [
    found.timed && duration(length),
    counted(found.steps, "step") + (found.timed ? ` at ${number(1 / found.period)} Hz` : ""),
    found.starts.length > 1 && counted(found.starts.length, "experience"),
    counted(found.signals.length, "signal"),
    counted(found.kinds.filter(({ id }) => id).length, "concept"),
    found.date &&
      `from ${new Date(1000 * found.date).toISOString().slice(0, 19).replace("T", " ")} UTC`,
  ];
  byId("facts").append(facts.filter(Boolean).join(" · "));
  byId("notes").append(...found.notes.map((note) => element("li", {}, note)));
}

function traitRow({ signal, own: [low, middle, high], all: [least, most] }) {
  const [left, right] = [low, high].map(
    (value) => 100 * clamp((value - least) / (most - least), 0, 1),
  );
  const bar = element("i", {
    style: `margin-left: min(${left}%, 100% - 6px); width: ${right - left}%`,
  });
  const shown = (value) => number(value, (most - least) / 100);
  const { name } = found.signals[signal];
  const title = `${name}: mostly ${shown(low)} to ${shown(high)}, of ${shown(least)} to ${shown(most)} overall`;
  return element(
    "div",
    { className: "trait", title },
    element("span", {}, name),
    element("span", { className: "range" }, bar),
    element("span", {}, shown(middle)),
  );
}

function conceptCard(concept, k) {
  const { label, description, share, colour, traits } = concept;
  const stepper = (direction, sign, title) => {
    const onclick = () => {
      view.pick(k);
      view.visitRun(kind, k, direction);
    };
    return element("button", { title, ariaLabel: title, onclick }, sign);
  };
  const steppers = [stepper(-1, "‹", "Previous time"), stepper(1, "›", "Next time")];
  const field = nameField(marks.names[k] ?? "", `New name of ${label}`, (text) => {
    marks.names[k] = text;
  });
  field.hidden = !field.value;
  const rename = () => {
    field.hidden = false;
    field.focus();
  };
  const renamer = element("button", { className: "rename", onclick: rename }, "Rename");
  const buttons = [renamer, ...steppers];
  const card = element(
    "article",
    { className: "card", style: `--colour: ${colour}` },
    element(
      "h3",
      {},
      badge(concept),
      element("span", {}, label),
      element("span", {}, percent(share)),
    ),
    field,
    description && description !== label ? element("p", {}, description) : "",
    element("p", { className: "usage" }, element("span", {}, usage(concept)), ...buttons),
    element("div", { className: "traits" }, ...traits.map(traitRow)),
  );
  view.addEventListener("change", () => (card.ariaPressed = view.picked === k));
  return clickable(card, () => view.pick(view.picked === k ? -1 : k));
}

function fillConcepts() {
  byId("concepts").append(...found.kinds.map(conceptCard));
  if (found.absent.length)
    byId("absent").append(`Not in this recording: ${found.absent.join("; ")}.`);
}

/** `goToSignal` is given the signal of the moment that is chosen. */
function fillMoments(goToSignal) {
  const rows = found.moments.map((moment, rank) => {
    const { step, surprise, signal, observed, predicted, margin } = moment;
    const shown = (value) => number(value, margin / 10);
    const cells = [
      [element("span", { className: "badge rank" }, rank + 1), clock(time[step])],
      surprise.toFixed(1),
      badge(found.kinds[kind[step]]),
      found.signals[signal].name,
      shown(observed),
      soft(shown(predicted)),
    ];
    return clickable(row("td", cells), () => {
      view.visit(step, step + 1);
      goToSignal(signal);
    });
  });
  const header = rows.length
    ? [found.timed ? "Time" : "Row", "Surprise", "In", "Signal", "Was", "Predicted"]
    : ["No step could be judged."];
  byId("moments").append(row("th", header), ...rows);
}

function fillTransitions() {
  const rows = found.transitions.map((counts, k) => {
    const from = found.kinds[k];
    const total = counts.reduce((sum, count) => sum + count);
    const cells = counts.map((count, to) => {
      if (!count) return element("td", { style: to === k ? "" : "background: var(--wash)" });
      const share = count / total;
      const style = `background: rgb(39 64 139 / ${0.1 + 0.8 * share}); color: ${share > 0.5 ? "white" : INK}`;
      const title = `${percent(share)} of the times, ${from.label} led to ${found.kinds[to].label}`;
      return element("td", { style, title }, count);
    });
    return element("tr", {}, element("th", {}, badge(from), from.label), ...cells);
  });
  byId("transitions").append(row("th", ["", ...found.kinds.map(badge)]), ...rows);
}

function fillRoutines() {
  const conceptBadge = (id) =>
    badge(found.kinds.find((each) => each.id === id) ?? { id, colour: SOFT, label: "" });
  const rows = found.routines.map((each) => {
    const cells = [
      [badge(each), each.label],
      each.pattern.map(conceptBadge),
      percent(each.share),
      usage(each),
    ];
    return clickable(row("td", cells), () => view.visitRun(routine, each.id, 1));
  });
  byId("routines").append(row("th", ["Routine", "Concepts in order", "Share", "Occurs"]), ...rows);
  byId("routines").parentElement.hidden = !hasRoutines;
}
