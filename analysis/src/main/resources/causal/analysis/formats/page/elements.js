// The report's data, and the pieces that every view is built from. The page joins its scripts into one module.

const report = JSON.parse(document.getElementById("data").textContent);

const byId = (id) => document.getElementById(id);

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

/** The class, and the colour variable, for a finding's verdict. */
function toneOf(finding) {
  if (finding.shape === "keeps_paying" || finding.shape === "pays_until") return "good";
  return finding.shape === "makes_worse" ? "bad" : "neutral";
}

/** The fitted gain and its interval at any speedup from 0 to 100, or null where there is no fit. */
function fitAt({ fit }, speedup) {
  if (fit.gain.length === 0) return null;
  const position = speedup / fit.step;
  const step = Math.min(Math.floor(position), fit.gain.length - 2);
  const between = (values) => values[step] + (position - step) * (values[step + 1] - values[step]);
  return { gain: between(fit.gain), gain_low: between(fit.gain_low), gain_high: between(fit.gain_high) };
}
