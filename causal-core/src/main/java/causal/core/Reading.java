package causal.core;

/**
 * The state of the program and the machine at one moment, as rates since the reading before.
 *
 * @param atNanos from the start of the run
 * @param busyProcessors processors kept busy by the program, its pauses included
 * @param megahertz 0 when the machine does not tell
 * @param stolenShare of all processors' time, from 0 to 1
 */
public record Reading(
        long atNanos,
        double busyProcessors,
        long residentBytes,
        double switchesPerSecond,
        double megahertz,
        double stolenShare) {}
