package causal.core;

import java.util.List;

/**
 * What one latency point saw in one experiment.
 *
 * @param inFlightNanos the number of open requests, integrated over virtual time; by Little's law, its sum over the
 *     sum of arrivals is the mean latency
 * @param histogram virtual latencies of the requests whose begin and end could be paired
 */
public record Latency(String point, long arrivals, long departures, long inFlightNanos, List<Bucket> histogram) {
    /** So many requests took about so long. */
    public record Bucket(long nanos, long count) {}

    public Latency {
        if (arrivals < 0 || departures < 0 || inFlightNanos < 0) {
            throw new IllegalArgumentException("negative count for the latency point " + point);
        }
        histogram = List.copyOf(histogram);
    }
}
