package causal.experiments.unedited;

import causal.experiments.code.Modules;
import causal.experiments.code.elf.MachineCode;
import causal.experiments.code.go.FunctionTable;
import causal.experiments.code.go.GoFunction;
import causal.experiments.protocol.GoTable;
import causal.experiments.protocol.GoTable.Description;
import causal.experiments.protocol.GoTable.Hook;
import causal.experiments.protocol.ModuleTable;
import causal.experiments.protocol.Patch;
import causal.experiments.protocol.SharedMemory;
import causal.experiments.unedited.patching.Claims;
import causal.experiments.unedited.patching.GoListing;
import causal.experiments.unedited.patching.GoOffsets;
import causal.experiments.unedited.patching.GoPatchPlanner;
import causal.experiments.unedited.patching.Unpatchable;
import causal.shim.Layout;
import com.sun.jna.Platform;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Consumer;

/** Tells the shim how to follow each executable in Go: where its functions are listed, and what to patch in its runtime. */
public final class GoRuntimes {
    /** The first two are written in assembly, so no compiler inlines them. */
    private static final Map<String, Integer> EVENTS = Map.of(
            "runtime.gogo", Layout.GO_RESUMES,
            "runtime.mcall", Layout.GO_LEAVES,
            "runtime.ready", Layout.GO_READIES,
            "runtime.newproc", Layout.GO_SIGNALS,
            "runtime.chansend", Layout.GO_SIGNALS,
            "runtime.closechan", Layout.GO_SIGNALS,
            "runtime.selectgo", Layout.GO_SIGNALS,
            "sync.(*WaitGroup).Add", Layout.GO_SIGNALS,
            "runtime.entersyscall", Layout.GO_SIGNALS,
            "runtime.netpollblock", Layout.GO_POLLS);

    private static final Map<String, Integer> ROLES = Map.ofEntries(
            Map.entry("runtime.findRunnable", Layout.GO_SEEKS_WORK),
            Map.entry("runtime.findrunnable", Layout.GO_SEEKS_WORK),
            Map.entry("runtime.sysmon", Layout.GO_SEEKS_WORK),
            Map.entry("runtime.chansend", Layout.GO_AWAITS_PEER),
            Map.entry("runtime.chanrecv", Layout.GO_AWAITS_PEER),
            Map.entry("runtime.selectgo", Layout.GO_AWAITS_PEER),
            Map.entry("sync.runtime_notifyListWait", Layout.GO_AWAITS_PEER),
            Map.entry("runtime.nanotime1", Layout.GO_CALLS_VDSO),
            Map.entry("runtime.vgetrandom1", Layout.GO_CALLS_VDSO),
            Map.entry("time.now", Layout.GO_CALLS_VDSO),
            Map.entry("runtime.systemstack_switch", Layout.GO_SWITCHES_STACK),
            Map.entry("runtime.main", Layout.GO_ENDS_GOROUTINE),
            Map.entry("runtime.goexit", Layout.GO_ENDS_GOROUTINE));

    private static final String SLEEP = "time.Sleep";
    private static final String SYSTEM_STACK = "runtime.systemstack";
    /** What all of our own Go package calls, under whatever import path. */
    private static final String MARK = ".rocprofsysCausalMarkV1";

    private final GoTable table;
    private final ModuleTable listed;
    private final Modules modules;
    private final Places places;
    private final Consumer<String> notes;
    private final BitSet explained = new BitSet();
    private int answered;

    public GoRuntimes(SharedMemory shared, Modules modules, Places places, Consumer<String> notes) {
        table = new GoTable(shared);
        listed = new ModuleTable(shared);
        this.modules = modules;
        this.places = places;
        this.notes = notes;
    }

    /** A process that asks waits for this before its program starts. */
    public void answer() {
        for (OptionalInt id = table.moduleIn(answered); id.isPresent(); id = table.moduleIn(++answered)) {
            // Most patches in Go's code can only be made while it waits.
            places.searchNewModules();
            Optional<Description> description = Platform.isARM()
                    ? Optional.empty()
                    : modules.get(id.getAsInt())
                            .flatMap(module -> module.withGo(GoRuntimes::describe))
                            .flatMap(found -> found);
            if (description.isPresent()) {
                table.describe(answered, description.get());
            } else {
                table.decline(answered);
                noteUnfollowed(
                        answered, "its runtime is not one of Go 1.18 or later for x86-64 that the profiler knows");
            }
        }
        for (int slot = 0; slot < answered; slot++) {
            if (table.isUnfollowed(slot)) noteUnfollowed(slot, "its code could not be patched");
        }
    }

    private void noteUnfollowed(int slot, String cause) {
        if (explained.get(slot)) return;
        explained.set(slot);
        String path = listed.get(table.moduleIn(slot).orElse(0))
                .map(ModuleTable.Entry::path)
                .orElse("a program in Go");
        notes.accept(path + ": its goroutines are not followed, since " + cause
                + ".\n  Gains are less sure, and the Go package marks nothing. Name a place with --progress.");
    }

    private static Optional<Description> describe(FunctionTable functions, MachineCode code) {
        var planner = new GoPatchPlanner(code, new Claims());
        var roles = new HashMap<Long, Integer>();
        var hooks = new ArrayList<Hook>();
        Optional<GoOffsets> offsets = Optional.empty();
        for (GoFunction function : wantedIn(functions)) {
            String name = function.name();
            if (ROLES.containsKey(name)) {
                roles.put(function.entry(), ROLES.get(name));
                continue;
            }
            GoListing listing = planner.listingOf(function);
            Optional<Patch> atStart = planner.forArguments(listing);
            if (name.equals(SYSTEM_STACK)) offsets = GoOffsets.readFrom(listing);
            else if (name.equals(SLEEP)) atStart.ifPresent(patch -> hooks.addAll(aroundSleep(planner, listing, patch)));
            else if (name.endsWith(MARK)) atStart.ifPresent(patch -> hooks.add(new Hook(Layout.GO_MARKS, patch)));
            else atStart.ifPresent(patch -> hooks.add(new Hook(EVENTS.getOrDefault(name, 0), patch.paced())));
        }
        hooks.sort(Comparator.comparingInt(Hook::event));
        if (hooks.size() < 2 || hooks.get(1).event() != Layout.GO_LEAVES) return Optional.empty();
        return offsets.map(found -> new Description(
                functions.address(), functions.text(), functions.flagsOffset(), found.g(), found.curg(), roles, hooks));
    }

    private static List<GoFunction> wantedIn(FunctionTable functions) {
        var names = new HashSet<>(List.of(SLEEP, SYSTEM_STACK, MARK));
        names.addAll(EVENTS.keySet());
        names.addAll(ROLES.keySet());
        return functions
                .endingIn(names)
                .filter(each -> names.contains(each.name()) || each.name().endsWith(MARK))
                .toList();
    }

    private static List<Hook> aroundSleep(GoPatchPlanner planner, GoListing sleep, Patch atStart) {
        var hooks = new ArrayList<>(List.of(new Hook(Layout.GO_SLEEPS, atStart)));
        try {
            for (long end : sleep.returns())
                hooks.add(new Hook(Layout.GO_HAS_SLEPT, planner.forReturn(sleep, end, "")));
            return hooks;
        } catch (Unpatchable e) {
            return List.of();
        }
    }
}
