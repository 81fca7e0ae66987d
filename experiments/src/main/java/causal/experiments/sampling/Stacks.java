package causal.experiments.sampling;

import causal.core.Location;
import causal.core.LocationInfo;
import causal.core.Stack;
import causal.experiments.code.CodeMap;
import causal.experiments.code.elf.CodeBlock;
import causal.experiments.code.elf.Demangler;
import causal.experiments.protocol.JobTable;
import causal.experiments.protocol.SampleRing.Sample;
import causal.shim.Layout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Turns samples' addresses into names. */
final class Stacks {
    private static final int CACHE_SLOTS = 1 << 13;
    private static final int MOST_STACKS = 20_000;

    private static final int TELLING_FLAGS = Layout.SAMPLE_DEVICE
            | Layout.SAMPLE_BESIDE_DEVICE
            | Layout.SAMPLE_WAITING
            | Layout.SAMPLE_SYSTEM_CALL
            | Layout.SAMPLE_PAGE_FAULT;

    private final ThreadNames threads = new ThreadNames();
    private final TaskNames tasks = new TaskNames();
    private final JobTable job;
    private final CodeMap code;
    private final Loops loops;
    private final Location.Kind mode;
    private final Consumer<LocationInfo> newLocations;
    private final Set<Location> described = new HashSet<>();
    private final Map<Stack, Stack> distinct = new HashMap<>();

    // Most samples repeat a recent one's addresses, and nearly all of their frames do.
    private final long[] stackKeys = new long[CACHE_SLOTS];
    private final @Nullable Stack[] stacks = new Stack[CACHE_SLOTS];
    private final long[] addresses = new long[CACHE_SLOTS];
    private final CodeBlock.@Nullable Range[] ranges = new CodeBlock.Range[CACHE_SLOTS];

    Stacks(JobTable job, CodeMap code, Loops loops, Location.Kind mode, Consumer<LocationInfo> newLocations) {
        this.job = job;
        this.code = code;
        this.loops = loops;
        this.mode = mode;
        this.newLocations = newLocations;
    }

    /** Equal stacks are nearly always the same object. */
    Stack of(Sample sample) {
        ThreadNames.Names thread = sample.task() == 0 ? threads.of(sample) : taskOf(sample);
        long key = mix(mix(mix(sample.flags() & TELLING_FLAGS) ^ thread.hashCode()) ^ sample.lock()) ^ sample.wokeAt();
        key = mix(key) ^ sample.kernel();
        for (long frame : sample.frames()) key = mix(key + 1) ^ frame;
        int slot = slotOf(key);
        Stack stack = stacks[slot];
        if (stack == null || stackKeys[slot] != key) {
            if (distinct.size() == MOST_STACKS) distinct.clear();
            stack = distinct.computeIfAbsent(resolve(sample, thread), fresh -> fresh);
            stackKeys[slot] = key;
            stacks[slot] = stack;
        }
        loops.notice(sample, stack, code);
        return stack;
    }

    private ThreadNames.Names taskOf(Sample sample) {
        ThreadNames.Names thread = threads.of(sample);
        long[] frames = sample.frames();
        List<String> outermost = frames.length == 0
                ? List.of()
                : rangeAt(frames[frames.length - 1]).frames();
        if (outermost.isEmpty()) return thread;
        return new ThreadNames.Names(
                tasks.labelOf(sample.pid(), sample.tid(), sample.task(), outermost.get(0)), thread.process());
    }

    private Stack resolve(Sample sample, ThreadNames.Names thread) {
        long[] frames = sample.frames();
        var names = new ArrayList<String>();
        List<CodeBlock.Range> innermostFirst =
                Arrays.stream(frames).mapToObj(this::rangeAt).toList();
        for (int i = frames.length - 1; i >= 0; i--) {
            CodeBlock.Range range = innermostFirst.get(i);
            names.addAll(range.frames());
            Location function = locationOf(range.function());
            if (function != null) loops.noticeInScope(function.name());
        }
        CodeMap.Attribution found = code.attribute(innermostFirst);
        Location location =
                locationOf(mode == Location.Kind.LINE && found.line() != null ? found.line() : found.function());
        Stack.Activity activity = sample.has(Layout.SAMPLE_DEVICE)
                ? Stack.Activity.DEVICE
                : sample.has(Layout.SAMPLE_WAITING) ? Stack.Activity.WAITING : Stack.Activity.RUNNING;
        return new Stack(
                names,
                location,
                locationOf(found.function()),
                nameOf(found.caller()),
                activity,
                setting(sample, thread, innermostFirst));
    }

    private Stack.Setting setting(Sample sample, ThreadNames.Names thread, List<CodeBlock.Range> innermostFirst) {
        long[] frames = sample.frames();
        int own = 0;
        while (own < frames.length && innermostFirst.get(own).function() == null) own++;
        String library = "";
        String callee = "";
        // The first function with a name, or else the first other module, on the way inward from the location.
        for (int i = own - 1; own < frames.length && i >= 0 && callee.isEmpty(); i--) {
            String module = code.moduleAt(frames[i]);
            boolean isElsewhere = !module.equals(code.moduleAt(frames[own]));
            if (isElsewhere) library = module;
            List<String> names = innermostFirst.get(i).frames();
            if (!names.isEmpty()) callee = names.get(0);
        }
        if (sample.has(Layout.SAMPLE_DEVICE) && sample.wokeAt() != 0) callee = kernelName(sample.kernel());
        Stack.Kernel kernel = sample.has(Layout.SAMPLE_PAGE_FAULT)
                ? Stack.Kernel.PAGE_FAULT
                : sample.has(Layout.SAMPLE_SYSTEM_CALL) ? Stack.Kernel.SYSTEM_CALL : Stack.Kernel.NONE;
        return new Stack.Setting(
                thread.label(),
                sample.lock() == 0 ? "" : placeOf(rangeAt(sample.lock())),
                nameOf(code.withId(sample.wokeAt())),
                library,
                callee,
                thread.process(),
                kernel,
                sample.has(Layout.SAMPLE_BESIDE_DEVICE));
    }

    private String kernelName(long kernel) {
        if (kernel == 0) return "";
        return job.kernelName(kernel)
                .map(Demangler::demangle)
                .or(() -> rangeAt(kernel).frames().stream().findFirst())
                .orElse("")
                .replace("__device_stub__", "");
    }

    /** Empty outside the scope: a library's own locks are part of its calls. */
    private String placeOf(CodeBlock.Range range) {
        return nameOf(range.line() != null ? range.line() : range.function());
    }

    private String nameOf(@Nullable LocationInfo info) {
        Location location = locationOf(info);
        return location == null ? "" : location.name();
    }

    private @Nullable Location locationOf(@Nullable LocationInfo info) {
        if (info == null) return null;
        if (described.add(info.location())) newLocations.accept(info);
        return info.location();
    }

    private CodeBlock.Range rangeAt(long address) {
        int slot = slotOf(address);
        CodeBlock.Range range = ranges[slot];
        if (range == null || addresses[slot] != address) {
            range = code.rangeAt(address);
            addresses[slot] = address;
            ranges[slot] = range;
        }
        return range;
    }

    private static int slotOf(long key) {
        return (int) mix(key) & (CACHE_SLOTS - 1);
    }

    private static long mix(long value) {
        long mixed = value * 0x9e3779b97f4a7c15L;
        return mixed ^ (mixed >>> 32);
    }
}
