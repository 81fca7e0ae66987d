// The report's data, and the pieces that every view is built from. The page joins its scripts into one module.

const byId = (id) => document.getElementById(id);
const pieces = new Map();

/** A piece of the data, parsed when it is first needed. Null if the page has no such piece. */
function piece(id) {
  if (!pieces.has(id)) pieces.set(id, JSON.parse(byId(id)?.textContent ?? "null"));
  return pieces.get(id);
}

const report = piece("data");

function rowsOf(metric, view) {
  const rows = piece(`rows-${metric}-${view}`) ?? { findings: [], left_out: 0 };
  rows.byLocation ??= new Map(rows.findings.map((finding) => [finding.location, finding]));
  return rows;
}

const rowNamed = (view, location, metric = chosenMetric()) => rowsOf(metric, view).byLocation.get(location);

/** Builds an element such as "p.faint". Strings become text, never markup; empty children are dropped. */
function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  element.append(...children.flat().filter((child) => child));
  return element;
}

function withAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

function svgElement(tag, attributes, ...children) {
  const element = withAttributes(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes);
  element.append(...children);
  return element;
}

function table(headings, rows) {
  const head = el("tr", ...headings.map((heading) => el("th", heading)));
  const body = rows.map((cells) => el("tr", ...cells.map((cell) => el("td", cell))));
  return el("div.scrolls", el("table", el("thead", head), el("tbody", body)));
}

function warningItems(warnings) {
  return warnings.map((warning) => el("li", warning));
}

function meter(percent) {
  const fill = el("span");
  fill.style.width = `${clamp(percent, 0, 100)}%`;
  return el("span.meter", fill);
}

function clamp(value, low, high) {
  return Math.min(high, Math.max(low, value));
}

function decimal(value) {
  const digits = Math.abs(value).toFixed(1);
  return value < 0 && digits !== "0.0" ? `−${digits}` : digits;
}

const percentText = (value) => `${decimal(value)}\u00a0%`;
const gainText = (value) => (value >= 0.05 ? "+" : "") + percentText(value);
const shareText = (value) => (value > 0 && value < 0.05 ? "<0.1\u00a0%" : percentText(value));
const countText = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function intervalText({ gain_low: low, gain_high: high }) {
  return low === null || high === null ? "" : `${decimal(low)} to ${decimal(high)}`;
}

const threeDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 }).format;
const TIME_UNITS = [[1e9, "s"], [1e6, "ms"], [1e3, "µs"], [0, "ns"]];

/** What the metric would become with this gain, as in "429 → 703 visits a second". */
function outcomeText({ baseline_ns: before, is_rate: isRate }, gain) {
  if (!(before > 0 && gain <= 99)) return "";
  const after = before * (1 - gain / 100);
  if (isRate && before < 1e9) return `${threeDigits(1e9 / before)} → ${threeDigits(1e9 / after)} visits a second`;
  const [size, unit] = TIME_UNITS.find(([least]) => before >= least);
  return `${threeDigits(before / (size || 1))} → ${threeDigits(after / (size || 1))}\u00a0${unit}${isRate ? " a visit" : ""}`;
}

function estimateText(estimate, ranking, tone) {
  const outcome = outcomeText(ranking, estimate.gain);
  return [
    outcome && `${outcome}, `,
    "a gain of ",
    el(`b.${tone}`, gainText(estimate.gain)),
    el("span.faint", ` (${intervalText(estimate)})`),
    ".",
  ];
}

/** The class, and the colour variable, for a finding's verdict. */
function toneOf(finding) {
  if (finding.shape === "keeps_paying" || finding.shape === "pays_until") return "good";
  return finding.shape === "makes_worse" ? "bad" : "neutral";
}

/** Reads a curve between its even steps, at any speedup from 0 to 100. */
function along(values, speedup) {
  const position = (speedup / 100) * (values.length - 1);
  const step = Math.min(Math.floor(position), values.length - 2);
  return values[step] + (position - step) * (values[step + 1] - values[step]);
}

/** The fitted gain and its interval, or null where there is no fit. */
function fitAt({ fit }, speedup) {
  if (fit.gain.length === 0) return null;
  const [gain, low, high] = [fit.gain, fit.gain_low, fit.gain_high].map((values) => along(values, speedup));
  return { gain, gain_low: low, gain_high: high };
}
