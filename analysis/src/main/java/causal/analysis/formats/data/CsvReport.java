package causal.analysis.formats.data;

import causal.analysis.estimation.Estimate;
import causal.analysis.estimation.Metric;
import causal.analysis.verdicts.Finding;
import causal.analysis.views.Names;
import causal.analysis.views.Report;
import causal.analysis.views.Units;
import causal.analysis.views.Wording;
import causal.core.LocationInfo;
import causal.core.TerminalText;
import java.io.IOException;
import java.io.Writer;
import java.util.Locale;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;

/** One row for each location and call site, for the first metric. */
public final class CsvReport {
    private static final String HEADER = "rank,location,gain,gain_low,gain_high,shape,knee,seconds_needed,sample_share,"
            + "experiments,activity,caller,function,source,point,measure,caveats,mpi_ranks,basis,explanation";

    private CsvReport() {}

    public static void write(Report report, Writer out) throws IOException {
        CSVFormat format = CSVFormat.RFC4180
                .builder()
                .setRecordSeparator('\n')
                .setHeader(HEADER.split(","))
                .get();
        CSVPrinter csv = new CSVPrinter(out, format);
        if (report.metrics().isEmpty()) return;
        Metric metric = report.metrics().get(0);
        for (Finding finding : report.ranking(metric).findings()) {
            writeRow(csv, report, metric, finding);
            for (Finding site : finding.callSites()) writeRow(csv, report, metric, site);
        }
    }

    private static void writeRow(CSVPrinter csv, Report report, Metric metric, Finding finding) throws IOException {
        Estimate gain = finding.gain();
        LocationInfo details = report.names().details(finding.location());
        // A null is an empty cell, without quotes.
        csv.print(finding.rank() > 0 ? finding.rank() : null);
        csv.printRecord(
                text(Names.full(finding.location())),
                gain == null ? "" : number(gain.value()),
                gain == null ? "" : number(gain.low()),
                gain == null ? "" : number(gain.high()),
                Wording.key(finding.shape()),
                finding.shape() == Finding.Shape.PAYS_UNTIL ? finding.kneePercent() : "",
                finding.secondsNeeded() > 0 ? number(finding.secondsNeeded()) : "",
                number(100 * finding.sampleShare()),
                finding.experiments(),
                Wording.key(finding.activity()),
                text(finding.location().caller()),
                text(details.function()),
                text(details.sourceText().strip()),
                text(metric.point()),
                Wording.key(metric.measure()),
                text(String.join(" ", finding.caveats())),
                report.mpiRanks(finding.location()),
                Wording.basis(finding),
                text(String.join(" ", report.explanations(metric, finding))));
    }

    private static String number(double value) {
        return Double.isFinite(value) ? String.format(Locale.ROOT, "%.2f", Units.round(value, 2)) : "";
    }

    /** An apostrophe keeps a spreadsheet from running the text as a formula. */
    private static String text(String text) {
        String inert = TerminalText.inert(text);
        String start = inert.stripLeading();
        return !start.isEmpty() && "=+-@".indexOf(start.charAt(0)) >= 0 ? "'" + inert : inert;
    }
}
