package causal.experiments.attaching;

import causal.experiments.system.Mapping;
import causal.experiments.system.ProcFiles;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;

/** Finds a thread that may open a library: one that is inside neither the allocator nor the loader, and has stack to spare. */
final class SafePoints {
    private static final long READ = 0;
    private static final long SIGSUSPEND = 130;
    private static final long FUTEX = 202;
    /** poll, select, pause, the sleeps, accept, recv, wait, semop, msgrcv, sigtimedwait, epoll, io_uring and the like. */
    private static final Set<Long> WAITS = Set.of(
            7L, 23L, 34L, 35L, 43L, 45L, 47L, 61L, 65L, 70L, 128L, 208L, 219L, 220L, 230L, 232L, 247L, 270L, 271L, 281L,
            288L, 299L, 426L, 441L);

    private static final int FUTEX_OPERATION = 0x7f;
    private static final int FUTEX_WAIT = 0;
    private static final int FUTEX_WAIT_BITSET = 9;
    /** What libc waits on while another thread has one of its locks. The waiter may hold others. */
    private static final int CONTENDED_LOCK = 2;

    private static final long STACK_BYTES = 48 << 10;
    private static final long PATIENCE_NANOS = 5_000_000_000L;
    private static final long PAUSE_NANOS = 1_000_000;

    /** A thread that has been stopped at a safe point. */
    record Found(Tracee tracee, AddressSpace space) {}

    private final int pid;
    private final ProcessMemory memory;

    SafePoints(int pid, ProcessMemory memory) {
        this.pid = pid;
        this.memory = memory;
    }

    Found find() {
        for (long start = System.nanoTime();
                System.nanoTime() - start < PATIENCE_NANOS;
                LockSupport.parkNanos(PAUSE_NANOS)) {
            List<Integer> threads = ProcFiles.threads(pid);
            if (threads.isEmpty()) throw Refusal.ended();
            // A thread that waits is not missed. One that is blocked in a write is left alone: it would write only a
            // part.
            for (boolean takesRunning : new boolean[] {false, true}) {
                for (int tid : threads) {
                    String[] call = ProcFiles.read("/proc/" + pid + "/task/" + tid + "/syscall")
                            .strip()
                            .split(" ", -1);
                    boolean isWaiting = call.length > 3
                            && isWait(Long.parseLong(call[0]), hex(call[2]), hex(call[3]), threads.size());
                    if (takesRunning ? call.length > 1 : !isWaiting) continue;
                    Optional<Found> found = tryThread(tid, threads.size());
                    if (found.isPresent()) return found.get();
                }
            }
        }
        throw new Refusal(
                "in 5 s, none of its threads came to a point where it could safely load the profiler",
                "Try again, or start the program under the profiler.");
    }

    private static long hex(String text) {
        return Long.parseUnsignedLong(text.substring(2), 16);
    }

    private Optional<Found> tryThread(int tid, int threads) {
        // Read first, to keep the stop short. Whatever has changed since only makes the point look unsafe.
        AddressSpace space = AddressSpace.of(pid, memory);
        Optional<Tracee> stopped = Tracee.stop(pid, tid);
        if (stopped.isEmpty()) return Optional.empty();
        Tracee tracee = stopped.get();
        Registers registers = tracee.registers().withoutInterruption();
        tracee.setRegisters(registers);
        if (hasOwnStack(registers, space) && isOutsideLocks(registers, space, threads))
            return Optional.of(new Found(tracee, space));
        tracee.close();
        return Optional.empty();
    }

    /** A collector stops the other threads with signals, wherever they are, and parks them in sigsuspend. */
    private static boolean isWait(long call, long second, long third, int threads) {
        if (call != FUTEX) return WAITS.contains(call) || call == READ || (call == SIGSUSPEND && threads == 1);
        long operation = second & FUTEX_OPERATION;
        return operation == FUTEX_WAIT_BITSET || (operation == FUTEX_WAIT && (int) third != CONTENDED_LOCK);
    }

    private static boolean isOutsideLocks(Registers registers, AddressSpace space, int threads) {
        Mapping code = space.at(registers.get(Registers.RIP)).orElse(null);
        if (code == null || AddressSpace.isLoader(code)) return false;
        long call = registers.get(Registers.CALL);
        // The allocator reads a few of the kernel's files, but never waits for them.
        if (isWait(call, registers.get(Registers.RSI), registers.get(Registers.RDX), threads)
                && (call != READ || registers.isInWait())) return true;
        if (code.path().isEmpty()) return true;
        return !AddressSpace.GLIBC.matcher(code.path()).matches()
                && code.path().startsWith("/")
                && !code.path().contains(Parcel.NAME)
                && space.moduleOf(code)
                        .filter(module -> module.find("malloc").isEmpty())
                        .isPresent();
    }

    /** Not a coroutine's or a signal's, whose size is unknown. libc keeps a thread's own data at the top of its stack. */
    private static boolean hasOwnStack(Registers registers, AddressSpace space) {
        long sp = registers.get(Registers.RSP);
        return space.at(sp)
                .filter(stack -> stack.path().equals("[stack]")
                        || (stack.holds(registers.get(Registers.THREAD_POINTER)) && sp - stack.start() > STACK_BYTES))
                .isPresent();
    }
}
