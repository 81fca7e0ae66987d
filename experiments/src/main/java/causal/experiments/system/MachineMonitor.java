package causal.experiments.system;

import causal.core.Reading;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Follows the load of the program and of the rest of the machine. */
public final class MachineMonitor {
    private static final Pattern SWITCHES = Pattern.compile("\nctxt (\\d+)");
    private static final Pattern MEGAHERTZ = Pattern.compile("cpu MHz\\s*: ([\\d.]+)");
    private static final Pattern PAGE_KIB = Pattern.compile("KernelPageSize: *(\\d+)");
    private static final int FIRST_ENTRY_BYTES = 1024;

    private record Totals(
            long atNanos, long busyNanos, long stolenNanos, long allNanos, long switches, long ownNanos) {}

    private final long pageBytes = 1024 * (long) first(PAGE_KIB, ProcFiles.read("/proc/self/smaps", FIRST_ENTRY_BYTES));
    private Totals last = totals(0);
    private long lastProgramNanos;
    private double stolenProcessors;
    private double otherProcessors;

    /** Empty if no time has passed since the last one. */
    public Optional<Reading> read(long atNanos, List<ProcessStatus> program) {
        Totals now = totals(atNanos);
        double span = (double) (now.atNanos - last.atNanos);
        if (span <= 0 || now.allNanos <= last.allNanos) return Optional.empty();
        long programNanos = 0;
        long pages = 0;
        for (ProcessStatus process : program) {
            programNanos += process.cpuNanos();
            pages += process.residentPages();
        }
        long used = Math.max(0, programNanos - lastProgramNanos);
        long stolen = Math.max(0, now.stolenNanos - last.stolenNanos);
        stolenProcessors = stolen / span;
        otherProcessors = Math.max(0, now.busyNanos - last.busyNanos - used - (now.ownNanos - last.ownNanos)) / span;
        var reading = new Reading(
                atNanos,
                used / span,
                pages * pageBytes,
                (now.switches - last.switches) * 1e9 / span,
                megahertz(),
                (double) stolen / (now.allNanos - last.allNanos));
        last = now;
        lastProgramNanos = programNanos;
        return Optional.of(reading);
    }

    /** At the rate of the last reading: the kernel's counters are too coarse for a single window. */
    public long stolenNanosIn(long wallNanos) {
        return (long) (stolenProcessors * wallNanos);
    }

    public long otherLoadNanosIn(long wallNanos) {
        return (long) (otherProcessors * wallNanos);
    }

    private static Totals totals(long atNanos) {
        String text = ProcFiles.read("/proc/stat");
        // user, nice, system, idle, iowait, irq, softirq, steal
        long[] nanos = new long[8];
        String[] fields = text.substring(0, Math.max(0, text.indexOf('\n'))).split(" +", -1);
        long all = 0;
        for (int i = 0; i < nanos.length && i + 1 < fields.length; i++) {
            nanos[i] = Long.parseLong(fields[i + 1]) * ProcessStatus.TICK_NANOS;
            all += nanos[i];
        }
        long own = ProcessStatus.of(ProcessHandle.current().pid())
                .map(ProcessStatus::cpuNanos)
                .orElse(0L);
        return new Totals(atNanos, nanos[0] + nanos[2], nanos[7], all, (long) first(SWITCHES, text), own);
    }

    private static double megahertz() {
        String kilohertz = ProcFiles.read("/sys/devices/system/cpu/cpu0/cpufreq/scaling_cur_freq")
                .strip();
        if (kilohertz.matches("\\d+")) return Long.parseLong(kilohertz) / 1000.0;
        return first(MEGAHERTZ, ProcFiles.read("/proc/cpuinfo", FIRST_ENTRY_BYTES));
    }

    private static double first(Pattern pattern, String text) {
        Matcher matcher = pattern.matcher(text);
        return matcher.find() ? Double.parseDouble(matcher.group(1)) : 0;
    }
}
