package causal.experiments.system;

import java.util.List;

/** A file's pages in a process, from proc_pid_maps(5). */
public record Mapping(long start, boolean isCode, long inode, String path) {
    public static List<Mapping> in(int pid) {
        return ProcFiles.read("/proc/" + pid + "/maps")
                .lines()
                .map(line -> line.split(" +", 6))
                .filter(fields -> fields.length == 6 && fields[5].startsWith("/"))
                .map(fields -> new Mapping(
                        Long.parseUnsignedLong(fields[0].substring(0, fields[0].indexOf('-')), 16),
                        fields[1].contains("x"),
                        Long.parseUnsignedLong(fields[4]),
                        fields[5]))
                .toList();
    }
}
