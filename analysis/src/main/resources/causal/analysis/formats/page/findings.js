// The first page: the answer, then the locations. Rows are built in batches, and their plots only when opened.

const BATCH = 100;
const OPEN_AT_FIRST = 1;
const naturalOrder = new Intl.Collator("en", { numeric: true }).compare;
const SORT_ORDERS = {
  rank: () => 0,
  samples: (a, b) => b.sample_share - a.sample_share,
  worst: (a, b) => (a.gain ?? Number.MAX_VALUE) - (b.gain ?? Number.MAX_VALUE),
  name: (a, b) => naturalOrder(a.name, b.name),
};

const list = { ranking: null, range: [0, 0], matching: [], opened: new Set() };

function startFindings() {
  if (report.rankings.length === 0) {
    showWhyEmpty();
    return;
  }
  byId("metric").append(...report.rankings.map((ranking) => el("option", ranking.title)));
  byId("metric").addEventListener("change", showRanking);
  byId("filter").addEventListener("input", showRows);
  byId("sort").addEventListener("change", showRows);
  byId("more").addEventListener("click", () => addRows().querySelector("summary").focus());
  byId("rows").addEventListener("keydown", moveBetweenRows);
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === byId("filter") || byId("findings-page").hidden) return;
    event.preventDefault();
    byId("filter").focus();
  });
  showRanking();
}

function showWhyEmpty() {
  byId("headline").textContent = "This profile has no usable experiments, so it cannot say what to optimise.";
  byId("metric-bar").hidden = true;
  byId("ranking").hidden = true;
  byId("warnings").append(...warningItems(report.notes));
  if (report.coverage.hottest_untried.length === 0) return;
  const caution = el("p.faint", "A hot location may still be worth nothing.");
  byId("hottest").append(el("section.card", el("h2", "Where the time went"), caution, untriedTable()));
}

function showRanking() {
  const ranking = report.rankings[byId("metric").selectedIndex];
  const leftOut = report.metrics_left_out;
  const notes = leftOut > 0 ? [`The page leaves out ${countText(leftOut, "more metric")}. Choose them with -p.`] : [];
  byId("headline").replaceChildren(...headline(ranking));
  byId("what-if").textContent = ranking.what_if?.answer ?? "";
  byId("baselines").replaceChildren(
    ...measuresOf(ranking).map((each) => el("div", el("dt", MEASURES[each.measure]), el("dd", each.baseline))),
  );
  byId("warnings").replaceChildren(...warningItems([...ranking.warnings, ...report.notes, ...notes]));

  const telling = [...ranking.leads, ...ranking.findings].filter((finding) => toneOf(finding) !== "neutral");
  const gains = telling.flatMap((finding) => finding.fit.gain);
  const first = (telling.length > 0 ? telling : ranking.findings).slice(0, OPEN_AT_FIRST);
  list.ranking = ranking;
  list.range = [gains.reduce((a, b) => Math.min(a, b), -1), gains.reduce((a, b) => Math.max(a, b), 10)];
  list.opened = new Set(first);
  showRows();
}

/** Sets the leader's name apart from the sentence around it. */
function headline(ranking) {
  const leader = ranking.findings.find((finding) => finding.rank && toneOf(finding) === "good");
  const opening = `Optimise ${leader?.name}.`;
  if (!leader || !ranking.headline.startsWith(opening)) return [ranking.headline];
  const reason = ranking.headline.slice(opening.length).replaceAll(" %", "\u00a0%");
  return ["Optimise ", el("code.good", leader.name), el("span.reason", reason)];
}

function showRows() {
  const words = byId("filter").value.toLowerCase().split(/\s+/);
  const all = [...list.ranking.leads, ...list.ranking.findings];
  list.matching = all
    .filter((finding) => {
      const text = [finding.location, finding.context, finding.source, ...finding.tags].join(" ").toLowerCase();
      return words.every((word) => text.includes(word));
    })
    .sort(SORT_ORDERS[byId("sort").value]);
  const total = countText(all.length, "location");
  byId("count").textContent = list.matching.length === all.length ? total : `${list.matching.length} of ${total}`;
  byId("rows").replaceChildren();
  releaseRemovedCharts();
  addRows();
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
  const item = el("details.finding", rowSummary(finding));
  const fill = () => {
    if (item.open && item.childElementCount === 1) item.append(detail(finding, list.ranking));
  };
  item.open = list.opened.has(finding);
  fill();
  item.addEventListener("toggle", () => {
    if (!item.isConnected) return;
    if (item.open) list.opened.add(finding);
    else list.opened.delete(finding);
    fill();
  });
  return item;
}

function rowSummary(finding) {
  const tags = [...finding.tags];
  if (finding.path) tags.unshift("with what it calls");
  const thin = finding.shape === "not_enough_data";
  if (finding.shape === "makes_worse") tags.push("makes things worse");
  if (finding.shape === "load_limited") tags.push("limited by load");
  if (finding.shape === "pays_until") tags.push(`pays until ${finding.knee}\u00a0%`);
  const caveats = finding.caveats.length > 0 && el("span.tag.caution", countText(finding.caveats.length, "caveat"));
  return el(
    thin ? "summary.row.thin" : "summary.row",
    el("span.rank", finding.rank && !finding.path ? String(finding.rank) : "–"),
    el(
      "span.place",
      el(
        "span.title",
        el("b.name", finding.name),
        ...tags.map((tag) => el("span.tag", tag)),
        thin && el("span.tag.quiet", "not enough data"),
        caveats,
      ),
      el("span.about", finding.source && el("code", finding.source), el("span.faint", finding.context)),
    ),
    el(
      "span.gain",
      el(`b.${toneOf(finding)}`, finding.gain === null ? "?" : gainText(finding.gain)),
      el("span.faint", intervalText(finding)),
    ),
    el(`span.spark.${toneOf(finding)}`, !thin && finding.fit.gain.length > 0 && sparkline(finding, list.range)),
    el("span.samples", shareText(finding.sample_share), el("span.unit", " of samples"), meter(finding.sample_share)),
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
