package causal.experiments.system;

import causal.core.NativePaths;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The limits that control groups put on a process's processor time. A group that has used up
 * its quota is stopped until the next period begins.
 */
public final class Quota {
    private static final Path GROUPS = Path.of("/sys/fs/cgroup");
    /** A line of version 2, which names no controller, or of version 1 for the controller "cpu". */
    private static final Pattern MEMBERSHIP = Pattern.compile("(?m)^\\d+:(|(?:\\w+,)*cpu(?:,\\w+)*):/(.*)$");

    private static final Pattern LIMIT = Pattern.compile("\\d+\\s+(\\d{1,9})\\s*");
    private static final Pattern THROTTLED = Pattern.compile("nr_throttled (\\d+)");
    private static final long REMEMBERED_NANOS = 3_000_000_000L;

    private static final class Group {
        final Path folder;
        final long periodNanos;
        String throttled;

        Group(Path folder, long periodNanos) {
            this.folder = folder;
            this.periodNanos = periodNanos;
            throttled = timesThrottled(folder);
        }
    }

    private final List<Group> groups = new ArrayList<>();
    private long periodNanos;
    private long throttledNanos;

    public Quota(long pid) {
        this(GROUPS, ProcFiles.read("/proc/" + pid + "/cgroup"));
    }

    Quota(Path root, String memberships) {
        for (Matcher member = MEMBERSHIP.matcher(memberships); member.find(); ) {
            Path top = root.resolve(member.group(1));
            // In a container, only the top of the path may be visible.
            for (Path at = top.resolve(NativePaths.of(member.group(2))).normalize();
                    at != null && at.startsWith(top);
                    at = at.getParent()) {
                Matcher limit = LIMIT.matcher(
                        read(at, "cpu.max") + read(at, "cpu.cfs_quota_us") + read(at, "cpu.cfs_period_us"));
                if (limit.matches()) groups.add(new Group(at, 1000 * Long.parseLong(limit.group(1))));
            }
        }
    }

    /** That of the quota which has lately stopped the program, or 0 if none has. */
    public long throttlingPeriodNanos(long now) {
        for (Group group : groups) {
            String before = group.throttled;
            group.throttled = timesThrottled(group.folder);
            if (group.throttled.equals(before)) continue;
            periodNanos = group.periodNanos;
            throttledNanos = now;
        }
        return now - throttledNanos < REMEMBERED_NANOS ? periodNanos : 0;
    }

    private static String timesThrottled(Path folder) {
        Matcher count = THROTTLED.matcher(read(folder, "cpu.stat"));
        return count.find() ? count.group(1) : "";
    }

    private static String read(Path folder, String name) {
        return ProcFiles.read(folder.resolve(name).toString());
    }
}
