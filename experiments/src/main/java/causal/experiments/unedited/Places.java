package causal.experiments.unedited;

import causal.core.Stack;
import causal.core.Tally;
import causal.core.Throughput;
import causal.experiments.cli.RunSettings;
import causal.experiments.code.Modules;
import causal.experiments.protocol.ModuleTable;
import causal.experiments.protocol.PlaceTable;
import causal.experiments.protocol.SharedMemory;
import causal.experiments.system.Libc;
import causal.shim.Layout;
import com.sun.jna.Platform;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** The progress points of one run that need no edit: finds them in the program's code, and says what goes wrong. */
public final class Places {
    private static final int ENOSPC = 28;
    private static final long BREAKPOINT_NANOS = 5000;
    /** With a signal at each end. */
    private static final long TIMED_BY_BREAKPOINTS_NANOS = 20_000;

    /** For a patch, and for a call that is added to a Java class. */
    private static final long INLINE_VISIT_NANOS = 20;

    private static final long TIMED_INLINE_NANOS = 300;
    private static final double TOLERABLE_COST = 0.05;
    /** Visits that come this often lose nothing by being counted at the next sample. */
    private static final double QUIET_ABOVE_PER_SECOND = 1000;

    private static final long REVIEW_NANOS = 250_000_000;
    private static final long OVERDUE_NANOS = 10_000_000_000L;

    private final List<Place> places = new CopyOnWriteArrayList<>();
    private final PlaceTable table;
    private final ModuleTable listed;
    private final Modules modules;
    private final Consumer<String> notes;
    private final Sites sites;
    private final Set<String> calledHot = new HashSet<>();
    private final Map<String, Long> visits = new HashMap<>();
    /** For each module from the first, how many of the places it has been searched for. */
    private final List<Integer> searchedFor = new ArrayList<>();

    private int fullySearched;
    private long wallNanos;
    private long runningNanos;

    /** Throws a UserError for options that name no place. */
    public Places(RunSettings settings, SharedMemory shared, Modules modules, Consumer<String> notes) {
        table = new PlaceTable(shared);
        listed = new ModuleTable(shared);
        this.modules = modules;
        this.notes = notes;
        sites = new Sites(table, places, notes);
        add(settings.progress(), settings.latency());
    }

    /** Any thread may add those of a command that is about to start. Throws a UserError for texts that name no place. */
    public synchronized void add(List<String> progress, List<String> latency) {
        List<Place> added = Place.of(progress, latency).stream()
                .filter(place -> !places.contains(place))
                .toList();
        if (added.isEmpty()) return;
        Place.requireRoomFor(places.size() + added.size());
        fullySearched = 0;
        table.searchedUpTo(0);
        for (Place place : added) {
            table.add(place.kind(), place.point(), place.text(), place.javaWord());
            // There a signal at a breakpoint would make it trap again for ever.
            if (Platform.isARM()) table.quieten(places.size());
            places.add(place);
        }
    }

    /** And the old ones for new places. */
    public synchronized void searchNewModules() {
        while (!places.isEmpty()) {
            int id = fullySearched + 1;
            ModuleTable.Entry entry = listed.get(id).orElse(null);
            if (entry == null) return;
            if (searchedFor.size() < id) searchedFor.add(0);
            List<Place> wanted = places.subList(searchedFor.set(id - 1, places.size()), places.size());
            // A call of a function that the shim wraps goes on to the real one, and is counted there.
            if (!entry.path().contains("/librocprof-sys-causal-"))
                modules.get(id).ifPresent(module -> sites.search(wanted, id, entry, module));
            table.searchedUpTo(++fullySearched);
        }
    }

    public synchronized void observe(Tally tally) {
        if (places.isEmpty()) return;
        for (Throughput each : tally.visits()) visits.merge(each.point(), each.visits(), Long::sum);
        for (Tally.Samples samples : tally.samples()) {
            if (samples.stack().activity() == Stack.Activity.RUNNING) runningNanos += samples.nanos();
        }
        wallNanos += tally.wallNanos();
        if (wallNanos >= REVIEW_NANOS) review();
        if (tally.startNanos() < OVERDUE_NANOS && tally.startNanos() + tally.wallNanos() >= OVERDUE_NANOS) conclude();
    }

    /** Says which places have not been found, and which cannot be counted. */
    public synchronized void conclude() {
        if (places.isEmpty()) return;
        noteFailures();
        for (int i = 0; i < places.size(); i++) {
            if (sites.isFound(places.get(i))
                    || table.isInRuntime(i)
                    || !table.runtimeProblem(i).isEmpty()) continue;
            notes.accept(places.get(i) + " matches no code that the program has loaded.\n  Check the spelling. A line"
                    + " needs code and -g, a function its symbol, a Java method its class (Class.method), and a Python"
                    + " function in a library its module (module.function).");
        }
    }

    private void review() {
        noteFailures();
        for (int i = 0; i < places.size(); i++) {
            Place place = places.get(i);
            long count = visits.getOrDefault(place.point(), 0L);
            double perSecond = count * 1e9 / wallNanos;
            if (!place.isTimed() && perSecond > QUIET_ABOVE_PER_SECOND) table.quieten(i);
            long eachNanos = whyUnpatched(i).isEmpty()
                    ? (place.isTimed() ? TIMED_INLINE_NANOS : INLINE_VISIT_NANOS)
                    : (place.isTimed() ? TIMED_BY_BREAKPOINTS_NANOS : BREAKPOINT_NANOS);
            if (count * eachNanos <= TOLERABLE_COST * Math.max(runningNanos, wallNanos)) continue;
            if (calledHot.add(place.flag() + place.point())) {
                notes.accept(("%s %s is passed %,.0f times a second, so often that counting it slows the program and"
                                + " distorts the result.\n  Name a place that is passed once for a larger piece of work.")
                        .formatted(place.flag(), place.point(), perSecond));
            }
        }
        visits.clear();
        wallNanos = 0;
        runningNanos = 0;
    }

    private Optional<String> whyUnpatched(int place) {
        int error = table.patchError(place);
        if (error == 0) return sites.obstacleTo(places.get(place));
        return Optional.of(
                switch (error) {
                    case Layout.CODE_DIFFERS -> "its code in memory differs from its file, as under a debugger";
                    case Layout.ALREADY_RUNS -> "its Go program was already running";
                    case Libc.ENOMEM -> "no memory is free near its code";
                    case Layout.FORBIDDEN_CALL_ERROR -> "the program's seccomp filter forbids mmap or mprotect";
                    default -> "the process may not change its code (" + Libc.describe(error) + ")";
                });
    }

    private void noteFailures() {
        if (table.error() != 0) noteMissingBreakpoints(table.error());
        for (int i = 0; i < places.size(); i++) {
            if (places.get(i).kind() == Layout.PLACE_CALL && table.patchError(i) == Layout.ALREADY_RUNS) {
                notes.accept(places.get(i) + " misses calls: it cannot be patched in a Go program that already runs."
                        + "\n  Start the program under the profiler, or use --progress.");
            }
            if (table.runtimeProblem(i).isEmpty()) continue;
            notes.accept(places.get(i) + " could not be added to its code: " + table.runtimeProblem(i)
                    + "\n  Name another place, or mark progress in the source.");
        }
    }

    private void noteMissingBreakpoints(int error) {
        String cause = error == ENOSPC
                ? "the processor has no hardware breakpoint free."
                        + "\n  Name fewer places or other ones, and run without a debugger."
                : error == Layout.FORBIDDEN_CALL_ERROR
                        ? "the program's seccomp filter forbids perf_event_open."
                                + "\n  Name another place, allow that call, or mark progress in the source."
                        : "hardware breakpoints are not available (" + Libc.describe(error) + ")."
                                + "\n  Name another place, allow perf_event_open (kernel.perf_event_paranoid of 2 or"
                                + " less; with very many threads, a higher ulimit -l), or mark progress in the source.";
        boolean isExplained = false;
        for (int i = 0; i < places.size(); i++) {
            String obstacle = whyUnpatched(i).orElse(null);
            if (obstacle == null) continue;
            notes.accept(places.get(i) + " misses visits: it cannot be patched, since " + obstacle + ", and " + cause);
            isExplained = true;
        }
        if (!isExplained) notes.accept("--latency misses calls whose return cannot be diverted safely: " + cause);
    }
}
