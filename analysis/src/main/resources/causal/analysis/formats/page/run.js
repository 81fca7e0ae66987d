// The second page: how much has been explored, and how the program and the machine behaved meanwhile.

const RUNS_LISTED = 50;

function fillRunPage() {
  byId("run-page").append(coverageCard(), timelineCard(), runsCard());
}

function coverageCard() {
  const { coverage } = report;
  if (coverage.locations_sampled === 0) {
    return el("section.card", el("h2", "Coverage"), el("p.faint", "This profile has no samples in scope."));
  }
  const parts = [
    ["tried", coverage.share_tried, "experimented on"],
    ["untried", coverage.share_untried, "not yet tried"],
    ["outside", coverage.share_out_of_scope, "out of scope"],
  ];
  const segments = parts.map(([name, share]) => {
    const segment = el(`span.${name}`);
    segment.style.width = `${share}%`;
    return segment;
  });
  const summary =
    `Experiments cover ${percentText(coverage.share_tried)} of the samples, and ${coverage.locations_tried} of ` +
    `${countText(coverage.locations_sampled, "sampled location")}. A line counts when its whole function was tried.`;
  const key = parts.map(([name, share, label]) => el("li", el(`span.${name}`), `${percentText(share)} ${label}`));
  return el(
    "section.card.coverage",
    el("h2", "Coverage"),
    el("p", summary),
    el("div.segments", segments),
    el("ul.key", key),
    coverage.hottest_untried.length > 0 && [el("h3", "What is left, hottest first"), untriedTable()],
  );
}

function untriedTable() {
  const rows = report.coverage.hottest_untried.map((hot) => [
    el("span.about", el("b.name", hot.name), hot.source ? el("code", hot.source) : el("span.faint", hot.context)),
    el("span.share", shareText(hot.sample_share), meter(hot.sample_share)),
  ]);
  return table(["Location", "Samples"], rows);
}

function timelineCard() {
  const explanation =
    "Experiments pause the program on purpose, so its visits dip while they run." +
    (report.runs.length > 1 ? " The runs are laid end to end." : "");
  const figures = report.timeline.map((series) =>
    el("figure", el("figcaption", el("b", series.name), el("span.faint", ` ${series.unit}`)), timeChart(series)),
  );
  return el(
    "section.card",
    el("h2", "Over time"),
    el("p.faint", figures.length > 0 ? explanation : "This profile has no record of the run over time."),
    el("div.timeline", figures),
  );
}

function runsCard() {
  const rows = report.runs
    .slice(-RUNS_LISTED)
    .map((run) => [
      el("code", run.command.join(" ") || "unknown"),
      run.started.replace("T", " ").replace(/(\.\d+)?Z/, ""),
      [run.mode, run.sampler, run.end_to_end && "end to end"].filter((word) => word).join(", "),
      `${decimal(run.seconds)} s`,
      run.experiments.toLocaleString("en"),
    ]);
  return el(
    "section.card.runs",
    el("h2", report.runs.length > RUNS_LISTED ? `The last ${RUNS_LISTED} runs` : "Runs"),
    table(["Command", "Started (UTC)", "Mode", "Length", "Experiments"], rows),
  );
}
