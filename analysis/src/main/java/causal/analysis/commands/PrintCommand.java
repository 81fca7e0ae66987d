package causal.analysis.commands;

import causal.analysis.formats.terminal.PointsTable;
import causal.analysis.formats.terminal.Screen;
import causal.analysis.formats.terminal.TerminalReport;
import causal.analysis.views.Question;
import causal.analysis.views.Report;
import causal.core.UserError;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The report under the name and flags of AMD's validator. */
@Command(
        name = "rocprof-sys-causal-print",
        mixinStandardHelpOptions = true,
        versionProvider = Commands.Version.class,
        sortOptions = false,
        abbreviateSynopsis = true,
        header = "Print and validate a causal profile, with the flags of AMD's command.",
        description = "Prints the text of rocprof-sys-causal-report, the hottest locations and the measured points.")
public final class PrintCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec = CommandSpec.create();

    @Option(
            names = {"-i", "--input"},
            arity = "1..*",
            paramLabel = "PATH",
            description = "The profiles to merge. The default is the newest output under the current folder.")
    private List<Path> paths = new ArrayList<>();

    @Option(
            names = {"-n", "--num-points"},
            paramLabel = "N",
            description = "List the points of curves that have at least N (default: 5).")
    private int fewestPoints = 5;

    @Option(
            names = {"-m", "--min-experiments"},
            paramLabel = "N",
            description = "List the points that rest on at least N experiments (default: 2).")
    private int fewestExperiments = 2;

    @Option(
            names = "--samples",
            paramLabel = "PERCENT",
            description = "List the locations whose samples are within PERCENT of the hottest one's (default: 95).")
    private double withinPercent = 95;

    @Mixin
    private Filters filters = new Filters();

    @Mixin
    private Validation validation = new Validation();

    public static void main(String[] args) {
        Commands.runAndExit(new PrintCommand(), args);
    }

    @Override
    public Integer call() throws IOException {
        if (!(withinPercent > 0 && withinPercent <= 100)) {
            throw new UserError("--samples cannot be " + withinPercent + ".", "Give a percentage above 0, up to 100.");
        }
        Report report = filters.apply(Inputs.latest(paths), finding -> true, Question.USUAL);
        boolean colour = Output.inColour();
        String text = TerminalReport.render(report, report.onePerPoint(), ReportCommand.DEFAULT_TOP, colour)
                + hottest(report, colour)
                + PointsTable.render(report, validation.spread(), fewestPoints, fewestExperiments, colour);
        Output.write(spec.commandLine(), null, out -> out.write(text));
        return validation.check(report, spec.commandLine());
    }

    private String hottest(Report report, boolean colour) {
        var hottest = report.sampled().hottest();
        if (hottest.isEmpty() || report.metrics().isEmpty()) return "";
        double least = hottest.get(0).share() * (1 - withinPercent / 100);
        Screen screen = new Screen(colour).endLine();
        TerminalReport.printHottest(screen, report, (int)
                hottest.stream().filter(hot -> hot.share() >= least).count());
        return screen.toString();
    }
}
