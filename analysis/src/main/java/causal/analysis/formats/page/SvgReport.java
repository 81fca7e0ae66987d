package causal.analysis.formats.page;

import causal.analysis.estimation.Curve;
import causal.analysis.estimation.Estimate;
import causal.analysis.estimation.Metric;
import causal.analysis.formats.terminal.Screen;
import causal.analysis.verdicts.Finding;
import causal.analysis.verdicts.Ranking;
import causal.analysis.views.Highlights;
import causal.analysis.views.Names;
import causal.analysis.views.Outcome;
import causal.analysis.views.Report;
import causal.analysis.views.Units;
import causal.analysis.views.Wording;
import java.io.IOException;
import java.io.Writer;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.DoubleStream;
import javax.xml.stream.XMLStreamException;

/** A figure for papers and slides: a plot for each of the first findings, all on one scale. */
public final class SvgReport {
    private static final int COLUMNS = 3;
    private static final int PANEL_WIDTH = 320;
    private static final int PANEL_HEIGHT = 270;
    private static final int HEADING_HEIGHT = 56;
    private static final int MARGIN = 16;
    private static final int LEFT = 60;
    private static final int RIGHT = PANEL_WIDTH - 20;
    private static final int TOP = 60;
    private static final int BOTTOM = PANEL_HEIGHT - 50;
    private static final int NAME_COLUMNS = 34;
    private static final int[] TICK_STEPS = {1, 2, 5, 10, 20, 50, 100};
    private static final String INK = "#1c2430";
    private static final String FAINT = "#5b6675";
    private static final String GRID = "#e3e7ec";

    private final Svg svg;
    private final Names names;
    private final int tick;
    private final int lowest;
    private final int highest;

    private SvgReport(Svg svg, Names names, List<Finding> findings) {
        this.svg = svg;
        this.names = names;
        DoubleSummaryStatistics range = DoubleStream.concat(
                        DoubleStream.of(0, 5), findings.stream().flatMapToDouble(SvgReport::gainsToShow))
                .filter(Double::isFinite)
                .map(gain -> Math.max(-200, Math.min(100, gain)))
                .summaryStatistics();
        int step = 0;
        while (TICK_STEPS[step] * 6 < range.getMax() - range.getMin()) step++;
        tick = TICK_STEPS[step];
        lowest = tick * (int) Math.floor(range.getMin() / tick);
        highest = tick * (int) Math.ceil(range.getMax() / tick);
    }

    public static void write(Report report, int top, Writer out) throws IOException {
        if (report.metrics().isEmpty()) {
            Svg.document(out, 2 * PANEL_WIDTH, HEADING_HEIGHT, svg -> svg.text(MARGIN, 32, Wording.NO_EXPERIMENTS));
            return;
        }
        Metric metric = report.metrics().get(0);
        List<Finding> findings = Highlights.of(report.ranking(metric), top).stream()
                .filter(finding -> !finding.curve().points().isEmpty()
                        || !finding.curve().fit().isEmpty())
                .toList();
        int columns = findings.size() <= 2 || findings.size() == 4 ? 2 : COLUMNS;
        int rows = (findings.size() + columns - 1) / columns;
        Svg.document(out, columns * PANEL_WIDTH, HEADING_HEIGHT + rows * PANEL_HEIGHT, svg -> {
            svg.text(
                    MARGIN,
                    26,
                    Screen.keepStart(report.title(metric) + ": " + Wording.baseline(report.ranking(metric)), 70),
                    "font-size",
                    16,
                    "font-weight",
                    "bold");
            svg.text(
                    MARGIN,
                    44,
                    "Dots are measured, the line is fitted; bars and band are 95 % intervals.",
                    "fill",
                    FAINT);
            SvgReport figure = new SvgReport(svg, report.names(), findings);
            for (int i = 0; i < findings.size(); i++) {
                Finding finding = findings.get(i);
                svg.group(
                        i % columns * PANEL_WIDTH,
                        HEADING_HEIGHT + i / columns * PANEL_HEIGHT,
                        same -> figure.drawPanel(report.ranking(metric), finding));
            }
        });
    }

    private static DoubleStream gainsToShow(Finding finding) {
        Curve curve = finding.curve();
        return curve.fit().isEmpty()
                ? curve.points().stream().mapToDouble(point -> point.gain().value())
                : curve.fit().stream().flatMapToDouble(gain -> DoubleStream.of(gain.low(), gain.high()));
    }

    private void drawPanel(Ranking ranking, Finding finding) throws XMLStreamException {
        String title = (finding.rank() > 0 ? finding.rank() + ". " : "") + names.brief(finding.location());
        svg.text(LEFT, 20, Screen.keepStart(title, NAME_COLUMNS), "font-size", 13, "font-weight", "bold", "fill", INK);
        Estimate gain = finding.gain();
        String subtitle = gain == null || finding.shape() == Finding.Shape.NOT_ENOUGH_DATA
                ? "not enough data"
                : Units.gainWithInterval(gain) + " at half its time";
        svg.text(
                LEFT,
                36,
                subtitle + (finding.caveats().isEmpty() ? "" : ", with caveats"),
                "fill",
                FAINT,
                "font-size",
                11);
        svg.text(LEFT, 50, Outcome.of(ranking, finding), "fill", FAINT, "font-size", 11);
        drawAxes(ranking.metric());
        String colour = finding.pays() ? "#0b7a5b" : finding.shape() == Finding.Shape.MAKES_WORSE ? "#c2361f" : FAINT;
        drawFit(finding.curve().fit(), colour);
        for (Curve.Point point : finding.curve().points()) {
            if (point.speedupPercent() >= 0) drawPoint(point, colour);
        }
    }

    private void drawAxes(Metric metric) throws XMLStreamException {
        for (int gain = lowest; gain <= highest; gain += tick) {
            svg.line(LEFT, y(gain), RIGHT, y(gain), gain == 0 ? FAINT : GRID);
            svg.text(LEFT - 6, y(gain) + 4, String.valueOf(gain), "text-anchor", "end", "fill", FAINT);
        }
        for (int speedup = 0; speedup <= 100; speedup += 25) {
            svg.text(x(speedup), BOTTOM + 16, String.valueOf(speedup), "text-anchor", "middle", "fill", FAINT);
        }
        svg.text(x(50), BOTTOM + 34, "Speedup of the location (%)", "text-anchor", "middle", "fill", INK);
        String label = "Gain: fall in " + Outcome.falling(metric).replaceFirst("^the ", "") + " (%)";
        svg.text(-(TOP + BOTTOM) / 2.0, 22, label, "transform", "rotate(-90)", "text-anchor", "middle", "fill", INK);
    }

    private void drawFit(List<Estimate> fit, String colour) throws XMLStreamException {
        if (fit.isEmpty()) return;
        StringJoiner band = new StringJoiner(" ");
        StringJoiner line = new StringJoiner(" ");
        for (int i = 0; i < fit.size(); i++) {
            band.add(at(i, fit.get(i).high()));
            line.add(at(i, fit.get(i).value()));
        }
        for (int i = fit.size() - 1; i >= 0; i--) band.add(at(i, fit.get(i).low()));
        svg.shape("polygon", "points", band, "fill", colour, "fill-opacity", "0.15");
        svg.shape("polyline", "points", line, "fill", "none", "stroke", colour, "stroke-width", 2);
    }

    /** A point beyond the scale is hollow, and sits on its edge. */
    private void drawPoint(Curve.Point point, String colour) throws XMLStreamException {
        Estimate gain = point.gain();
        double x = x(point.speedupPercent());
        if (!Double.isFinite(gain.value())) return;
        if (Double.isFinite(gain.low() + gain.high())) svg.line(x, y(gain.low()), x, y(gain.high()), colour);
        String fill = gain.value() < lowest || gain.value() > highest ? "white" : colour;
        svg.shape("circle", "cx", x, "cy", y(gain.value()), "r", 3, "fill", fill, "stroke", colour);
    }

    private String at(int step, double gain) {
        return Units.decimal(x(step * Curve.FIT_STEP_PERCENT)) + "," + Units.decimal(y(gain));
    }

    private static double x(int speedupPercent) {
        return LEFT + (RIGHT - LEFT) * speedupPercent / 100.0;
    }

    private double y(double gain) {
        double shown = Double.isNaN(gain) ? 0 : Math.max(lowest, Math.min(highest, gain));
        return BOTTOM - (BOTTOM - TOP) * (shown - lowest) / (highest - lowest);
    }
}
