package causal.experiments.attaching;

import causal.experiments.protocol.SharedMemory;
import causal.shim.Layout;
import java.util.concurrent.locks.LockSupport;

/** The time until which processes stay attached. It is renewed while this is open, so the driver's death detaches too. */
final class Lease implements AutoCloseable {
    private static final long LENGTH_NANOS = 1_500_000_000;
    private static final long RENEWAL_NANOS = 250_000_000;

    private final SharedMemory shared;
    private long departuresSeen;
    private boolean isClosed;

    Lease(SharedMemory shared) {
        this.shared = shared;
        renew();
        var renewer = new Thread(
                () -> {
                    while (renew()) LockSupport.parkNanos(RENEWAL_NANOS);
                },
                "renew lease");
        renewer.setDaemon(true);
        renewer.start();
    }

    private synchronized boolean renew() {
        if (!isClosed) endAt(System.nanoTime() + LENGTH_NANOS);
        return !isClosed;
    }

    private void endAt(long nanos) {
        shared.putLong(Layout.SHARED_ATTACHMENT_AT + Layout.ATTACHMENT_LEASE_NS_AT, nanos);
    }

    /** Whether a process has left since the last call, as one does if the driver is held up for too long. */
    boolean hasLostProcesses() {
        long before = departuresSeen;
        departuresSeen = shared.getLong(Layout.SHARED_ATTACHMENT_AT + Layout.ATTACHMENT_DEPARTURES_AT);
        return departuresSeen != before;
    }

    @Override
    public synchronized void close() {
        isClosed = true;
        endAt(0);
    }
}
