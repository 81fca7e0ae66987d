package causal.experiments.system;

import java.util.Optional;

/** What proc_pid_stat(5) says about a process. Its processor time includes that of the children it has reaped. */
public record ProcessStatus(char state, boolean inForeground, long cpuNanos, int threads, long residentPages) {
    /** Linux shows times in hundredths of a second, whatever its own tick. */
    static final long TICK_NANOS = 10_000_000;

    private static final int LONGEST_BYTES = 1024;

    /** Empty once the process has ended. */
    public static Optional<ProcessStatus> of(long pid) {
        String text = ProcFiles.read("/proc/" + pid + "/stat", LONGEST_BYTES);
        if (text.isEmpty()) return Optional.empty();
        // The name before it may hold anything. Field 3 of the manual is at index 0.
        String[] fields = text.substring(text.lastIndexOf(')') + 2).split(" ", 23);
        long ticks = 0;
        for (int field = 11; field <= 14; field++) ticks += Long.parseLong(fields[field]);
        var status = new ProcessStatus(
                fields[0].charAt(0),
                fields[2].equals(fields[5]),
                ticks * TICK_NANOS,
                Integer.parseInt(fields[17]),
                Long.parseLong(fields[21]));
        // A process whose main thread has left shows as a zombie while its other threads run on.
        boolean ended = (status.state == 'Z' || status.state == 'X') && status.threads <= 1;
        return ended ? Optional.empty() : Optional.of(status);
    }

    public static boolean isStopped(long pid) {
        return of(pid).filter(status -> status.state == 'T' || status.state == 't')
                .isPresent();
    }
}
