package causal.experiments.scheduling;

import causal.core.Location;
import causal.core.Tally;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Adds the samples up by location and call site, and keeps a shortlist of the hottest that still run. */
final class CandidateTable {
    private static final int SHORTLIST = 48;
    private static final double RECENT_NANOS = 1e8;
    /** A location has stopped running once it has missed this many of its usual gaps between samples. */
    private static final double MISSED_SAMPLES = 6;

    private static final double RESORT_NANOS = 5e8;

    private final Map<Location, Candidate> candidates = new HashMap<>();
    private final List<Candidate> lines = new ArrayList<>();
    private final List<Candidate> justSeen = new ArrayList<>();
    private double sortedAtNanos = Double.NEGATIVE_INFINITY;
    private double wallNanos;

    Candidate candidate(Location location) {
        Candidate candidate = candidates.get(location);
        if (candidate == null) {
            candidate = new Candidate(location);
            candidates.put(location, candidate);
        }
        return candidate;
    }

    /** A tally of an earlier run has a time of minus infinity, and so makes nothing look as if it were running. */
    void add(Tally tally, double nowNanos) {
        wallNanos += tally.wallNanos();
        if (!tally.samples().isEmpty()) justSeen.clear();
        for (Tally.Samples samples : tally.samples()) {
            Location location = samples.stack().location();
            if (location == null) continue;
            Candidate line = candidate(location);
            if (!line.ranked) {
                lines.add(line);
                line.ranked = true;
                line.activity = samples.stack().activity();
            }
            if (line.lastSeenNanos < nowNanos) {
                justSeen.add(line);
                line.sightings++;
                line.sightedNanos += tally.wallNanos();
            }
            add(line, samples, nowNanos);
            String caller = samples.stack().caller();
            if (caller.isEmpty()) continue;
            Candidate site = line.callSites.get(caller);
            if (site == null) {
                site = candidate(location.calledFrom(caller));
                line.callSites.put(caller, site);
            }
            add(site, samples, nowNanos);
        }
    }

    private static void add(Candidate candidate, Tally.Samples samples, double nowNanos) {
        candidate.samples += samples.count();
        candidate.nanos += samples.nanos();
        candidate.lastSeenNanos = nowNanos;
    }

    /** Those in the last tally, hot or not. */
    List<Candidate> justSeen() {
        return justSeen;
    }

    /** Whether it has had a sample lately; a location that runs once a visit gets two periods' grace. */
    boolean isRunning(Candidate candidate, double nowNanos, double periodNanos) {
        double usualGap = wallNanos / Math.max(1, candidate.samples);
        double grace = Math.max(Math.max(RECENT_NANOS, 2 * periodNanos), MISSED_SAMPLES * usualGap);
        return nowNanos - candidate.lastSeenNanos <= grace;
    }

    /** The hottest lines that are running. */
    List<Candidate> shortlist(double nowNanos, double periodNanos) {
        if (lines.size() <= SHORTLIST || nowNanos - sortedAtNanos >= Math.min(RESORT_NANOS, nowNanos / 2)) {
            sort();
            sortedAtNanos = nowNanos;
        }
        List<Candidate> shortlist = new ArrayList<>();
        for (Candidate line : lines) {
            if (shortlist.size() == SHORTLIST) break;
            if (isRunning(line, nowNanos, periodNanos)) shortlist.add(line);
        }
        return shortlist;
    }

    private void sort() {
        lines.sort(CandidateTable::hottestFirst);
    }

    private static int hottestFirst(Candidate one, Candidate other) {
        return Double.compare(other.nanos, one.nanos);
    }

    /** Every location that samples count for, hottest first. */
    List<Candidate> lines() {
        sort();
        return lines;
    }
}
