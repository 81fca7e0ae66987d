package causal.experiments.unedited;

import causal.core.Stack;
import causal.core.Tally;
import causal.core.Throughput;
import causal.experiments.cli.RunSettings;
import causal.experiments.code.Modules;
import causal.experiments.code.elf.NativeModule;
import causal.experiments.protocol.ModuleTable;
import causal.experiments.protocol.PlaceTable;
import causal.experiments.protocol.SharedMemory;
import causal.experiments.system.Libc;
import causal.shim.Layout;
import com.sun.jna.Platform;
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
    /** What x86-64 has for each thread. */
    private static final int HARDWARE_BREAKPOINTS = 4;

    private static final int ENOSPC = 28;
    private static final long BREAKPOINT_NANOS = 5000;
    /** With a signal at each end. */
    private static final long TIMED_BY_BREAKPOINTS_NANOS = 20_000;

    private static final long JAVA_VISIT_NANOS = 20;
    private static final long TIMED_IN_JAVA_NANOS = 200;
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
    private final Set<Place> found = new HashSet<>();
    private final Set<String> calledHot = new HashSet<>();
    private final Map<String, Long> visits = new HashMap<>();
    private int searched;
    private int usedInLibraries;
    private int mostUsedInExecutable;
    private long wallNanos;
    private long runningNanos;

    /** Throws a UserError for options that name no place. */
    public Places(RunSettings settings, SharedMemory shared, Modules modules, Consumer<String> notes) {
        table = new PlaceTable(shared);
        listed = new ModuleTable(shared);
        this.modules = modules;
        this.notes = notes;
        add(settings.progress(), settings.latency());
    }

    /** Any thread may add those of a command that is about to start. Throws a UserError for texts that name no place. */
    public synchronized void add(List<String> progress, List<String> latency) {
        for (Place place : Place.of(progress, latency)) {
            if (places.contains(place)) continue;
            table.add(place.kind(), place.point(), place.text(), place.javaWord());
            // There a signal at a breakpoint would make it trap again for ever.
            if (Platform.isARM()) table.quieten(places.size());
            places.add(place);
        }
    }

    public void searchNewModules() {
        while (!places.isEmpty()) {
            Optional<ModuleTable.Entry> entry = listed.get(searched + 1);
            if (entry.isEmpty()) return;
            int id = ++searched;
            // A call of a function that the shim wraps goes on to the real one, and is counted there.
            if (!entry.get().path().contains("/librocprof-sys-causal-"))
                modules.get(id).ifPresent(module -> search(id, entry.get(), module));
            table.searchedUpTo(id);
        }
    }

    public void observe(Tally tally) {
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
    public void conclude() {
        noteFailures();
        for (int i = 0; i < places.size(); i++) {
            if (found.contains(places.get(i))
                    || table.isInJava(i)
                    || !table.javaProblem(i).isEmpty()) continue;
            notes.accept(places.get(i) + " matches no code that the program has loaded.\n  Check the spelling. A line"
                    + " needs code and -g, a function its symbol, and a Java method its class: Class.method.");
        }
    }

    private void search(int id, ModuleTable.Entry entry, NativeModule module) {
        // One process has one executable, but may have all the libraries.
        int usedBefore = usedInLibraries + (entry.executable() ? 0 : mostUsedInExecutable);
        int used = 0;
        for (int i = 0; i < places.size(); i++) {
            Place place = places.get(i);
            List<Long> addresses = addressesOf(place, module);
            if (addresses.isEmpty()) continue;
            int needed = addresses.size() + (place.kind() == Layout.PLACE_CALL ? 1 : 0);
            int left = Math.min(HARDWARE_BREAKPOINTS - usedBefore - used, table.roomForBreakpoints());
            if (needed > left) {
                notes.accept(("%s is not counted in %s: it needs %d of the processor's %d breakpoints, and %d are left."
                                + "\n  Name fewer places, or a function that is not inlined or overloaded.")
                        .formatted(place, entry.path(), needed, HARDWARE_BREAKPOINTS, left));
                continue;
            }
            used += needed;
            for (long address : addresses) table.addBreakpoint(i, id, address);
        }
        if (entry.executable()) mostUsedInExecutable = Math.max(mostUsedInExecutable, used);
        else usedInLibraries += used;
    }

    private List<Long> addressesOf(Place place, NativeModule module) {
        List<Long> all = module.entriesOf(place.text());
        if (all.isEmpty()) return all;
        found.add(place);
        if (place.isTimed() && Platform.isARM()) {
            notes.accept(place + " cannot be timed: on this processor, breakpoints can only count."
                    + "\n  Use --progress, or ROCPROFSYS_CAUSAL_BEGIN and ROCPROFSYS_CAUSAL_END in the source.");
            return List.of();
        }
        if (place.kind() != Layout.PLACE_CALL) return all;
        List<Long> called = all.stream()
                .filter(address -> module.blockAt(address).start() == address)
                .toList();
        if (called.size() < all.size()) {
            notes.accept(place + " is inlined, and those copies have no return to time."
                    + "\n  Name a function that is not inlined, or two lines: --latency FILE:LINE,FILE:LINE.");
        }
        return called;
    }

    private void review() {
        noteFailures();
        for (int i = 0; i < places.size(); i++) {
            Place place = places.get(i);
            long count = visits.getOrDefault(place.point(), 0L);
            double perSecond = count * 1e9 / wallNanos;
            if (!place.isTimed() && perSecond > QUIET_ABOVE_PER_SECOND) table.quieten(i);
            long eachNanos = table.isInJava(i)
                    ? (place.isTimed() ? TIMED_IN_JAVA_NANOS : JAVA_VISIT_NANOS)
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

    private void noteFailures() {
        int error = table.error();
        if (error == ENOSPC) {
            notes.accept("some visits were not counted: the processor has no hardware breakpoint free."
                    + "\n  Name fewer places, and run without a debugger.");
        } else if (error == Layout.FORBIDDEN_CALL_ERROR) {
            notes.accept("visits to native code go uncounted: the program's seccomp filter forbids perf_event_open."
                    + "\n  Allow that call, mark progress in the source, or pass --end-to-end.");
        } else if (error != 0) {
            notes.accept("visits to native code go uncounted: hardware breakpoints are not available ("
                    + Libc.describe(error) + "), and there is no other safe way."
                    + "\n  Allow perf_event_open (kernel.perf_event_paranoid of 2 or less; with very many threads, a"
                    + " higher ulimit -l), mark progress in the source, or pass --end-to-end.");
        }
        for (int i = 0; i < places.size(); i++) {
            if (table.javaProblem(i).isEmpty()) continue;
            notes.accept(places.get(i) + " could not be added to its class: " + table.javaProblem(i)
                    + "\n  Name another place, or call causal.progress.Progress there.");
        }
    }
}
