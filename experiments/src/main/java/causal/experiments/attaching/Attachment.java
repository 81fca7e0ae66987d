package causal.experiments.attaching;

import causal.experiments.protocol.JavaTable;
import causal.experiments.protocol.ModuleTable;
import causal.experiments.protocol.SharedMemory;
import causal.experiments.system.Mapping;
import causal.experiments.system.ProcFiles;
import causal.experiments.system.ProcessStatus;
import causal.shim.Layout;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.stream.Stream;

/**
 * Keeps a process and its descendants attached. They hold a lease that is renewed for as long as this is open, so they
 * detach by themselves if the driver dies. A fork stays attached; a process that runs another program is visited again.
 */
public final class Attachment implements AutoCloseable {
    private static final long LEASE_NANOS = 1_500_000_000;
    private static final long RENEWAL_NANOS = 250_000_000;
    private static final long ROUND_NANOS = 500_000_000;
    /** Looking for new processes takes at most this part of the time. */
    private static final int ROUNDS_PER_LOOK = 100;

    private static final long NAP_NANOS = 2_000_000;
    private static final long BUSY_NANOS = 500_000_000;
    /** A busy process has had a sample by then. */
    private static final long NOTICE_NANOS = 30_000_000;

    private static final long JVM_START_NANOS = 30_000_000_000L;
    private static final int LEASE_AT = Layout.SHARED_ATTACHMENT_AT + Layout.ATTACHMENT_LEASE_NS_AT;

    private final int root;
    private final SharedMemory shared;
    private final String ownForbiddenCalls;
    private final Consumer<Integer> onAttaching;
    private final Parcel parcel = new Parcel();
    private final Queue<String> notes = new ConcurrentLinkedQueue<>();
    /** For each process that has been dealt with, its auxiliary vector, which each new program changes. */
    private final Map<Integer, String> programs = new HashMap<>();

    private final Set<Integer> members = ConcurrentHashMap.newKeySet();
    private final Thread renewer = new Thread(this::keepRenewing, "renew lease");
    private final Thread follower = new Thread(this::keepFollowing, "follow processes");
    private long departures;
    private int modulesFollowed;
    private volatile boolean isClosed;

    /** Throws a UserError if the process itself cannot be attached to. Its descendants get only a note. */
    public static Attachment to(int pid, SharedMemory shared, Map<String, String> environment, Consumer<Integer> onAttaching) {
        var attachment = new Attachment(pid, shared, environment.getOrDefault(Layout.FORBIDDEN_CALLS_VARIABLE, ""), onAttaching);
        try {
            attachment.start();
            return attachment;
        } catch (RuntimeException e) {
            attachment.close();
            throw e instanceof Refusal refusal ? refusal.asError(pid) : e;
        }
    }

    private Attachment(int root, SharedMemory shared, String ownForbiddenCalls, Consumer<Integer> onAttaching) {
        this.root = root;
        this.shared = shared;
        this.ownForbiddenCalls = ownForbiddenCalls;
        this.onAttaching = onAttaching;
        renewer.setDaemon(true);
        follower.setDaemon(true);
    }

    private void start() {
        if (isProfiler(root)) throw new Refusal("that is the profiler itself", "Name the process to profile.");
        renew();
        renewer.start();
        programs.put(root, programOf(root));
        attach(root);
        family().forEach(this::look);
        modulesFollowed = new ModuleTable(shared).count();
        follower.start();
        awaitJvms();
    }

    /** Until its agent has started, a JVM's samples would count for no line. */
    private void awaitJvms() {
        var table = new JavaTable(shared);
        long end = System.nanoTime() + JVM_START_NANOS;
        List<Integer> jvms = members.stream().filter(pid -> maps(pid, "/libjvm.so")).toList();
        while (table.startedJvms() < jvms.stream().filter(pid -> ProcessStatus.of(pid).isPresent()).count() && System.nanoTime() < end)
            LockSupport.parkNanos(5 * NAP_NANOS);
    }

    public boolean hasProcesses() {
        return members.stream().anyMatch(pid -> ProcessStatus.of(pid).isPresent());
    }

    /** Hands over what the user has yet to be told. */
    public void tell(Consumer<String> listener) {
        for (String note; (note = notes.poll()) != null; ) listener.accept(note);
    }

    private void renew() {
        shared.putLong(LEASE_AT, System.nanoTime() + LEASE_NANOS);
    }

    private void keepRenewing() {
        for (; !isClosed; LockSupport.parkNanos(RENEWAL_NANOS)) renew();
    }

    private void keepFollowing() {
        for (long restNanos = ROUND_NANOS; ; ) {
            LockSupport.parkNanos(restNanos);
            if (isClosed) return;
            long start = System.nanoTime();
            List<Integer> family = family();
            restNanos = Math.max(ROUND_NANOS, ROUNDS_PER_LOOK * (System.nanoTime() - start));
            // A driver that has been held up for longer than the lease has lost some processes.
            long departed = shared.getLong(Layout.SHARED_ATTACHMENT_AT + Layout.ATTACHMENT_DEPARTURES_AT);
            if (departed != departures) programs.keySet().removeAll(members);
            departures = departed;
            programs.keySet().retainAll(Set.copyOf(family));
            members.retainAll(Set.copyOf(family));
            family.forEach(this::look);
            followNewLibraries();
        }
    }

    /** A daemon's parent may end, so the members count as roots too. */
    private List<Integer> family() {
        var parents = new HashMap<Integer, Integer>();
        ProcessHandle.allProcesses().forEach(process -> parents.put((int) process.pid(), process.parent().map(parent -> (int) parent.pid()).orElse(0)));
        Set<Integer> family = new HashSet<>(members);
        for (int known = 0; known < family.size(); ) {
            known = family.size();
            parents.forEach((pid, parent) -> {
                if (family.contains(parent) && !isProfiler(pid)) family.add(pid);
            });
        }
        return family.stream().filter(parents::containsKey).sorted().toList();
    }

    private static boolean isProfiler(int pid) {
        ProcessHandle driver = ProcessHandle.current();
        return Stream.concat(Stream.of(driver), driver.parent().stream()).anyMatch(own -> own.pid() == pid);
    }

    private static String programOf(int pid) {
        return ProcFiles.read("/proc/" + pid + "/auxv");
    }

    private static boolean maps(int pid, String partOfPath) {
        return Mapping.in(pid).stream().anyMatch(mapping -> mapping.path().contains(partOfPath));
    }

    private boolean isAttached(int pid) {
        return maps(pid, shared.fileName());
    }

    private void look(int pid) {
        String program = programOf(pid);
        if (isClosed || program.equals(programs.put(pid, program))) return;
        if (isAttached(pid)) members.add(pid);
        else attachOrNote(pid);
    }

    private void attachOrNote(int pid) {
        String program = programOf(pid);
        try {
            attach(pid);
        } catch (Refusal refusal) {
            // What happened to a process that was just starting or ending says nothing about it.
            LockSupport.parkNanos(NOTICE_NANOS);
            boolean isSame = ProcessStatus.of(pid).isPresent() && program.equals(programOf(pid));
            boolean wasLoading = refusal.isOfAnotherKind() && maps(pid, "/libc.so.6");
            if (wasLoading) programs.remove(pid);
            else if (isSame) notes.add(refusal.about(pid) + " It runs on unprofiled.\n  " + refusal.remedy);
        }
    }

    /** The shim cannot wrap a new library's calls unless it holds the loader's lock, and a sample may not take that. */
    private void followNewLibraries() {
        var table = new ModuleTable(shared);
        var openers = new HashSet<Integer>();
        for (int count = table.count(); modulesFollowed < count; )
            table.get(++modulesFollowed).ifPresent(entry -> openers.add(entry.pid()));
        for (int pid : openers) {
            if (!isClosed && members.contains(pid) && isAttached(pid)) attachOrNote(pid);
        }
    }

    private void attach(int pid) {
        onAttaching.accept(pid);
        int result = whenFree(() -> new Visit(pid, parcel, ownForbiddenCalls).attach(shared.descriptor()));
        if (result == Layout.ATTACH_TAKEN) throw new Refusal("it is already being profiled, or was started by the profiler", "End the other run first.");
        if (result != Layout.ATTACH_DONE) throw new Refusal("the profiler's library could not start in it", "It needs 100 MB of free address space (ulimit -v).");
        members.add(pid);
    }

    private static int whenFree(IntSupplier visit) {
        for (long end = System.nanoTime() + BUSY_NANOS; ; LockSupport.parkNanos(NAP_NANOS)) {
            int result = visit.getAsInt();
            if (result != Layout.ATTACH_BUSY || System.nanoTime() > end) return result;
        }
    }

    /** Detaches. */
    @Override
    public void close() {
        if (isClosed) return;
        isClosed = true;
        for (Thread thread : List.of(renewer, follower)) {
            for (; thread.isAlive(); LockSupport.parkNanos(NAP_NANOS / 10)) LockSupport.unpark(thread);
        }
        shared.putLong(LEASE_AT, 0);
        if (!members.isEmpty()) LockSupport.parkNanos(NOTICE_NANOS);
        for (int pid : family()) {
            try {
                if (isAttached(pid)) whenFree(new Visit(pid, parcel, ownForbiddenCalls)::detach);
            } catch (Refusal refusal) {
                // It detaches itself as soon as it runs.
            }
        }
        parcel.close();
    }
}
