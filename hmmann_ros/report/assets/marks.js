// The user's names for stretches and for concepts, and the marks file that they make.

class Marks extends EventTarget {
  /** Each has `from`, `to` and `name`. A later one prevails where they overlap. */
  stretches = [];
  /** New names, by the index of the kind. A stretch prevails over them. */
  names = {};
  /** Another report at the same address must not get these. */
  #key = JSON.stringify([location.pathname, found.name, found.steps, found.transitions]);

  constructor() {
    super();
    // A browser may forbid storage, and then only a reload loses them.
    try {
      Object.assign(this, JSON.parse(sessionStorage.getItem(this.#key)));
    } catch {}
  }

  changed() {
    try {
      sessionStorage.setItem(this.#key, JSON.stringify(this));
    } catch {}
    this.dispatchEvent(new Event("change"));
  }

  /** Runs of steps with one name, which neither overlap nor cross experiences. */
  runs() {
    const names = Array.from(kind, (k) => this.names[k] ?? "");
    for (const { from, to, name } of this.stretches) if (name) names.fill(name, from, to);
    return runsOf(names).filter(({ value }) => value);
  }

  file() {
    // The leading mark keeps a spreadsheet from running a name as a formula.
    const cell = (text) => `"${text.replace(/^(?=[-=+@])/, "'").replaceAll('"', '""')}"`;
    const decimals = clamp(3 - Math.floor(Math.log10(found.period)), 0, 9);
    const stamp = (seconds) => Number(((found.date ?? 0) + seconds).toFixed(decimals));
    const rows = this.runs().map(({ from, to, value }) => {
      const episode = found.episodes[found.starts.findLastIndex((start) => start <= from)];
      const texts = [value, found.name, ...(episode === undefined ? [] : [episode])];
      return [stamp(time[from]), stamp(endOf(to - 1)), ...texts.map(cell)].join(",");
    });
    const header = `start,end,label,recording${found.episodes.length ? ",episode" : ""}`;
    return `\ufeff${[header, ...rows].join("\r\n")}\r\n`;
  }
}

const marks = new Marks();

/** A field for a name, which offers those that are in use. */
function nameField(value, ariaLabel, rename) {
  const field = element("input", { value, ariaLabel, placeholder: "name" });
  field.setAttribute("list", "names");
  field.oninput = () => {
    rename(field.value.trim());
    marks.changed();
  };
  field.onkeydown = ({ key }) => {
    if (key === "Enter") field.closest("[tabindex]").focus({ preventScroll: true });
  };
  return field;
}

function stretchRow(stretch) {
  const { from, to, name } = stretch;
  const when = `${clock(time[from])} to ${clock(endOf(to - 1))}`;
  const remove = () => {
    marks.stretches.splice(marks.stretches.indexOf(stretch), 1);
    line.remove();
    marks.changed();
  };
  const line = element(
    "li",
    { tabIndex: -1 },
    nameField(name, `Name of ${when}`, (text) => (stretch.name = text)),
    element("button", { title: "Show it", onclick: () => view.visit(from, to) }, when),
    element("button", { title: "Remove it", ariaLabel: `Remove ${when}`, onclick: remove }, "×"),
  );
  return line;
}

function addStretch(from, to) {
  const stretch = { from, to, name: "" };
  marks.stretches.push(stretch);
  marks.changed();
  byId("stretches").appendChild(stretchRow(stretch)).querySelector("input").focus();
}

class MarkRibbon extends Lane {
  constructor() {
    super(["marks"], 22);
    this.element.id = "mark-strip";
    bindGestures(this.canvas, showReadout, (from, to, isClick) => {
      const run = runsOf(kind).findLast((each) => each.from <= from);
      if (isClick) addStretch(run.from, run.to);
      else if (Math.round(from) < Math.round(to)) addStretch(Math.round(from), Math.round(to));
    });
    marks.addEventListener("change", () => this.outdate());
  }

  draw() {
    const plot = new Plot(this.canvas, view);
    const show = (name, left, right) => {
      plot.box(name ? INK : "#aab2bd", left, Math.max(right, left + 1));
      plot.box("white", left - 1, left);
      if (plot.pen.measureText(name).width < right - left - 6)
        plot.text(name, (left + right) / 2, plot.height / 2 + 0.5, "white", "center");
    };
    plot.box("#f4f6f8", 0, plot.width);
    const named = plot.runs(kindTallies(plot)).filter(({ value }) => marks.names[value]);
    for (const { value, left, right } of named) show(marks.names[value], left, right);
    for (const { from, to, name } of marks.stretches) {
      if (to > view.from && from < view.to)
        show(name, ...[from, to].map((step) => clamp(plot.x(step), 0, plot.width)));
    }
    if (!named.length && !marks.stretches.length)
      plot.text("Drag here to name a stretch, or click to name a run", 8, plot.height / 2 + 0.5);
  }
}

function fillMarks() {
  const update = () => {
    const given = [...marks.stretches.map(({ name }) => name), ...Object.values(marks.names)];
    const names = new Set([...given, ...found.names].filter(Boolean));
    byId("names").replaceChildren(...[...names].map((value) => element("option", { value })));
    byId("teach").hidden = !given.some(Boolean);
    byId("marks").hidden = byId("teach").hidden && !marks.stretches.length;
  };
  marks.addEventListener("change", update);
  update();
  byId("stretches").append(...marks.stretches.map(stretchRow));
  // Or a line could break between the two hyphens of an option.
  const parts = found.command.split(/((?<= )--?[a-z-]+)/);
  byId("command").append(...parts.map((part, n) => (n % 2 ? element("span", {}, part) : part)));
  byId("mark-view").onclick = () => addStretch(Math.round(view.from), Math.round(view.to));
  byId("save").onclick = () => {
    const href = URL.createObjectURL(new Blob([marks.file()], { type: "text/csv" }));
    element("a", { href, download: found.marksFile }).click();
  };
}
