// What a location shows when it is opened.

const LINES_AROUND = 5;
const measureName = (ranking) => (ranking.title === "Run time" ? "run time" : ranking.measure.replace("_", " "));

function detail(finding, ranking) {
  return el(
    "div.detail",
    el("div", plot(finding, ranking)),
    el(
      "div",
      el("p.verdict", finding.verdict),
      ...finding.explanations.map((sentence) => el("p", sentence)),
      finding.path?.length > 0 && el("p.faint", `Reached through ${finding.path.join(" > ")}.`),
      finding.caveats.length > 0 && el("ul.warnings", warningItems(finding.caveats)),
      annotatedSource(finding),
      otherMeasures(finding, ranking),
      callSites(finding),
      callers(finding),
      el("p.faint.provenance", provenance(finding)),
    ),
  );
}

/** It counts as the table of measured points does, so that the row has one count. */
function provenance(finding) {
  const count = finding.points.reduce((sum, point) => sum + point.experiments, 0);
  const own = count > 0 ? `The measured points come from ${countText(count, "experiment")}. ` : "";
  const derived = finding.basis === "derived" ? "The curve is derived from experiments on larger parts. " : "";
  return own + derived + (finding.location === finding.name ? "" : finding.location);
}

function plot(finding, ranking) {
  if (finding.points.length + finding.fit.gain.length === 0) return [el("p.faint", "There is no curve for this location.")];
  const slider = withAttributes(el("input"), { type: "range", min: 0, max: 100, value: 50 });
  const gainLabel = `Gain: fall in ${ranking.falling.replace(/^the /, "")}`;
  const chart = speedupChart(finding, gainLabel, () => slider.valueAsNumber);
  if (finding.fit.gain.length === 0) return [chart, measuredPoints(finding)];

  const answer = el("output");
  const update = () => {
    const estimate = fitAt(finding, slider.valueAsNumber);
    answer.replaceChildren(el("b", `${slider.value}\u00a0% faster`), ": ", ...estimateText(estimate, ranking, toneOf(finding)));
  };
  slider.addEventListener("input", () => {
    update();
    charts.get(chart).redraw(false);
  });
  update();
  return [chart, el("div.what-if", el("label", "What if", slider), answer), measuredPoints(finding)];
}

/** The plot's figures, for whoever cannot or will not read them off a canvas. */
function measuredPoints(finding) {
  if (finding.points.length === 0) return null;
  const rows = finding.points.map((point) => [
    `${point.speedup} %`,
    point.gain === null ? "" : gainText(point.gain),
    intervalText(point),
    String(point.experiments),
  ]);
  const heading = el("summary", "Measured points");
  return el("details.points", heading, table(["Speedup", "Gain", "Interval", "Experiments"], rows));
}

function whyNoSource(finding) {
  if (!["line", "function", "subtree", "lock"].includes(finding.kind)) return null;
  const why = finding.file
    ? `${finding.file} could not be read when the program was profiled, or was newer than the program.`
    : "the profile names no file for this code. It may be a library's, or built without -g.";
  return el("p.faint.missing", `There is no source, since ${why}`);
}

function annotatedSource(finding) {
  const source = piece("sources").sources.find((each) => each.file === finding.file);
  if (!source || !finding.source) return whyNoSource(finding);
  const neighbours = rowsOf(chosenMetric(), "line").findings.filter((other) => other.file === finding.file && other.kind === "line");
  const findingsByLine = new Map([...neighbours, finding].map((other) => [other.line, other]));
  const numbers = [];
  for (let line = finding.line - LINES_AROUND; line <= finding.line + LINES_AROUND; line++) {
    if (line in source.lines) numbers.push(line);
  }
  const indents = numbers.map((line) => source.lines[line].search(/\S/)).filter((indent) => indent >= 0);
  const lines = numbers.map((line) =>
    el(
      line === finding.line ? "div.source-line.chosen" : "div.source-line",
      sourceNote(findingsByLine.get(line)),
      el("span.line-number", String(line)),
      el("code", source.lines[line].slice(Math.min(...indents))),
    ),
  );
  return el(
    "section",
    withAttributes(el("div.source.scrolls", el("div", lines)), { tabindex: 0, role: "group", "aria-label": "Source" }),
    !source.current && el("p.faint.provenance", "The file has changed or is gone. These lines are as recorded."),
  );
}

function sourceNote(finding) {
  if (!finding) return el("span.line-gain");
  const note = el(`span.line-gain.${toneOf(finding)}`, finding.gain === null ? "?" : gainText(finding.gain));
  return withAttributes(note, { title: `${shareText(finding.sample_share)} of samples. ${finding.verdict}` });
}

function gainCells(finding) {
  if (!finding || finding.gain === null) return [el("span.faint", "not enough data"), ""];
  return [el(`b.${toneOf(finding)}`, gainText(finding.gain)), intervalText(finding)];
}

function measuresOf(ranking) {
  return report.rankings.filter((other) => other.point === ranking.point);
}

function otherMeasures(finding, ranking) {
  const measures = measuresOf(ranking);
  if (measures.length < 2) {
    const why = "There are no percentiles here: they need requests whose begin and end can be paired.";
    return ranking.measure === "mean_latency" && el("p.faint.missing", why);
  }
  const rows = measures.map((measure) => {
    const metric = report.rankings.indexOf(measure);
    const same = rowNamed(finding.kind, finding.location, metric) ?? rowNamed("line", finding.location, metric);
    return [measureName(measure), same?.outcome || measure.baseline, ...gainCells(same)];
  });
  return el("section.measures", table(["At half its time", "Figure", "Gain", "Interval"], rows));
}

function callSites(finding) {
  if (finding.call_sites.length === 0) return null;
  const rows = finding.call_sites.map((site) => [
    el("span", el("code", site.name), el("ul.warnings", warningItems(ownCaveats(site, finding)))),
    ...gainCells(site),
  ]);
  return el("section.call-sites", table(["Which caller matters", "Gain", "Interval"], rows));
}

function ownCaveats(site, finding) {
  return site.caveats.filter((caveat) => !finding.caveats.includes(caveat));
}

function callers(finding) {
  if (finding.callers.length === 0) {
    const why = "No caller is known: it is outermost, it was not sampled, or the profile has no stacks.";
    return finding.kind === "line" && el("p.faint.missing", why);
  }
  const rows = finding.callers.map((caller) => [
    withAttributes(el("code", caller.name), { title: caller.caller }),
    el("span.share", shareText(caller.share), meter(caller.share)),
  ]);
  return el("section.callers", table(["Called from", "Share of its samples"], rows));
}
