package causal.experiments.scheduling;

import causal.core.Location;
import causal.core.Stack;
import causal.core.Tally;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Adds the samples up by location, function and call site, and keeps a shortlist of the hottest that still run. */
final class CandidateTable {
    private static final int SHORTLIST = 48;
    /** A profile is flat when this many lines hold less than {@link #FLAT_SHARE} of the running time. */
    private static final int FEW_LINES = 24;

    private static final double FLAT_SHARE = 0.7;
    private static final double RECENT_NANOS = 1e8;
    /** A location has stopped running once it has missed this many of its usual gaps between samples. */
    private static final double MISSED_SAMPLES = 6;

    private static final double RESORT_NANOS = 5e8;

    private final Map<Location, Candidate> candidates = new HashMap<>();
    private final List<Candidate> lines = new ArrayList<>();
    private final List<Candidate> functions = new ArrayList<>();
    private final List<Candidate> justSeen = new ArrayList<>();
    private double sortedAtNanos = Double.NEGATIVE_INFINITY;
    private boolean flat;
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
            if (!line.ranked) enrol(line, samples.stack());
            if (line.lastSeenNanos < nowNanos) justSeen.add(line);
            add(line, samples, nowNanos);
            if (line.function != null) add(line.function, samples, nowNanos);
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

    private void enrol(Candidate line, Stack stack) {
        line.ranked = true;
        line.activity = stack.activity();
        lines.add(line);
        if (stack.function() == null || stack.function().equals(line.location)) return;
        line.function = candidate(stack.function());
        if (line.function.lines++ == 0) functions.add(line.function);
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

    /** The hottest lines that are running. In a flat profile, functions stand in for their lines until they pay. */
    List<Candidate> shortlist(double nowNanos, double periodNanos) {
        if (lines.size() <= SHORTLIST || nowNanos - sortedAtNanos >= Math.min(RESORT_NANOS, nowNanos / 2)) {
            sort();
            sortedAtNanos = nowNanos;
        }
        List<Candidate> shortlist = new ArrayList<>();
        for (Candidate line : lines) {
            if (shortlist.size() == SHORTLIST) break;
            if (isRunning(line, nowNanos, periodNanos) && !waitsForItsFunction(line)) shortlist.add(line);
        }
        if (!flat) return shortlist;
        int limit = shortlist.size() + SHORTLIST;
        for (Candidate function : functions) {
            if (shortlist.size() == limit) break;
            if (standsIn(function) && isRunning(function, nowNanos, periodNanos)) shortlist.add(function);
        }
        return shortlist;
    }

    private static boolean standsIn(Candidate function) {
        return function.lines > 1 && !function.ranked;
    }

    private boolean waitsForItsFunction(Candidate line) {
        Candidate function = line.function;
        if (!flat || function == null || !standsIn(function) || function.paysBy(2)) return false;
        boolean standsOut = line.nanos > function.nanos / 2 || line.nanos > wallNanos / 10;
        return !standsOut;
    }

    private void sort() {
        lines.sort(CandidateTable::hottestFirst);
        double running = 0;
        double inFew = 0;
        int counted = 0;
        for (Candidate line : lines) {
            if (line.activity != Stack.Activity.RUNNING) continue;
            running += line.nanos;
            if (counted++ < FEW_LINES) inFew += line.nanos;
        }
        flat = inFew < FLAT_SHARE * running;
        if (flat) functions.sort(CandidateTable::hottestFirst);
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
