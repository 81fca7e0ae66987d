package causal.analysis.views;

import causal.analysis.estimation.Estimate;
import causal.analysis.estimation.Metric;
import causal.analysis.verdicts.Finding;
import causal.analysis.verdicts.Finding.Shape;
import causal.analysis.verdicts.Lead;
import causal.analysis.verdicts.Ranking;
import causal.core.Location;
import causal.core.Stack;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The sentences of the report, so that every format says the same thing. */
public final class Wording {
    public static final String NO_EXPERIMENTS =
            "This profile has no usable experiments, so it cannot say what to optimise.";
    public static final String DERIVED =
            "[derived]: worked out from the samples and from experiments on larger parts of the program. The other figures were measured directly.";
    public static final String THINLY_SPREAD = "The gain is spread thinly. The best single locations:";
    public static final String HOTTEST = "Where the time went (a hot location may still be worth nothing):";
    static final String POOLED_COMMANDS = "Runs that had, or may have had, other arguments are pooled here. To see one"
            + " command alone, profile it with --reset or -o NAME.";
    public static final String HIDDEN_ARGUMENTS =
            "Arguments may hold secrets. To record them, pass --record-command to the launcher.";
    public static final String NO_SERVER = "the page is a file that needs no server, so no address or port is used.";

    /** The share of samples from which an ordinary profiler would point at a location. */
    static final double HOT_SHARE = 0.10;

    private Wording() {}

    /** The answer, in a sentence or two. */
    static String headline(Ranking ranking, List<Lead> leads, Location.Kind view, Names names) {
        Finding leader = leads.stream()
                .findFirst()
                .map(Lead::finding)
                .or(() -> leader(ranking))
                .orElse(null);
        Estimate gain = leader == null ? null : leader.gain();
        if (leader != null && gain != null) {
            return "Optimise %s. If it took half its time%s%s%s"
                    .formatted(
                            subject(leader.location(), names),
                            Outcome.sentence(ranking, gain),
                            Explanations.mainPart(leader.makeup()),
                            ranking.settled() || !leads.isEmpty() ? "" : " A longer run may still change the order.");
        }
        if (ranking.findings().isEmpty()) {
            return switch (view) {
                case LINE -> "No location has a result.";
                case RANK -> "Only the throughput or the run time of an MPI job can be shown by rank.";
                case LOCK -> "No sample fell in code that holds a lock.";
                default -> "This profile does not record enough to be shown by " + key(view) + ".";
            };
        }
        if (has(ranking, Shape.LOAD_LIMITED)) {
            return "The program is limited by its load, not by its code. Give it more work, or look at latency.";
        }
        if (has(ranking, Shape.MAKES_WORSE)) {
            return "No location is a clear gain, and speeding some up makes things worse: look for contention there.";
        }
        return has(ranking, Shape.NOT_ENOUGH_DATA) && !ranking.settled()
                ? "No location is a clear gain yet. Profile for longer: further runs add to this profile."
                : "None of the locations tried is worth optimising.";
    }

    private static String subject(Location location, Names names) {
        return switch (location.kind()) {
            case SUBTREE -> location.name() + " and what it calls";
            case LOCK -> "the code under " + names.lock(location.name());
            case PROCESS -> "the process \"" + location.name() + "\"";
            case THREAD -> "the thread \"" + location.name() + "\"";
            default -> names.brief(location);
        };
    }

    private static Optional<Finding> leader(Ranking ranking) {
        return ranking.findings().stream()
                .filter(finding -> finding.rank() > 0 && finding.pays())
                .findFirst();
    }

    private static boolean has(Ranking ranking, Shape shape) {
        return ranking.findings().stream().anyMatch(finding -> finding.shape() == shape);
    }

    public static String effect(Metric metric) {
        return Outcome.falling(metric) + " would fall";
    }

    public static String measure(Metric metric) {
        return switch (metric.measure()) {
            case THROUGHPUT -> "throughput";
            case MEAN_LATENCY -> "mean latency";
            case MEDIAN_LATENCY -> "median latency";
            case P99_LATENCY -> "p99 latency";
        };
    }

    /** The metric with nothing sped up. */
    public static String baseline(Ranking ranking) {
        double nanos = ranking.baselineNanos();
        if (!Double.isFinite(nanos) || nanos <= 0) return "no baseline";
        if (ranking.metric().isRunTime() || ranking.metric().measure() != Metric.Measure.THROUGHPUT)
            return Units.duration(nanos);
        return nanos >= Units.NANOS_PER_SECOND
                ? "one visit in " + Units.duration(nanos)
                : Units.threeDigits(Units.NANOS_PER_SECOND / nanos) + " visits a second";
    }

    public static String legend(Metric metric) {
        return "Gain: the share by which %s if the location took half its time.".formatted(effect(metric))
                + (metric.isRunTime()
                        ? " With no progress point, the unit of work is the processor time that the program uses."
                        : "");
    }

    /** Answers: would a longer run help? The ranking is by line. */
    public static String longerRun(Ranking ranking) {
        if (ranking.settled()) return "A longer run would not change the leaders: they are settled.";
        if (has(ranking, Shape.LOAD_LIMITED))
            return "A longer run would not help, since the load limits the program: give it more work instead.";
        String wait = ranking.findings().stream()
                .filter(finding -> finding.shape() == Shape.NOT_ENOUGH_DATA)
                .findFirst()
                .map(Finding::secondsNeeded)
                .filter(seconds -> seconds > 0 && Double.isFinite(seconds))
                .map(seconds -> ", and the best location without a verdict needs about " + roughly(seconds) + " more")
                .orElse("");
        return "A longer run would help: the order of the leaders may still change" + wait + ".";
    }

    /** For a profile of Coz's or AMD's tool from which nothing can be learned. They do not record why. */
    static String whyNoExperiments(boolean hasExperiments, boolean hasSamples) {
        String cause = hasExperiments
                ? "Its experiments saw no visit, so the program probably never reached a progress point. Put one where a"
                        + " unit of work ends"
                : hasSamples
                        ? "The tool that made it took samples but finished no experiment, so the program probably reached"
                                + " no progress point, or ended within a second. Add one, or give it more work"
                        : "The tool that made it sampled nothing in scope, so the program probably has no line information"
                                + " that it can read, or reached no progress point. Build it with -g (-gdwarf-4 for an older"
                                + " Coz) and mark progress";
        return cause + ", or profile it with rocprof-sys-causal, which needs no mark.";
    }

    /** The shape of the curve, and whether the location waits. */
    public static String verdict(Finding finding) {
        return shape(finding)
                + switch (finding.activity()) {
                    case RUNNING -> "";
                    case WAITING -> " It waits rather than computes, so the gain is that of a shorter wait.";
                    case DEVICE -> " It waits for a device, so the gain is that of the device finishing sooner.";
                };
    }

    /** In a flat profile the best lines may be among these, so an estimate of a point or more is not called nothing. */
    private static String ruledOut(@Nullable Estimate gain) {
        return gain == null || gain.value() < 1
                ? "Worth nothing: speeding it up brings no gain to speak of."
                : "Worth little or nothing: at half its time, it gains at most " + Units.decimal(gain.high()) + " %.";
    }

    private static String shape(Finding finding) {
        return switch (finding.shape()) {
            case KEEPS_PAYING ->
                isSmall(finding)
                        ? "It pays, but has too little of the time to matter alone."
                        : "Keeps paying: the faster it gets, the more you gain.";
            case PAYS_UNTIL ->
                "Pays until it is " + finding.kneePercent() + " % faster; then something else is the limit.";
            case WORTH_NOTHING -> ruledOut(finding.gain());
            case MAKES_WORSE -> "Makes things worse when sped up, which points to contention.";
            case LOAD_LIMITED -> "The program is limited by its load, not by this code.";
            case NOT_ENOUGH_DATA ->
                finding.secondsNeeded() > 0 && Double.isFinite(finding.secondsNeeded())
                        ? "Not enough data: profile for about " + roughly(finding.secondsNeeded()) + " more."
                        : "Not enough data: profile for longer.";
        };
    }

    private static boolean isSmall(Finding finding) {
        return finding.gain() != null && finding.gain().value() < 1;
    }

    /** Empty where there is no figure. */
    public static String basis(Finding finding) {
        return finding.gain() == null ? "" : finding.isDerived() ? "derived" : "measured";
    }

    private static String roughly(double seconds) {
        double step = seconds < 10 ? 1 : seconds < 120 ? 5 : seconds < 7200 ? 60 : 3600;
        return Units.duration(Math.ceil(seconds / step) * step * Units.NANOS_PER_SECOND);
    }

    /** What sets the finding apart, in a word or three each. */
    public static List<String> tags(Finding finding) {
        List<String> tags = new ArrayList<>();
        Estimate gain = finding.gain();
        double share = finding.sampleShare();
        if (share >= HOT_SHARE && finding.shape() == Shape.WORTH_NOTHING) tags.add("hot but worthless");
        // Halving it surely gains more than an ordinary profiler would promise for removing it.
        if (gain != null && finding.pays() && share > 0 && share < HOT_SHARE && gain.low() > 100 * share) {
            tags.add("cold but critical");
        }
        if (finding.activity() == Stack.Activity.WAITING) tags.add("waits");
        if (finding.activity() == Stack.Activity.DEVICE) tags.add("waits for a device");
        boolean judged = finding.shape() != Shape.NOT_ENOUGH_DATA;
        Location location = finding.location();
        if (judged && finding.rank() == 0 && location.kind() == Location.Kind.FUNCTION && !location.isCallSite()) {
            tags.add("whole function");
        }
        if (finding.isDerived()) tags.add(basis(finding));
        return tags;
    }

    /** How a constant is spelt in CSV and JSON. */
    public static String key(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }
}
