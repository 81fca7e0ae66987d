package causal.analysis.commands;

import causal.analysis.estimation.Metric;
import causal.analysis.formats.data.CsvReport;
import causal.analysis.formats.data.FoldedStacks;
import causal.analysis.formats.data.JsonReport;
import causal.analysis.formats.data.Pprof;
import causal.analysis.formats.data.TraceReport;
import causal.analysis.formats.page.HtmlPage;
import causal.analysis.formats.page.SvgReport;
import causal.analysis.formats.terminal.ComparisonReport;
import causal.analysis.formats.terminal.MarkdownReport;
import causal.analysis.formats.terminal.TerminalReport;
import causal.analysis.views.Comparison;
import causal.analysis.views.Highlights;
import causal.analysis.views.Question;
import causal.analysis.views.Report;
import causal.analysis.views.Wording;
import causal.core.Profile;
import causal.core.UserError;
import causal.core.format.Profiles;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The command that says what to optimise, and what it would gain. */
@Command(
        name = "rocprof-sys-causal-report",
        mixinStandardHelpOptions = true,
        versionProvider = Commands.Version.class,
        sortOptions = false,
        header = "Say what to optimise, and what it would gain.",
        customSynopsis = {
            "rocprof-sys-causal-report [OPTION...] [PATH...]",
            "       rocprof-sys-causal-report [OPTION...] --compare BEFORE AFTER"
        },
        description = {
            "",
            "  rocprof-sys-causal-report              the newest profile, as a table",
            "  rocprof-sys-causal-report --open       as a page with a flame graph",
            "  rocprof-sys-causal-report --by subtree a row for each function and its calls",
            "",
            "A location's gain is the share by which the time per visit, the latency or the run time would fall if it"
                    + " took half its time. Most people need only --open, --by, --what-if and --compare.",
            ""
        },
        exitCodeListHeading = "%nExit status:%n",
        exitCodeList = {"0:The report was written.", "1:Bad input or usage.", "255:An assertion of --validate failed."},
        footerHeading = "%nMore examples:%n",
        footer = {
            "  rocprof-sys-causal-report --what-if main.c:42=30 --what-if parse=50",
            "  rocprof-sys-causal-report --compare before after",
            "  rocprof-sys-causal-report --format folded --weight gain",
            "  rocprof-sys-causal-report --format csv profile.coz",
            "  rocprof-sys-causal-report --validate 'main.c:42' frame 20 10 5"
        })
public final class ReportCommand implements Callable<Integer> {
    static final int DEFAULT_TOP = 10;

    @Spec
    private CommandSpec spec = CommandSpec.create();

    @Parameters(
            paramLabel = "PATH",
            description = "A journal, an output folder, a Coz profile or AMD's JSON. Several are merged."
                    + " The default is the newest output under the current folder.")
    private List<Path> paths = new ArrayList<>();

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description = "One of ${COMPLETION-CANDIDATES}. The default is text, or what the ending of -o implies.")
    private @Nullable ReportFormat format;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FILE",
            description = "Write here; - is standard output, the default. For html, the default is causal-report.html.")
    private @Nullable Path output;

    @Option(
            names = "--weight",
            paramLabel = "WEIGHT",
            description = "Weigh folded stacks by time (the default) or by gain.")
    private FoldedStacks.@Nullable Weight weight;

    @Option(names = "--open", description = "Write the page and open it with the program in BROWSER, or xdg-open.")
    private boolean open;

    @Option(
            names = "--top",
            paramLabel = "N",
            description = "Show the first N locations in text, markdown and svg (default: 10); 0 shows all.")
    private int top = DEFAULT_TOP;

    @Option(
            names = "--compare",
            arity = "2",
            paramLabel = "BEFORE AFTER",
            hideParamSyntax = true,
            description = "Say what was predicted, what a change really gained, and what limits now."
                    + " Name one output twice to compare its two newest builds.")
    private List<Path> compared = new ArrayList<>();

    @Option(names = "--all-builds", description = "Pool the runs of all builds, not only those of the newest.")
    private boolean allBuilds;

    @Option(names = "--all-commands", description = "Pool runs with any arguments, not only those with the last run's.")
    private boolean allCommands;

    @Mixin
    private Questions questions = new Questions();

    @Mixin
    private Filters filters = new Filters();

    @Mixin
    private Validation validation = new Validation();

    public static void main(String[] args) {
        Commands.runAndExit(new ReportCommand(), args);
    }

    @Override
    public Integer call() throws IOException {
        if (top < 0) throw new UserError("--top cannot be " + top + ".", "Give a count, or 0 for all locations.");
        if (top == 0) top = Highlights.ALL;
        ReportFormat chosen =
                format != null ? format : output != null ? ReportFormat.impliedBy(output) : ReportFormat.TEXT;
        if (open && format == null && chosen == ReportFormat.TEXT) chosen = ReportFormat.HTML;
        Path file = output == null && chosen == ReportFormat.HTML ? Output.PAGE : output;
        if (file != null && file.toString().equals("-")) file = null;
        if (open && file == null) throw new UserError("--open needs a file to open.", "Name one with -o.");
        if (weight != null && chosen != ReportFormat.FOLDED)
            throw new UserError("--weight is for folded stacks.", "Add --format folded.");
        if (chosen == ReportFormat.PPROF && file == null && Output.isTerminal())
            throw new UserError("pprof's format is not for a terminal.", "Name a file, as in -o profile.pb.gz.");
        // Bad assertions are refused before a long read.
        if (!validation.assertions().isEmpty() && !compared.isEmpty()) {
            throw new UserError("--validate checks one profile, and --compare names two.", "Run them one at a time.");
        }
        return compared.isEmpty() ? report(chosen, file) : compare(chosen, file);
    }

    private int report(ReportFormat chosen, @Nullable Path file) throws IOException {
        Report report = narrowed(Inputs.read(paths));
        Optional<String> whatIf = report.metrics().stream().findFirst().flatMap(report::whatIfAnswer);
        if (chosen == ReportFormat.PPROF) Output.writeBytes(file, out -> Pprof.write(report, out));
        else
            Output.write(
                    spec.commandLine(), file, out -> write(report, chosen, file == null && Output.inColour(), out));
        if (chosen.isBare()) {
            whatIf.ifPresent(answer -> Commands.say(spec.commandLine(), answer));
            sayWarnings(report, chosen);
        }
        if (file != null && (open || chosen == ReportFormat.HTML)) Output.announce(spec.commandLine(), file, open);
        return validation.check(report, spec.commandLine());
    }

    private void write(Report report, ReportFormat chosen, boolean colour, Writer out) throws IOException {
        List<Metric> tables = report.onePerPoint().stream()
                .limit(filters.choosesPoints() ? Long.MAX_VALUE : 1)
                .toList();
        switch (chosen) {
            case TEXT -> out.write(TerminalReport.render(report, tables, top, colour));
            case HTML -> HtmlPage.write(report, false, out);
            case CSV -> CsvReport.write(report, out);
            case JSON -> JsonReport.write(report, validation.spread(), out);
            case SVG -> SvgReport.write(report, top, out);
            case MARKDOWN -> out.write(MarkdownReport.render(report, tables, top));
            case FOLDED -> FoldedStacks.write(report, weight == null ? FoldedStacks.Weight.TIME : weight, out);
            case PPROF -> throw new IllegalArgumentException("pprof is not text");
            case TRACE -> TraceReport.write(report, out);
        }
    }

    private void sayWarnings(Report report, ReportFormat chosen) {
        List<String> warnings = new ArrayList<>();
        if (chosen == ReportFormat.FOLDED && weight != FoldedStacks.Weight.GAIN) {
            if (report.sampled().isEmpty()) warnings.add("This profile has no samples.");
        } else if (report.metrics().isEmpty()) {
            warnings.add(Wording.NO_EXPERIMENTS);
        } else if (chosen != ReportFormat.TRACE) {
            warnings.addAll(report.ranking(report.metrics().get(0)).warnings());
        }
        warnings.addAll(report.notes());
        warnings.forEach(warning -> Commands.say(spec.commandLine(), warning));
    }

    private int compare(ReportFormat chosen, @Nullable Path file) throws IOException {
        if (!paths.isEmpty() || compared.size() != 2) {
            throw new UserError("--compare takes exactly two paths.", "Name the profiles before and after the change.");
        }
        if (!questions.question().equals(Question.USUAL)) {
            throw new UserError(
                    "--by and --what-if ask about one profile, and --compare names two.", "Run them one at a time.");
        }
        if (chosen != ReportFormat.TEXT && chosen != ReportFormat.JSON) {
            throw new UserError("a comparison cannot be written as " + chosen + ".", "Choose --format text or json.");
        }
        Profile before = Profiles.read(compared.subList(0, 1));
        Profile after = Profiles.read(compared.subList(1, 2));
        if (Files.isSameFile(compared.get(0), compared.get(1))) before = Inputs.previousBuild(compared.get(0), before);
        Comparison comparison = Comparison.of(narrowed(before), narrowed(after));
        Output.write(spec.commandLine(), file, out -> {
            if (chosen == ReportFormat.JSON) ComparisonReport.writeJson(comparison, top, validation.spread(), out);
            else out.write(ComparisonReport.render(comparison, top, file == null && Output.inColour()));
        });
        if (file != null && open) Output.announce(spec.commandLine(), file, true);
        return 0;
    }

    private Report narrowed(Profile profile) {
        Profile builds = allBuilds ? profile : Profiles.newestBuild(profile);
        boolean poolsCommands = allCommands || allBuilds || paths.size() > 1;
        return filters.apply(
                poolsCommands ? builds : Profiles.lastCommand(builds), finding -> true, questions.question());
    }
}
