package causal.experiments.running;

import causal.analysis.estimation.Metric;
import causal.analysis.verdicts.Analysis;
import causal.analysis.verdicts.Finding;
import causal.core.NativePaths;
import causal.core.Profile;
import causal.core.Reading;
import causal.core.Run;
import causal.core.Tally;
import causal.core.Throughput;
import causal.core.UserError;
import causal.core.format.FileErrors;
import causal.core.format.Profiles;
import causal.experiments.cli.Invocation;
import causal.experiments.cli.RunSettings;
import causal.experiments.code.elf.NativeModule;
import causal.experiments.launch.Console;
import causal.experiments.launch.Preload;
import causal.experiments.launch.Starter;
import causal.experiments.recording.Summaries;
import causal.experiments.sampling.PerfSamplers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.commons.math3.stat.descriptive.SummaryStatistics;

/** Tells whether to trust this machine, by comparing predictions with real speedups on built-in programs. */
public final class SelfCheck {
    private static final List<String> WORKLOADS = List.of("serial", "barrier", "slack", "lock");
    private static final String PROFILED_SECONDS = "3";
    private static final String REAL_SECONDS = "1.6";
    private static final double TOLERATED_POINTS = 5;
    private static final double TOLERATED_STEAL = 0.05;

    private final Starter starter;
    private final Console console;
    private final SummaryStatistics stolen = new SummaryStatistics();
    private final SummaryStatistics scatter = new SummaryStatistics();

    public SelfCheck(Starter starter, Console console) {
        this.starter = starter;
        this.console = console;
    }

    /** Prints its findings on standard output, and returns 0 if the machine can be trusted. */
    public int perform() {
        NativeModule.requireLibdw();
        starter.print("libdw     found\n");
        String backend = PerfSamplers.obstacle()
                .map(cause -> "timer: perf events are not available (" + cause + ")")
                .orElse("perf");
        starter.print("sampler   " + backend + "\n\nProgram speedup when one function takes half its time:\n\n");
        starter.print("workload   predicted      real     error\n");
        double worst = 0;
        for (String workload : WORKLOADS) {
            double predicted = predictedGain(profile(workload, "0", PROFILED_SECONDS, "0,50"));
            double real = realGain(profile(workload, "50", REAL_SECONDS, "0"));
            double error = Math.abs(predicted - real);
            worst = Double.isNaN(error) ? Double.POSITIVE_INFINITY : Math.max(worst, error);
            starter.print("%-10s %7.1f %% %7.1f %% %9.1f\n".formatted(workload, predicted, real, error));
        }
        starter.print("\nnoise     %.1f %% between windows, %.1f %% of the time stolen by a hypervisor\n\n"
                .formatted(100 * scatter.getMean(), 100 * stolen.getMean()));
        boolean trusted = worst <= TOLERATED_POINTS && !(stolen.getMean() > TOLERATED_STEAL);
        starter.print(
                trusted
                        ? "This machine can be trusted: the worst prediction is off by %.1f points.\n".formatted(worst)
                        : "Do not trust small differences on this machine. Stop other programs and check\nagain, or profile"
                                + " for longer, or use a machine with processors of its own.\n");
        return trusted ? 0 : 1;
    }

    private Profile profile(String workload, String percentRemoved, String seconds, String speedups) {
        String program = NativePaths.text(Preload.installed("self-check-workload"));
        try {
            Path folder = Files.createTempDirectory("rocprof-sys-causal");
            RunSettings settings = Invocation.parse(
                            List.of(
                                    "",
                                    "-m",
                                    "function",
                                    "-F",
                                    "^target",
                                    "-s",
                                    speedups,
                                    "--",
                                    program,
                                    workload,
                                    percentRemoved,
                                    seconds),
                            Map.of("ROCPROFSYS_OUTPUT_PATH", folder.toString()),
                            starter.pid())
                    .runs()
                    .get(0);
            try {
                var silent = new Console(starter, console.wantsDetail() ? 0 : -1, true);
                try (var run = new ProfiledRun(settings, starter, silent, new Summaries(silent))) {
                    if (run.perform().status() != 0)
                        throw new UserError("the self-check was cut short.", "Run it again.");
                }
                return Profiles.read(List.of(settings.output().journal()));
            } finally {
                settings.output().reset();
                Files.deleteIfExists(settings.output().folder());
                Files.delete(folder);
            }
        } catch (IOException e) {
            throw new UserError(
                    "the self-check cannot use a temporary folder: " + FileErrors.reason(e) + ".",
                    "It needs to write a few small files in /tmp.");
        }
    }

    private double predictedGain(Profile profile) {
        var periods = new SummaryStatistics();
        for (Run run : profile.runs()) {
            run.readings().stream().mapToDouble(Reading::stolenShare).forEach(stolen::addValue);
            run.experiments().stream()
                    .filter(window ->
                            window.isBaseline() && !window.throughputs().isEmpty())
                    .forEach(window -> periods.addValue((double) window.wallNanos()
                            / window.throughputs().get(0).visits()));
        }
        scatter.addValue(periods.getStandardDeviation() / periods.getMean());
        var findings = new ArrayList<Finding>();
        for (Metric metric : Analysis.metrics(profile))
            findings.addAll(Analysis.rank(profile, metric).findings());
        return findings.stream()
                .flatMap(finding -> finding.curve().points().stream())
                .filter(point -> point.speedupPercent() == 50)
                .mapToDouble(point -> point.gain().value())
                .findFirst()
                .orElse(Double.NaN);
    }

    /** The program spends equally long with and without the real speedup, and counts its visits apart. */
    private static double realGain(Profile profile) {
        return 100 * (1 - visits(profile, "plain") / visits(profile, "shortened"));
    }

    private static double visits(Profile profile, String point) {
        return profile.runs().stream()
                .flatMap(run -> run.tallies().stream())
                .map(Tally::visits)
                .flatMap(List::stream)
                .filter(visits -> visits.point().equals(point))
                .mapToDouble(Throughput::visits)
                .sum();
    }
}
