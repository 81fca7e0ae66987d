package causal.experiments.system;

import java.util.concurrent.locks.LockSupport;

/** The driver's time, which a test can replace. On Linux the real one is the shim's monotonic clock. */
public interface Clock {
    Clock REAL = new Clock() {
        @Override
        public long nanos() {
            return System.nanoTime();
        }

        @Override
        public void nap(long nanos) {
            LockSupport.parkNanos(nanos);
        }
    };

    long nanos();

    /** It may return sooner, as it does when the program ends. */
    void nap(long nanos);
}
