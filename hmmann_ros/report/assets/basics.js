// The recording's data, and how numbers, times and names are shown.

const byId = (id) => document.getElementById(id);
const found = JSON.parse(byId("findings").textContent);

/** The series that packing.py wrote under this name. */
async function unpack(name) {
  const packed = await fetch(`data:;base64,${byId(`series-${name}`).textContent}`);
  const inflated = new Response(packed.body.pipeThrough(new DecompressionStream("deflate")));
  const planes = new Uint8Array(await inflated.arrayBuffer());
  const { steps } = found;
  const bytes = new Uint8Array(8 * steps);
  for (let plane = 0; plane < planes.length / steps; plane++) {
    for (let i = 0; i < steps; i++) bytes[8 * i + 7 - plane] = planes[plane * steps + i];
  }
  return new Float64Array(bytes.buffer);
}

const [time, kind, routine, confidence, surprise] = await Promise.all(
  ["time", "kind", "routine", "confidence", "surprise"].map(unpack),
);
const startsExperience = new Set(found.starts);

/** When a step is over: at the next, or one period after an experience's last. */
const endOf = (step) =>
  step + 1 < found.steps && !startsExperience.has(step + 1)
    ? time[step + 1]
    : time[step] + found.period;

/** Stretches of steps with one value, within an experience. */
function runsOf(series) {
  const runs = [];
  for (let i = 0; i < found.steps; i++) {
    if (series[i] === series[i - 1] && !startsExperience.has(i)) runs.at(-1).to++;
    else runs.push({ from: i, to: i + 1, value: series[i] });
  }
  return runs;
}

const INK = "#1c2430";
const SOFT = "#626d7c";
const COLOURS = [
  "#2f74c9",
  "#e8801a",
  "#2e9e5b",
  "#d6454f",
  "#8a5cc9",
  "#12a3b0",
  "#c9a100",
  "#dd62ac",
  "#8f6242",
  "#7c9a1e",
  "#27408b",
  "#8f1f4f",
];
found.kinds.forEach((each, k) => {
  const grey = each.label === "nothing seen" ? "#aab2bd" : "#454d59";
  each.colour = each.id
    ? (COLOURS[k] ?? `hsl(${(k * 137.5) % 360} 50% ${38 + (k % 3) * 9}%)`)
    : grey;
});
found.routines.forEach((each, r) => {
  each.colour = each.pattern.length ? `hsl(${(215 + r * 137.5) % 360} 28% 42%)` : "#aab2bd";
});

/** Strings among the children become text, never markup: all names pass through here. */
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const soft = (text) => element("span", { className: "soft" }, text);
const badge = ({ id, colour, label }) =>
  element("span", { className: "badge", style: `background: ${colour}`, title: label }, id);

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);

/** With just enough digits to show a difference of `resolution`. */
function number(value, resolution = Math.abs(value) / 100) {
  if (Number.isNaN(value)) return "missing";
  if (Math.abs(value) <= resolution / 20) return "0";
  const magnitude = (of) => Math.floor(Math.log10(Math.abs(of)));
  const digits = clamp(magnitude(value) - magnitude(resolution) + 1, 1, 15);
  const rounded = Number(value.toPrecision(digits));
  const isPlain = Math.abs(rounded) >= 1e-4 && magnitude(rounded) < Math.max(digits, 7);
  return (isPlain ? String(rounded) : rounded.toExponential()).replace(/^-/, "−");
}

function duration(length) {
  if (!found.timed) return counted(Math.round(length / found.period), "step");
  const [size, unit] = [
    [3600, "h"],
    [60, "min"],
  ].find(([size]) => length >= 2 * size) ?? [1, "s"];
  return `${number(length / size, length / size / 10)} ${unit}`;
}

/** A time as [h:]m:ss, or a row's number where there are no times. */
function clock(seconds, resolution = found.period) {
  if (!found.timed) return Math.round(seconds).toLocaleString("en");
  const decimals = clamp(Math.ceil(-Math.log10(resolution) - 0.05), 0, 9);
  const total = Number(Math.abs(seconds).toFixed(decimals));
  const [hours, minutes] = [Math.floor(total / 3600), Math.floor(total / 60) % 60];
  const rest = (total % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0");
  const lead = hours ? `${hours}:${String(minutes).padStart(2, "0")}` : minutes;
  return `${seconds < 0 ? "−" : ""}${lead}:${rest}`;
}

/** The least of 1, 2 or 5 times a power of ten that is at least `least`. */
function roundUp(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= least);
}
