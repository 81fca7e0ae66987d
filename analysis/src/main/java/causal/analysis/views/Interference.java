package causal.analysis.views;

import causal.core.Experiment;
import causal.core.Profile;
import causal.core.Reading;
import causal.core.Run;
import causal.core.Tally;

/**
 * How much other programs and a hypervisor disturbed a profile's runs. Each figure is a mean, in processors.
 *
 * @param processors that the machine has; 0 if the profile does not record its load
 * @param working the program's own use, without its pauses
 * @param running what its samples stand for, which includes the time for which its threads were displaced
 */
public record Interference(int processors, double others, double stolen, double working, double running) {
    private static final double QUIET_SHARE = 0.1;
    private static final double QUIET_STOLEN_SHARE = 0.03;
    /** Samples and processor time differ by this much on an idle machine too. */
    private static final double USUAL_DISPLACEMENT = 0.08;

    private static final double DISPLACEMENT_MARGIN = 1.25;
    private static final double NEARLY_FULL = 0.9;
    /** What a full machine may cost through shared caches, cores and clock speed alone. */
    private static final double SHARING_COST = 0.3;

    public static Interference of(Profile profile) {
        int processors = 0;
        double windows = 0;
        double others = 0;
        double stolen = 0;
        double paused = 0;
        double wall = 0;
        double running = 0;
        for (Run run : profile.runs()) {
            if (run.readings().isEmpty()) continue;
            processors = Math.max(processors, run.info().processors());
            for (Experiment window : run.experiments()) {
                windows += (double) window.wallNanos();
                others += (double) window.health().otherLoadNanos();
                stolen += (double) window.health().stolenNanos();
                paused += (double) window.health().pausedNanos();
            }
            for (Tally tally : run.tallies()) {
                wall += (double) tally.wallNanos();
                for (Tally.Samples samples : tally.samples())
                    running += samples.stack().isRunning() ? (double) samples.nanos() : 0;
            }
        }
        if (wall == 0) return new Interference(0, 0, 0, 0, 0);
        double busy = profile.runs().stream()
                .flatMap(run -> run.readings().stream())
                .mapToDouble(Reading::busyProcessors)
                .average()
                .orElse(0);
        double span = Math.max(1, windows);
        // The readings cover one host.
        boolean isOneHost = profile.runs().stream().allMatch(run -> run.info().hosts() == 1);
        double working = Math.max(0, busy - paused / span * busy / Math.max(busy, (running + paused) / wall));
        return new Interference(
                windows == 0 && running == 0 ? 0 : processors,
                others / span,
                stolen / span,
                working,
                isOneHost ? running / wall : working);
    }

    /** By what share its threads' time was lengthened by waiting for a processor. */
    double displacement() {
        double share = working > 0 ? running / working - 1 : 0;
        return share > USUAL_DISPLACEMENT && others + stolen > QUIET_STOLEN_SHARE ? share : 0;
    }

    /** The most by which it may have been slowed, as a share of its time alone. */
    double mostSlowing() {
        if (processors == 0 || working == 0) return 0;
        double taken = others + stolen;
        double crowding = working + taken > NEARLY_FULL * processors ? taken / working : 0;
        return Math.max(DISPLACEMENT_MARGIN * displacement(), crowding) + SHARING_COST * taken / processors;
    }

    public boolean isQuiet() {
        return others <= QUIET_SHARE * processors && stolen <= QUIET_STOLEN_SHARE * processors;
    }

    /** Answers: was the machine quiet? */
    public String sentence() {
        if (processors == 0) return "This profile does not record what else the machine was doing.";
        return "%s: other programs used %s of its %s, and a hypervisor took %s%s."
                .formatted(
                        isQuiet() ? "The machine was quiet" : "The machine was busy",
                        percent(others),
                        Units.count(processors, "processor"),
                        percent(stolen),
                        isQuiet() ? "" : ", so the gains are those on a machine as busy as that");
    }

    String percent(double taken) {
        return Math.round(100 * taken / Math.max(1, processors)) + " %";
    }
}
