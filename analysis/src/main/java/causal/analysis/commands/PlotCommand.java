package causal.analysis.commands;

import causal.analysis.formats.page.HtmlPage;
import causal.analysis.formats.terminal.PointsTable;
import causal.analysis.formats.terminal.TerminalReport;
import causal.analysis.views.Question;
import causal.analysis.views.Report;
import causal.analysis.views.Wording;
import causal.core.NativePaths;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The report under the name and flags of AMD's viewer. */
@Command(
        name = "rocprof-sys-causal-plot",
        versionProvider = Commands.Version.class,
        sortOptions = false,
        abbreviateSynopsis = true,
        header = "View a causal profile, with the flags of AMD's command.",
        description = "Writes the page of rocprof-sys-causal-report to causal-report.html and opens it. There is no"
                + " server. Defaults come from ~/.rocprof-sys-causal-plot.json.")
public final class PlotCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec = CommandSpec.create();

    @Option(
            names = {"-w", "--workload", "--path"},
            arity = "1..*",
            paramLabel = "PATH",
            description = "Files, folders or globs. The default is the newest output under the current folder.")
    private List<Path> paths = new ArrayList<>();

    @Option(
            names = {"-r", "--recursive"},
            description = "Take the outputs at any depth below each folder.")
    private boolean recursive;

    @Option(
            names = {"-c", "--cli"},
            description = "Print the report and the measured points instead.")
    private boolean print;

    @Option(
            names = {"-l", "--light"},
            description = "Start the page in its light theme.")
    private boolean light;

    @Option(
            names = {"-n", "--min-points"},
            paramLabel = "N",
            description = "Leave out the locations that were tried at fewer than N speedups (default: 0).")
    private int fewestPoints;

    @Mixin
    private Filters filters = new Filters();

    @Mixin
    private Validation validation = new Validation();

    @Option(
            names = {"-V", "--verbose"},
            paramLabel = "N",
            description = "Above 0, name the paths that are read.")
    private int verbosity;

    @Option(
            names = {"--ip", "--ip-address"},
            paramLabel = "ADDRESS",
            description = "Accepted, with no effect.")
    private String address = "";

    @Option(
            names = {"--port", "--ip-port"},
            paramLabel = "PORT",
            description = "Accepted, with no effect.")
    private String port = "";

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help message and exit.")
    boolean help;

    @Option(names = "--version", versionHelp = true, description = "Print version information and exit.")
    boolean version;

    public static void main(String[] args) {
        Commands.runAndExit(new PlotCommand(), args);
    }

    @Override
    public Integer call() throws IOException {
        CommandLine line = spec.commandLine();
        List<String> arguments = PlotDefaults.arguments(PlotDefaults.file(), line.getParseResult());
        arguments.addAll(line.getParseResult().originalArgs());
        PlotCommand withDefaults = new PlotCommand();
        Commands.of(withDefaults).parseArgs(arguments.toArray(String[]::new));
        return withDefaults.plot(line);
    }

    private int plot(CommandLine line) throws IOException {
        List<Path> inputs = (paths.isEmpty() && recursive ? Stream.of(NativePaths.named(".")) : paths.stream())
                .flatMap(pattern -> Inputs.expand(pattern).stream())
                .flatMap(path -> recursive ? Inputs.withOutputsBelow(path).stream() : Stream.of(path))
                .toList();
        if (verbosity > 0) inputs.forEach(path -> Commands.say(line, "reading " + path));
        Report report = filters.apply(
                Inputs.latest(inputs), finding -> finding.curve().points().size() >= fewestPoints, Question.USUAL);
        if (print) {
            boolean colour = Output.inColour();
            String text = TerminalReport.render(report, report.onePerPoint(), ReportCommand.DEFAULT_TOP, colour)
                    + PointsTable.render(report, validation.spread(), 0, 0, colour);
            Output.write(line, null, out -> out.write(text));
        } else {
            if (!(address + port).isEmpty()) Commands.say(line, Wording.NO_SERVER);
            Output.write(line, Output.PAGE, out -> HtmlPage.write(report, light, out));
            Output.announce(line, Output.PAGE, true);
        }
        return validation.check(report, line);
    }
}
