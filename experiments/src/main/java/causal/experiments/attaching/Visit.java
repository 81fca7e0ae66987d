package causal.experiments.attaching;

import causal.core.NativeText;
import causal.experiments.system.Libc;
import causal.experiments.system.Mapping;
import causal.shim.Layout;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.ToIntBiFunction;
import java.util.regex.Pattern;

/** One stop of one process, for one call of the shim. Each gives an attach_result, or throws a Refusal. */
record Visit(int pid, Parcel parcel, String ownForbiddenCalls) {
    private static final int RTLD_NOW = 2;
    private static final int RTLD_DLOPEN = 0x80000000;

    int attach(int memory) {
        return perform((thread, forbidden) -> {
            try (var handover = new Handover(pid, thread)) {
                var ours = new ArrayList<>(List.of(memory, parcel.shim()));
                ours.addAll(parcel.forRuntimeIn(thread.space));
                List<Integer> theirs = handover.give(ours);
                long entry = inShim(thread.space, "attach").orElseGet(() -> load(thread, theirs.get(1)));
                return (int) thread.call(
                        entry, thread.put(0, orders(theirs.get(0), theirs.subList(2, theirs.size()), forbidden)));
            }
        });
    }

    int detach() {
        return perform((thread, forbidden) -> {
            OptionalLong entry = inShim(thread.space, "detach");
            return entry.isPresent() ? (int) thread.call(entry.getAsLong()) : Layout.ATTACH_DONE;
        });
    }

    /** On a thread of its own, whose end frees a tracee that has not come to a stop. */
    private int perform(ToIntBiFunction<BorrowedThread, BitSet> task) {
        try {
            return CompletableFuture.supplyAsync(() -> borrowFor(task), job -> new Thread(job, "visit " + pid).start())
                    .join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof RuntimeException cause) throw cause;
            throw e;
        }
    }

    private int borrowFor(ToIntBiFunction<BorrowedThread, BitSet> task) {
        Obstacles.refuseKnown(pid);
        try (var memory = new ProcessMemory(pid)) {
            AddressSpace before = AddressSpace.of(pid, memory);
            if (before.has("/librocprof-sys-causal-shim.so") && !before.has(Parcel.NAME)) return Layout.ATTACH_TAKEN;
            if (before.inGlibc("gnu_get_libc_version").isEmpty()) throw Refusal.ofAnotherKind();
            SafePoints.Found found = new SafePoints(pid, memory).find();
            try (Tracee tracee = found.tracee()) {
                BitSet forbidden = Sandbox.forbiddenCalls(pid, tracee, ownForbiddenCalls);
                try (var thread = new BorrowedThread(tracee, found.space())) {
                    return task.applyAsInt(thread, forbidden);
                }
            }
        } catch (IOException e) {
            throw Obstacles.toTracing(pid);
        } catch (UncheckedIOException e) {
            throw new Refusal(
                    "its memory could not be read or changed ("
                            + Objects.requireNonNullElse(e.getCause(), e).getMessage() + ")",
                    "It may have just ended or run another program. Try again.");
        }
    }

    private OptionalLong inShim(AddressSpace space, String entry) {
        return space.modules(Pattern.compile(parcel.shimPath(), Pattern.LITERAL))
                .flatMapToLong(shim -> shim.find("rocprofsys_causal_" + entry).stream())
                .findFirst();
    }

    private long load(BorrowedThread thread, int descriptor) {
        // The loader would take a path that it has met before for the library of another build.
        long earlier = thread.space.mappings().stream()
                .filter(Mapping::isCode)
                .filter(each -> each.path().startsWith(Parcel.NAME))
                .count();
        long path =
                thread.put(0, NativeText.bytes(Layout.HANDED_OVER + "./".repeat((int) earlier) + descriptor + "\0"));
        // Before glibc 2.34, only a program that links libdl has dlopen.
        OptionalLong open = thread.space.inGlibc("dlopen");
        long handle = open.isPresent()
                ? thread.call(open.getAsLong(), path, RTLD_NOW)
                : thread.call(
                        thread.space.inGlibc("__libc_dlopen_mode").orElseThrow(Refusal::ofAnotherKind),
                        path,
                        RTLD_NOW | RTLD_DLOPEN);
        OptionalLong entry =
                handle == 0 ? OptionalLong.empty() : inShim(AddressSpace.of(pid, thread.space.memory()), "attach");
        return entry.orElseThrow(() -> new Refusal(
                "its loader refused the profiler's library (" + whyNotLoaded(thread) + ")",
                "It needs glibc 2.28 or later, a mounted /proc, and leave to run code from memory (vm.memfd_noexec)."));
    }

    private static String whyNotLoaded(BorrowedThread thread) {
        int errno = thread.errno();
        OptionalLong ask = thread.space.inGlibc("dlerror");
        long text = ask.isPresent() ? thread.call(ask.getAsLong()) : 0;
        if (text == 0) return Libc.describe(errno);
        var message = new StringBuilder();
        for (char next; (next = (char) thread.space.memory().read(text++, 1).get()) >= ' ' && next < 127; )
            message.append(next);
        return message.toString();
    }

    private byte[] orders(int memory, List<Integer> runtimeFiles, BitSet forbidden) {
        ByteBuffer orders = ProcessMemory.buffer(Layout.ATTACH_ORDERS_BYTES)
                .putInt(Layout.ATTACH_ORDERS_PID_AT, pid)
                .putInt(Layout.ATTACH_ORDERS_MEMORY_AT, memory)
                .putInt(Layout.ATTACH_ORDERS_RUNTIME_FILE_COUNT_AT, runtimeFiles.size())
                .put(
                        Layout.ATTACH_ORDERS_FORBIDDEN_CALLS_AT,
                        forbidden.get(0, Layout.SYSTEM_CALLS).toByteArray())
                .position(Layout.ATTACH_ORDERS_RUNTIME_FILES_AT);
        runtimeFiles.forEach(orders::putInt);
        return ProcessMemory.bytesOf(orders);
    }
}
