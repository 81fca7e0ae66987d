package causal.analysis.commands;

import causal.analysis.formats.data.JsonReport;
import causal.analysis.formats.page.HtmlPage;
import causal.analysis.formats.terminal.PointsTable;
import causal.analysis.formats.terminal.TerminalReport;
import causal.analysis.views.Report;
import causal.analysis.views.Wording;
import causal.core.NativePaths;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The report under the name and flags of Coz's viewer. */
@Command(
        name = "coz plot",
        mixinStandardHelpOptions = true,
        versionProvider = Commands.Version.class,
        sortOptions = false,
        header = "View a causal profile, with the flags of Coz's command.",
        description = "Writes the page of rocprof-sys-causal-report to causal-report.html and opens it."
                + " There is no server.")
public final class CozPlotCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec = CommandSpec.create();

    @Option(
            names = {"-i", "--input"},
            paramLabel = "PATH",
            description = "The profile. The default is profile.jsonl, or profile.coz, or the newest output here.")
    private @Nullable Path input;

    @Option(
            names = {"-t", "--text"},
            description = "Print the report instead.")
    private boolean text;

    @Option(
            names = {"-v", "--verbose"},
            description = "With --text, add the measured points.")
    private boolean verbose;

    @Option(
            names = {"-j", "--json"},
            paramLabel = "FILE",
            description = "Write the report as JSON instead.")
    private @Nullable Path json;

    @Option(names = "--no-browser", description = "Write the page, but do not open it.")
    private boolean noBrowser;

    @Option(
            names = {"-p", "--port"},
            paramLabel = "PORT",
            description = "Accepted, with no effect.")
    private String port = "";

    public static void main(String[] args) {
        Commands.runAndExit(new CozPlotCommand(), args);
    }

    @Override
    public Integer call() throws IOException {
        CommandLine line = spec.commandLine();
        List<Path> paths = input != null
                ? List.of(input)
                : Stream.of("profile.jsonl", "profile.coz")
                        .map(NativePaths::named)
                        .filter(Files::exists)
                        .limit(1)
                        .toList();
        Report report = new Report(Inputs.latest(paths));
        if (json != null) Output.write(line, json, out -> JsonReport.write(report, 1, out));
        if (text) {
            boolean colour = Output.inColour();
            String table = TerminalReport.render(report, report.onePerPoint(), ReportCommand.DEFAULT_TOP, colour);
            String points = verbose ? PointsTable.render(report, 1, 0, 0, colour) : "";
            Output.write(line, null, out -> out.write(table + points));
        } else if (json == null) {
            if (!port.isEmpty()) Commands.say(line, Wording.NO_SERVER);
            Output.write(line, Output.PAGE, out -> HtmlPage.write(report, false, out));
            Output.announce(line, Output.PAGE, !noBrowser);
        }
        return 0;
    }
}
