// The top of the first page: the answer for the chosen metric, or why there is none.

function startAnswer() {
  byId("metric").append(...report.rankings.map((ranking) => el("option", ranking.title)));
  // A frame's number means another frame in another tree. The rows that were open by default stay open.
  byId("metric").addEventListener("change", (event) => go({ metric: event.target.selectedIndex, frame: 0, open: openRows() }));
}

function showWhyEmpty() {
  byId("headline").textContent = report.no_experiments;
  for (const id of ["metric-bar", "flame", "plan", "ranking"]) byId(id).hidden = true;
  byId("warnings").append(...warningItems(report.notes));
  if (report.coverage.hottest_untried.length === 0) return;
  const caution = el("p.faint", "A hot location may still be worth nothing.");
  const rows = report.coverage.hottest_untried.map(hotRow);
  byId("hottest").append(el("section.card", el("h2", "Where the time went"), caution, table(["Location", "Samples"], rows)));
}

function hotRow(hot) {
  return [
    el("span.about", el("b.name", hot.name), hot.source ? el("code", hot.source) : el("span.faint", hot.context)),
    el("span.share", shareText(hot.sample_share), meter(hot.sample_share)),
  ];
}

function showAnswer() {
  const ranking = chosenRanking();
  const leftOut = report.metrics_left_out;
  const notes = leftOut > 0 ? [`The page leaves out ${countText(leftOut, "more metric")}. Choose them with -p.`] : [];
  byId("metric").selectedIndex = chosenMetric();
  whenChanged("answer", chosenMetric(), () => {
    byId("headline").replaceChildren(...headline(ranking));
    byId("what-if").textContent = ranking.what_if?.answer ?? "";
    byId("baselines").replaceChildren(
      ...measuresOf(ranking).map((each) => el("div", el("dt", measureName(each)), el("dd", each.baseline))),
    );
    byId("warnings").replaceChildren(...warningItems([...ranking.warnings, ...report.notes, ...notes]));
  });
}

/** Sets the leader's name apart from the sentences around it. */
function headline(ranking) {
  const [, leader, reason] = ranking.headline.match(/^Optimise (.*?)\. (If it took half its time.*)$/s) ?? [];
  if (!leader) return [ranking.headline];
  return ["Optimise ", el("code.good", leader), el("span.reason", reason.replaceAll(" %", "\u00a0%"))];
}
