package causal.analysis.formats.terminal;

import causal.analysis.estimation.Estimate;
import causal.analysis.formats.data.JsonReport;
import causal.analysis.formats.data.JsonWriter;
import causal.analysis.formats.terminal.Screen.Style;
import causal.analysis.verdicts.Ranking;
import causal.analysis.views.Comparison;
import causal.analysis.views.Comparison.Change;
import causal.analysis.views.Highlights;
import causal.analysis.views.Names;
import causal.analysis.views.Outcome;
import causal.analysis.views.Report;
import causal.analysis.views.Units;
import causal.analysis.views.Wording;
import java.io.IOException;
import java.io.Writer;
import java.util.List;
import java.util.stream.Stream;

/** Tells a comparison, to a terminal or as JSON. */
public final class ComparisonReport {
    private static final int INDENT = 2;

    private ComparisonReport() {}

    public static String render(Comparison comparison, int top, boolean colour) {
        Screen screen = new Screen(colour);
        Report before = comparison.before().report();
        Report after = comparison.after().report();

        screen.put("What was predicted", Style.BOLD).endLine();
        List<Change> changes = comparison.changes(top);
        if (changes.isEmpty()) screen.moveTo(INDENT).paragraph("No location promised a clear gain.", Style.PLAIN);
        for (Change change : changes) {
            Estimate promised = change.finding().gain();
            if (promised == null) continue;
            String name = before.names().brief(change.finding().location());
            screen.moveTo(INDENT)
                    .paragraph(name + ": " + Units.gainWithInterval(promised) + " at half its time.", Style.PLAIN);
            String outcome = outcome(change);
            if (!outcome.isEmpty()) screen.moveTo(2 * INDENT).paragraph(outcome, Style.CYAN);
        }

        screen.endLine().put("What the change really gained", Style.BOLD).endLine();
        Ranking now = comparison.after().ranking();
        screen.moveTo(INDENT)
                .paragraph(
                        after.title(now.metric()) + ": from "
                                + Wording.baseline(comparison.before().ranking()) + " to " + Wording.baseline(now)
                                + ".",
                        Style.PLAIN);
        Estimate gain = comparison.realGain();
        Style style = gain.low() > 0 ? Style.GREEN : gain.high() < 0 ? Style.RED : Style.PLAIN;
        screen.moveTo(INDENT).paragraph(Units.gainWithInterval(gain) + ": " + judgement(gain) + ".", style);
        comparison.unevenLoad().ifPresent(load -> screen.moveTo(INDENT).paragraph(load, Style.YELLOW));
        screen.moveTo(INDENT)
                .paragraph(
                        "The gain is the share by which " + Outcome.falling(now.metric())
                                + " fell. It holds only for the same machine and input.",
                        Style.DIM);

        screen.endLine().put("What limits now", Style.BOLD).endLine();
        TerminalReport.printRanking(screen, after, now, Highlights.of(now, top));
        TerminalReport.printWarnings(screen, warnings(comparison));
        return screen.toString();
    }

    public static void writeJson(Comparison comparison, int top, double spread, Writer out) throws IOException {
        Comparison.Side before = comparison.before();
        Comparison.Side after = comparison.after();
        JsonWriter.document(
                out,
                true,
                json -> json.estimate("real_gain", comparison.realGain())
                        .objects(
                                "predictions",
                                comparison.changes(top),
                                change -> json.text(
                                                "location",
                                                Names.full(change.finding().location()))
                                        .estimate("gain", change.finding().gain())
                                        .number("speedup_achieved", change.speedupPercent())
                                        .estimate("predicted_gain", change.predicted()))
                        .object(
                                "before",
                                same -> new JsonReport(json, before.report(), spread)
                                        .writeFields(List.of(before.metric())))
                        .object(
                                "after",
                                same -> new JsonReport(json, after.report(), spread)
                                        .writeFields(List.of(after.metric()))));
    }

    private static String outcome(Change change) {
        double speedup = change.speedupPercent();
        Estimate predicted = change.predicted();
        if (predicted != null) {
            return "It now takes %d %% less time, for which the prediction was %s."
                    .formatted(Math.round(speedup), Units.gainWithInterval(predicted));
        }
        if (speedup <= -Comparison.NOTICEABLE_PERCENT) return "It now takes " + Math.round(-speedup) + " % more time.";
        return Math.abs(speedup) < Comparison.NOTICEABLE_PERCENT ? "It takes about as long as before." : "";
    }

    private static String judgement(Estimate gain) {
        if (Double.isNaN(gain.low())) return "the data gives no interval for this";
        if (gain.low() > 0) return "a real gain";
        return gain.high() < 0 ? "a real loss" : "no difference beyond the noise";
    }

    private static List<String> warnings(Comparison comparison) {
        return Stream.concat(labelled("Before: ", comparison.before()), labelled("After: ", comparison.after()))
                .toList();
    }

    private static Stream<String> labelled(String label, Comparison.Side side) {
        return Stream.concat(side.ranking().warnings().stream(), side.report().notes().stream())
                .map(warning -> label + warning);
    }
}
