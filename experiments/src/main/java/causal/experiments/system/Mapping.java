package causal.experiments.system;

import java.util.List;

/** Some pages of a process, from proc_pid_maps(5). The path is empty or in brackets for those of no file. */
public record Mapping(long start, long end, boolean isCode, long offset, long inode, String path) {
    /** Those of files. */
    public static List<Mapping> in(int pid) {
        return all(pid).stream().filter(mapping -> mapping.path.startsWith("/")).toList();
    }

    public static List<Mapping> all(int pid) {
        return ProcFiles.read("/proc/" + pid + "/maps")
                .lines()
                .map(line -> line.split(" +", 6))
                .filter(fields -> fields.length == 6)
                .map(fields -> new Mapping(
                        Long.parseUnsignedLong(fields[0].substring(0, fields[0].indexOf('-')), 16),
                        Long.parseUnsignedLong(fields[0].substring(fields[0].indexOf('-') + 1), 16),
                        fields[1].contains("x"),
                        Long.parseUnsignedLong(fields[2], 16),
                        Long.parseUnsignedLong(fields[4]),
                        fields[5]))
                .toList();
    }

    public boolean holds(long address) {
        return start <= address && address < end;
    }

    /** Another file may have its path by now. */
    public boolean isDeleted() {
        return path.endsWith(" (deleted)");
    }
}
