// The second page: whether to trust the run, and how the program and the machine behaved meanwhile.

const RUNS_LISTED = 50;
const UNSURE_LISTED = 10;

function showRunPage() {
  const ranking = report.rankings.length > 0 && chosenRanking();
  const question = (asked, id, answer) => [el("h2", asked), withAttributes(el("p", answer), { id })];
  const answers = el(
    "section.card.questions",
    question("Was the machine quiet?", "machine", report.machine),
    question("Would a longer run help?", "longer-run", ranking ? ranking.longer_run : report.no_experiments),
    ranking && coverage(ranking),
  );
  byId("run-page").replaceChildren(answers, timelineCard(), runsCard());
}

/** By verdicts and not by experiments: a location that has been tried may still have none. */
function coverage(ranking) {
  const tree = chosenTree();
  if (tree.time[0] === 0) return null;
  const parts = [
    [ranking.settled ? "pays" : "judged", tree.pays_us[0] + tree.worthless_us[0], "has a verdict"],
    ["unsure", tree.unsure_us[0], "needs more data"],
    ["outside", tree.out_of_scope_us[0], "is out of scope"],
  ].map(([name, time, label]) => ({ name, label, share: (100 * time) / tree.time[0] }));
  const segments = parts.map(({ name, share }) => withAttributes(el(`span.${name}`), { style: `width:${share}%` }));
  const key = parts.map(({ name, share, label }) => el("li", el(`span.${name}`), `${percentText(share)} ${label}`));
  const unsure = rowsOf(chosenMetric(), "line")
    .findings.filter((finding) => finding.shape === "not_enough_data")
    .sort((a, b) => b.sample_share - a.sample_share)
    .slice(0, UNSURE_LISTED);
  return el(
    "div.coverage",
    el("h3", "The sampled time"),
    el("div.segments", segments),
    el("ul.key", key),
    unsure.length > 0 && [el("h3", "Without a verdict, hottest first"), table(["Location", "Samples"], unsure.map(hotRow))],
  );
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
