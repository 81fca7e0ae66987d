package causal.experiments.measuring;

import causal.experiments.protocol.SharedMemory;
import causal.shim.Layout;

/**
 * Makes the requests on the program's sockets its progress points, once it has shown itself to be a server. A batch job
 * that answers a health check now and then is none. The user's own points end them.
 */
final class RequestPoints {
    private static final long FEWEST_ANSWERS = 20;
    private static final long FEWEST_PER_SECOND = 5;
    private static final long SPAN_NANOS = 1_000_000_000 * FEWEST_ANSWERS / FEWEST_PER_SECOND;

    private final SharedMemory shared;
    private long spanStartNanos = System.nanoTime();
    private long answersBefore;

    RequestPoints(SharedMemory shared) {
        this.shared = shared;
    }

    void review(long now, boolean hasOwnVisits) {
        long sources = shared.getLong(Layout.SHARED_AUTOMATIC_AT);
        long answers = shared.counter(Layout.COUNTERS_ANSWERS_AT);
        if (hasOwnVisits) {
            sources &= ~(Layout.AUTOMATIC_ANSWERS | Layout.AUTOMATIC_REQUESTS);
        } else if ((sources & Layout.AUTOMATIC_ANSWERS) != 0 && answers - answersBefore >= FEWEST_ANSWERS) {
            sources |= Layout.AUTOMATIC_REQUESTS;
        } else if (now - spanStartNanos > SPAN_NANOS) {
            spanStartNanos = now;
            answersBefore = answers;
        }
        shared.putLong(Layout.SHARED_AUTOMATIC_AT, sources);
    }
}
