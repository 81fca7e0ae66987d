// The list of locations, with a tab for each view. Rows are built in batches, and their plots only when opened.

const BATCH = 100;
const VIEW_NAMES = {
  line: "Lines",
  function: "Functions",
  subtree: "Subtrees",
  file: "Files",
  module: "Modules",
  thread: "Threads",
  process: "Processes",
  rank: "Ranks",
  lock: "Locks",
};
const naturalOrder = new Intl.Collator("en", { numeric: true }).compare;
/** A column's value, and whether its first click puts the highest first. Rows without one always come last. */
const COLUMNS = {
  rank: { value: (finding) => (finding.path ? null : finding.rank), falls: false },
  name: { value: (finding) => finding.name, falls: false },
  gain: { value: (finding) => finding.gain, falls: true },
  curve: { value: (finding) => finding.fit.gain.at(-1) ?? null, falls: true },
  samples: { value: (finding) => finding.sample_share, falls: true },
};

const list = { range: [0, 0], matching: [], open: [] };

function startFindings() {
  byId("filter").addEventListener("input", (event) => adjust({ filter: event.target.value }));
  byId("more").addEventListener("click", () => addRows().querySelector("summary").focus());
  byId("rows").addEventListener("keydown", moveBetweenRows);
  for (const button of byId("columns").querySelectorAll("button")) {
    const column = button.dataset.column;
    button.addEventListener("click", () => {
      const falls = chosenSort().column === column ? !chosenSort().falls : COLUMNS[column].falls;
      go({ sort: (falls ? "-" : "") + column });
    });
  }
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.matches("input[type=search]") || byId("findings-page").hidden) return;
    event.preventDefault();
    byId("filter").focus();
  });
}

function chosenSort() {
  const [, minus, column] = stateOf("sort").match(/^(-?)(.*)$/s);
  return Object.hasOwn(COLUMNS, column) ? { column, falls: minus === "-" } : { column: "gain", falls: true };
}

/** The subtrees that the report opens with stand among the lines. */
function allRows() {
  const leads = chosenView() === "line" ? chosenRanking().leads : [];
  return [...leads, ...rowsOf(chosenMetric(), chosenView()).findings];
}

const openRows = () => list.open;

function showFindings() {
  const all = allRows();
  const telling = all.filter((finding) => toneOf(finding) !== "neutral");
  list.open = listOf("open") ?? (telling.length > 0 ? telling : all).slice(0, 1).map(planKey);
  byId("filter").value = stateOf("filter");
  whenChanged("tabs", [chosenMetric(), chosenView()], showTabs);
  whenChanged("rows", [chosenMetric(), chosenView(), stateOf("filter"), stateOf("sort")], () => {
    const gains = telling.flatMap((finding) => finding.fit.gain);
    list.range = [gains.reduce((a, b) => Math.min(a, b), -1), gains.reduce((a, b) => Math.max(a, b), 10)];
    showRows(all);
  });
  const planned = plannedPercents();
  for (const item of byId("rows").children) {
    item.open = list.open.includes(item.dataset.key);
    item.querySelector(".tick").checked = planned.has(item.dataset.key);
    fillRow(item);
  }
}

function showTabs() {
  const hadFocus = byId("tabs").contains(document.activeElement);
  const tabs = chosenRanking().views.map((view) => {
    const tab = withAttributes(el("button", VIEW_NAMES[view]), { role: "tab", "aria-selected": view === chosenView() });
    tab.addEventListener("click", () => go({ view, open: null }));
    return tab;
  });
  byId("tabs").replaceChildren(...tabs);
  if (hadFocus) byId("tabs").querySelector("[aria-selected=true]").focus();
}

function rowOrder({ column, falls }) {
  return (one, other) => {
    const [a, b] = [one, other].map(COLUMNS[column].value);
    if (a === null || b === null) return (a === null) - (b === null);
    return (falls ? -1 : 1) * (column === "name" ? naturalOrder(a, b) : a - b);
  };
}

function showRows(all) {
  const words = stateOf("filter").toLowerCase().split(/\s+/);
  const sort = chosenSort();
  list.matching = all
    .filter((finding) => {
      const shown = [finding.name, finding.context, finding.source, ...tagsOf(finding).map((tag) => tag.text)];
      const text = shown.join(" ").toLowerCase();
      return words.every((word) => text.includes(word));
    })
    .sort(rowOrder(sort));
  for (const button of byId("columns").querySelectorAll("button")) {
    const isChosen = button.dataset.column === sort.column;
    button.ariaPressed = String(isChosen);
    button.dataset.arrow = isChosen ? (sort.falls ? " ↓" : " ↑") : "";
  }
  const total = countText(all.length, "location");
  const leftOut = rowsOf(chosenMetric(), chosenView()).left_out;
  byId("count").textContent = list.matching.length === all.length ? total : `${list.matching.length} of ${total}`;
  byId("rows-note").textContent =
    (list.matching.length === 0 && all.length > 0 ? `No location matches “${stateOf("filter")}”. ` : "") +
    (leftOut > 0 ? `The page leaves out ${countText(leftOut, "small location")}; --format csv has them all.` : "");
  byId("rows").replaceChildren();
  const lastOpen = list.matching.findLastIndex((finding) => list.open.includes(planKey(finding)));
  do addRows();
  while (byId("rows").childElementCount <= lastOpen);
}

/** Returns the first new row. */
function addRows() {
  const shown = byId("rows").childElementCount;
  const rows = list.matching.slice(shown, shown + BATCH).map(row);
  const left = list.matching.length - shown - rows.length;
  byId("rows").append(...rows);
  byId("more").hidden = left === 0;
  byId("more").textContent = left > BATCH ? `Show ${BATCH} more of ${left}` : `Show the last ${left}`;
  return rows[0];
}

function row(finding) {
  const key = planKey(finding);
  const item = Object.assign(el("details.finding", rowSummary(finding)), { finding });
  item.dataset.key = key;
  item.firstElementChild.addEventListener("click", (event) => {
    if (event.target.matches(".tick")) return go(planWith(key, event.target.checked ? 50 : null));
    event.preventDefault();
    adjust({ open: item.open ? list.open.filter((each) => each !== key) : [...list.open, key] });
  });
  return item;
}

function fillRow(item) {
  if (item.open && item.childElementCount === 1) item.append(detail(item.finding, chosenRanking()));
}

function tagsOf(finding) {
  const texts = [
    finding.path && "with what it calls",
    ...finding.tags,
    finding.shape === "makes_worse" && "makes things worse",
    finding.shape === "load_limited" && "limited by load",
    finding.shape === "pays_until" && `pays until ${finding.knee}\u00a0%`,
  ];
  return [
    ...texts.map((text) => ({ text, style: "" })),
    { text: finding.shape === "not_enough_data" && "not enough data", style: ".quiet" },
    { text: finding.caveats.length > 0 && countText(finding.caveats.length, "caveat"), style: ".caution" },
  ].filter((tag) => tag.text);
}

function rowSummary(finding) {
  const thin = finding.shape === "not_enough_data";
  const tick = withAttributes(el("input.tick"), { type: "checkbox", "aria-label": `Add ${finding.name} to the plan` });
  // Nothing says how much of a line's time is one rank's, so the two cannot be planned together.
  const canBePlanned = finding.fit.gain.length > 0 && finding.kind !== "rank";
  Object.assign(tick, { disabled: !canBePlanned, checked: plannedPercents().has(planKey(finding)) });
  return el(
    thin ? "summary.row.thin" : "summary.row",
    el("span.rank", finding.rank && !finding.path ? String(finding.rank) : "–"),
    el(
      "span.place",
      el("span.title", el("b.name", finding.name), ...tagsOf(finding).map((tag) => el(`span.tag${tag.style}`, tag.text))),
      el("span.about", finding.source && el("code", finding.source), el("span.faint", finding.context)),
    ),
    el(
      "span.gain",
      el(`b.${toneOf(finding)}`, finding.gain === null ? "?" : gainText(finding.gain)),
      el("span.faint.interval", intervalText(finding)),
      el("span.faint.outcome", finding.outcome),
    ),
    el(`span.spark.${toneOf(finding)}`, !thin && finding.fit.gain.length > 0 && sparkline(finding, list.range)),
    el("span.samples", shareText(finding.sample_share), el("span.unit", " of samples"), meter(finding.sample_share)),
    tick,
  );
}

function moveBetweenRows(event) {
  if (!event.target.matches("summary.row")) return;
  const item = event.target.parentElement;
  const target = {
    ArrowDown: item.nextElementSibling,
    ArrowUp: item.previousElementSibling,
    Home: byId("rows").firstElementChild,
    End: byId("rows").lastElementChild,
  }[event.key];
  if (!target) return;
  event.preventDefault();
  target.firstElementChild.focus();
}
