// The plots. uPlot draws on a canvas, so colours are read from the theme at each drawing.

const charts = new Map();
const colour = (name) => () => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
const AXIS_FONT = "12px system-ui, sans-serif";

const resizing = new ResizeObserver((entries) => {
  for (const { target, contentRect } of entries) {
    const chart = charts.get(target);
    const width = Math.floor(contentRect.width);
    if (chart && width > 0 && width !== chart.width) chart.setSize({ width, height: chart.height });
  }
});

function mountChart(description, options, data) {
  const holder = withAttributes(el("div.chart"), { role: "img", "aria-label": description });
  charts.set(holder, new uPlot({ width: 300, ...options }, data, holder));
  resizing.observe(holder);
  return holder;
}

function releaseRemovedCharts() {
  for (const [holder, chart] of charts) {
    if (holder.isConnected) continue;
    resizing.unobserve(holder);
    chart.destroy();
    charts.delete(holder);
  }
}

function redrawCharts() {
  for (const chart of charts.values()) chart.redraw(false);
}

function axis(options) {
  return {
    stroke: colour("faint"),
    font: AXIS_FONT,
    labelFont: AXIS_FONT,
    labelSize: 18,
    ticks: { show: false },
    grid: { stroke: colour("grid"), width: 1 },
    ...options,
  };
}

/** A wild point or two must not flatten the curve, so a fit sets the range where there is one. */
function gainRange(finding) {
  const measured = finding.points.map((point) => point.gain ?? 0);
  const fitted = [...finding.fit.gain_low, ...finding.fit.gain_high];
  const [low, high] = [Math.min(0, ...fitted), Math.max(5, ...fitted)];
  const slack = fitted.length > 0 ? (high - low) / 2 : Infinity;
  const shown = [low, high, ...measured.map((gain) => clamp(gain, low - slack, high + slack))];
  const [least, most] = [Math.min(...shown), Math.max(...shown)];
  return [least - (most - least) * 0.08, most + (most - least) * 0.08];
}

/** Plots a finding's band, fit and measured points, with a marker at the speedup that chosenSpeedup() gives. */
function speedupChart(finding, gainLabel, chosenSpeedup) {
  const tone = colour(toneOf(finding));
  const column = (name) => finding.fit[name].concat(finding.fit[name].length > 0 ? [] : [null, null]);
  const speedups = finding.fit.gain.length > 0 ? finding.fit.gain.map((_, i) => i * finding.fit.step) : [0, 100];
  const edge = { stroke: "transparent", points: { show: false } };
  const percents = (_, ticks) => ticks.map((tick) => `${tick} %`.replace("-", "−"));
  const options = {
    height: 250,
    padding: [10, 20, 0, 0],
    legend: { show: false },
    cursor: { show: false },
    scales: { x: { time: false, range: [0, 100] }, y: { range: gainRange(finding) } },
    axes: [
      axis({ label: "Speedup of this location", size: 26, incrs: [10, 25, 50], space: 55, values: percents }),
      axis({ label: gainLabel, size: 52, values: percents }),
    ],
    series: [{}, edge, edge, { stroke: tone, width: 2, points: { show: false } }],
    bands: [{ series: [1, 2], fill: () => `${tone()}2b` }],
    hooks: { draw: [(chart) => drawMarks(chart, finding, tone(), chosenSpeedup())] },
  };
  const data = [speedups, column("gain_high"), column("gain_low"), column("gain")];
  return mountChart(`Speedup curve of ${finding.name}. ${finding.verdict}`, options, data);
}

function drawMarks(chart, finding, tone, speedup) {
  const { ctx, bbox } = chart;
  const x = (value) => chart.valToPos(value, "x", true);
  const y = (value) => clamp(chart.valToPos(value, "y", true), bbox.top, bbox.top + bbox.height);
  const line = (style, x1, y1, x2, y2) => {
    ctx.strokeStyle = style;
    ctx.stroke(new Path2D(`M${x1} ${y1}L${x2} ${y2}`));
  };
  const dot = (fill, stroke, atX, atY, radius) => {
    const circle = new Path2D();
    circle.arc(atX, atY, radius * uPlot.pxRatio, 0, 2 * Math.PI);
    Object.assign(ctx, { fillStyle: fill, strokeStyle: stroke });
    ctx.fill(circle);
    ctx.stroke(circle);
  };
  ctx.save();
  ctx.lineWidth = uPlot.pxRatio;
  line(colour("faint")(), x(0), y(0), x(100), y(0));
  for (const point of finding.points.filter((each) => each.speedup >= 0 && each.gain !== null)) {
    const at = x(point.speedup);
    if (intervalText(point)) line(`${tone}99`, at, y(point.gain_low), at, y(point.gain_high));
    const offScale = point.gain < chart.scales.y.min || point.gain > chart.scales.y.max;
    dot(offScale ? colour("card")() : tone, tone, at, y(point.gain), 3);
  }
  const chosen = fitAt(finding, speedup);
  if (chosen) {
    line(colour("accent")(), x(speedup), bbox.top + bbox.height, x(speedup), y(chosen.gain));
    ctx.lineWidth = 2 * uPlot.pxRatio;
    dot("transparent", colour("accent")(), x(speedup), y(chosen.gain), 6);
  }
  ctx.restore();
}

/** The curve in miniature. All rows share the range, so that they can be compared at a glance. */
function sparkline(finding, [lowest, highest]) {
  const [width, height] = [96, 32];
  const y = (gain) => height - 2 - ((height - 4) * (gain - lowest)) / (highest - lowest);
  const trace = (gains) => gains.map((gain, i) => `${(width * i) / (gains.length - 1)},${y(gain).toFixed(1)}`);
  const { gain, gain_low: low, gain_high: high } = finding.fit;
  return svgElement(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, width, height, "aria-hidden": "true" },
    svgElement("line", { x1: 0, x2: width, y1: y(0), y2: y(0) }),
    svgElement("polygon", { points: [...trace(high), ...trace(low).reverse()].join(" ") }),
    svgElement("polyline", { points: trace(gain).join(" ") }),
  );
}

function timeChart(series) {
  const short = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
  const options = {
    height: 150,
    padding: [10, 24, 0, 0],
    cursor: { y: false, sync: { key: "run" } },
    scales: { x: { time: false }, y: { range: (_, least, most) => [0, most > 0 ? most * 1.1 : 1] } },
    axes: [
      axis({ size: 26, values: (_, ticks) => ticks.map((tick) => `${tick} s`) }),
      axis({ size: 48, values: (_, ticks) => ticks.map((tick) => short.format(tick)) }),
    ],
    series: [
      { label: "seconds" },
      {
        label: series.unit,
        stroke: colour("accent"),
        fill: () => `${colour("accent")()}1f`,
        width: 1.5,
        points: { size: 3, fill: colour("accent") },
      },
    ],
  };
  return mountChart(`${series.name} over time`, options, [series.seconds, series.values]);
}
