package causal.experiments.attaching;

import causal.experiments.protocol.JavaTable;
import causal.experiments.protocol.ModuleTable;
import causal.experiments.protocol.SharedMemory;
import causal.experiments.system.Mapping;
import causal.shim.Layout;
import java.util.HashSet;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.IntSupplier;

/** Keeps a process and its descendants attached. A fork stays so; a process that runs another program is visited again. */
public final class Attachment implements AutoCloseable {
    private static final long ROUND_NANOS = 400_000_000;
    /** Looking for new processes takes at most this part of the time. */
    private static final int ROUNDS_PER_LOOK = 100;

    private static final long NAP_NANOS = 2_000_000;
    private static final long BUSY_NANOS = 500_000_000;
    /** By then a busy process has had a sample, and one that was ending has ended. */
    private static final long NOTICE_NANOS = 30_000_000;

    private static final long JVM_START_NANOS = 30_000_000_000L;

    private final Family family;
    private final SharedMemory shared;
    private final String ownForbiddenCalls;
    private final IntConsumer beforeAttaching;
    private final Lease lease;
    private final Parcel parcel = new Parcel();
    private final Queue<String> notes = new ConcurrentLinkedQueue<>();
    private final Thread follower = new Thread(this::keepFollowing, "follow processes");
    private int modulesFollowed;
    private volatile boolean isClosed;

    /** Throws a UserError if the process itself cannot be attached to. Its descendants get only a note. */
    public static Attachment to(
            int pid, SharedMemory shared, Map<String, String> environment, IntConsumer beforeAttaching) {
        ProcessHandle root =
                ProcessHandle.of(pid).orElseThrow(() -> Refusal.ended().asError(pid));
        if (Family.isProfiler(root))
            throw new Refusal("that is the profiler itself", "Name the process to profile.").asError(pid);
        var attachment = new Attachment(
                root, shared, environment.getOrDefault(Layout.FORBIDDEN_CALLS_VARIABLE, ""), beforeAttaching);
        try {
            attachment.start(root);
            return attachment;
        } catch (RuntimeException e) {
            attachment.close();
            throw e instanceof Refusal refusal ? refusal.asError(pid) : e;
        }
    }

    private Attachment(ProcessHandle root, SharedMemory shared, String ownForbiddenCalls, IntConsumer beforeAttaching) {
        this.shared = shared;
        this.ownForbiddenCalls = ownForbiddenCalls;
        this.beforeAttaching = beforeAttaching;
        family = new Family(root);
        lease = new Lease(shared);
    }

    private void start(ProcessHandle root) {
        attach(root);
        attachNewcomers();
        modulesFollowed = new ModuleTable(shared).count();
        awaitJvms();
        follower.setDaemon(true);
        follower.start();
    }

    /** Until its agent has started, a JVM's samples would count for no line. */
    private void awaitJvms() {
        var table = new JavaTable(shared);
        var jvms = family.members().stream()
                .filter(process -> maps(process, "/libjvm.so") && isAttached(process))
                .toList();
        long end = System.nanoTime() + JVM_START_NANOS;
        while (table.startedJvms()
                        < jvms.stream().filter(ProcessHandle::isAlive).count()
                && System.nanoTime() < end) LockSupport.parkNanos(NOTICE_NANOS);
    }

    public boolean hasProcesses() {
        return family.isAlive();
    }

    /** Hands over what the user has yet to be told. */
    public void tell(Consumer<String> listener) {
        for (String note; (note = notes.poll()) != null; ) listener.accept(note);
    }

    private void keepFollowing() {
        for (long lookNanos = 0; ; ) {
            LockSupport.parkNanos(Math.max(ROUND_NANOS, ROUNDS_PER_LOOK * lookNanos));
            if (isClosed) return;
            if (lease.hasLostProcesses()) family.treatAllAsNew();
            lookNanos = attachNewcomers();
            followNewLibraries();
        }
    }

    /** Returns how long it took to find them. */
    private long attachNewcomers() {
        long start = System.nanoTime();
        var newcomers = family.newcomers();
        long lookNanos = System.nanoTime() - start;
        for (ProcessHandle process : newcomers) {
            if (!isClosed && !isAttached(process)) attachOrNote(process);
        }
        return lookNanos;
    }

    /** The shim cannot wrap a new library's calls unless it holds the loader's lock, and a sample may not take that. */
    private void followNewLibraries() {
        var table = new ModuleTable(shared);
        var openers = new HashSet<Long>();
        for (int count = table.count(); modulesFollowed < count; )
            table.get(++modulesFollowed).ifPresent(entry -> openers.add((long) entry.pid()));
        for (ProcessHandle process : family.members()) {
            if (!isClosed && openers.contains(process.pid()) && isAttached(process)) attachOrNote(process);
        }
    }

    private static boolean maps(ProcessHandle process, String partOfPath) {
        return Mapping.in((int) process.pid()).stream()
                .anyMatch(mapping -> mapping.path().contains(partOfPath));
    }

    private boolean isAttached(ProcessHandle process) {
        return maps(process, shared.fileName());
    }

    private Visit visitTo(ProcessHandle process) {
        return new Visit((int) process.pid(), parcel, ownForbiddenCalls);
    }

    private void attachOrNote(ProcessHandle process) {
        String program = Family.programOf(process);
        try {
            attach(process);
        } catch (Refusal refusal) {
            LockSupport.parkNanos(NOTICE_NANOS);
            if (!refusal.hasEnded() && program.equals(Family.programOf(process)) && !isAttached(process))
                notes.add(refusal.about((int) process.pid()) + " It runs on unprofiled.\n  " + refusal.remedy);
        }
    }

    private void attach(ProcessHandle process) {
        beforeAttaching.accept((int) process.pid());
        int result = whenFree(() -> visitTo(process).attach(shared.descriptor()));
        if (result == Layout.ATTACH_TAKEN)
            throw new Refusal(
                    "it is already being profiled, or was started by the profiler", "End the other run first.");
        if (result != Layout.ATTACH_DONE)
            throw new Refusal(
                    "the profiler's library could not start in it",
                    "It needs 100 MB of free address space (ulimit -v).");
    }

    private static int whenFree(IntSupplier visit) {
        for (long end = System.nanoTime() + BUSY_NANOS; ; LockSupport.parkNanos(NAP_NANOS)) {
            int result = visit.getAsInt();
            if (result != Layout.ATTACH_BUSY || System.nanoTime() > end) return result;
        }
    }

    /** Detaches. Only the processes that are too idle to notice have to be stopped for it. */
    @Override
    public void close() {
        if (isClosed) return;
        isClosed = true;
        for (; follower.isAlive(); LockSupport.parkNanos(NAP_NANOS)) LockSupport.unpark(follower);
        lease.close();
        LockSupport.parkNanos(NOTICE_NANOS);
        family.review();
        for (ProcessHandle process : family.members()) {
            try {
                if (isAttached(process)) whenFree(visitTo(process)::detach);
            } catch (Refusal refusal) {
                // It detaches itself as soon as it runs.
            }
        }
        parcel.close();
    }
}
