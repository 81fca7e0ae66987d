package causal.experiments.running;

import causal.core.Experiment;
import causal.core.Tally;
import causal.core.Throughput;
import causal.experiments.region.Point;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Hides the automatic progress points from the scheduler, once the program has visited one of the user's own. */
final class OwnPoints {
    private final List<Point> points;
    private final Set<String> automatic = new HashSet<>();
    private int known;
    private boolean areVisited;

    /** The list grows as the program makes points. */
    OwnPoints(List<Point> points) {
        this.points = points;
    }

    boolean areVisited() {
        return areVisited;
    }

    Tally in(Tally tally) {
        for (; known < points.size(); known++) {
            if (points.get(known).isAutomatic()) automatic.add(points.get(known).name());
        }
        for (Throughput visits : tally.visits()) areVisited |= !automatic.contains(visits.point());
        if (!areVisited || automatic.isEmpty()) return tally;
        return new Tally(
                tally.startNanos(), tally.wallNanos(), tally.pauseNanos(), own(tally.visits()), tally.samples());
    }

    Experiment in(Experiment made) {
        if (!areVisited || automatic.isEmpty()) return made;
        return new Experiment(
                made.location(),
                made.speedupPercent(),
                made.stage(),
                made.pair(),
                made.startNanos(),
                made.wallNanos(),
                made.pauseNanos(),
                made.selectedSamples(),
                made.selectedNanos(),
                own(made.throughputs()),
                made.latencies(),
                made.health());
    }

    private List<Throughput> own(List<Throughput> all) {
        return all.stream().filter(each -> !automatic.contains(each.point())).toList();
    }
}
