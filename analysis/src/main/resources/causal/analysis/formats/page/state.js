// Where the reader is. The address is its only home, so that reloading, Back and a shared link all keep the place.

const DEFAULTS = {
  page: "findings",
  metric: String(report.first_metric),
  view: report.first_view,
  filter: "",
  sort: "-gain",
  width: "gain",
  frame: "0",
  search: "",
};

const address = () => new URLSearchParams(location.hash.slice(1));
const stateOf = (name) => address().get(name) ?? DEFAULTS[name];

/** Null where the reader has not chosen; an empty list is kept as one empty item. */
function listOf(name) {
  return address().has(name) ? address().getAll(name).filter((item) => item) : null;
}

function addressWith(changes) {
  const next = address();
  for (const [name, value] of Object.entries(changes)) {
    next.delete(name);
    if (Array.isArray(value)) for (const item of value.length > 0 ? value : [""]) next.append(name, item);
    else if (value !== null && String(value) !== DEFAULTS[name]) next.set(name, value);
  }
  return `#${next}`;
}

/** Moves to a new place, which Back undoes. */
function go(changes) {
  history.pushState(null, "", addressWith(changes));
  show();
}

/** Changes the place without a step in the history, as for each key that is typed. */
function adjust(changes) {
  // Browsers refuse a flood of changes to the history, as from a slider.
  try {
    history.replaceState(null, "", addressWith(changes));
  } catch {
    location.replace(addressWith(changes));
  }
  show();
}

const chosenMetric = () => (report.rankings[stateOf("metric")]?.views ? Number(stateOf("metric")) : report.first_metric);
const chosenRanking = () => report.rankings[chosenMetric()];
const chosenView = () => (chosenRanking().views.includes(stateOf("view")) ? stateOf("view") : chosenRanking().views[0]);

const lastDrawn = new Map();

/** Draws a part of the page again only if what it depends on has changed, so that the focus stays where it is. */
function whenChanged(part, dependencies, draw) {
  const key = JSON.stringify(dependencies);
  if (lastDrawn.get(part) === key) return;
  lastDrawn.set(part, key);
  draw();
  releaseRemovedCharts();
}
