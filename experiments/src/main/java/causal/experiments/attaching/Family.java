package causal.experiments.attaching;

import causal.experiments.system.ProcFiles;
import causal.experiments.system.ProcessStatus;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** A process and its descendants, also those whose parent has since ended, and which of them have been dealt with. */
final class Family {
    /** For each, its auxiliary vector, which every new program changes. */
    private volatile Map<ProcessHandle, String> programs;

    private final Set<ProcessHandle> dealtWith = new HashSet<>();

    Family(ProcessHandle root) {
        programs = Map.of(root, programOf(root));
        review();
    }

    static boolean isProfiler(ProcessHandle process) {
        ProcessHandle driver = ProcessHandle.current();
        return process.equals(driver) || driver.parent().filter(process::equals).isPresent();
    }

    static String programOf(ProcessHandle process) {
        return ProcFiles.read("/proc/" + process.pid() + "/auxv");
    }

    boolean isAlive() {
        return programs.keySet().stream()
                .anyMatch(process -> ProcessStatus.of(process.pid()).isPresent());
    }

    /** Parents first, as a rule. */
    List<ProcessHandle> members() {
        return programs.keySet().stream().sorted().toList();
    }

    /** Looks again, and returns those that are new, once each. One that has only just started may be without a libc yet, and waits. */
    List<ProcessHandle> newcomers() {
        Map<ProcessHandle, String> before = programs;
        review();
        dealtWith.removeIf(process ->
                !programs.containsKey(process) || !programs.get(process).equals(before.get(process)));
        List<ProcessHandle> found = members().stream()
                .filter(process -> !dealtWith.contains(process)
                        && programs.getOrDefault(process, "").equals(before.get(process)))
                .toList();
        dealtWith.addAll(found);
        return found;
    }

    void treatAllAsNew() {
        dealtWith.clear();
    }

    void review() {
        Map<Long, List<ProcessHandle>> children = ProcessHandle.allProcesses()
                .collect(Collectors.groupingBy(
                        process -> process.parent().map(ProcessHandle::pid).orElse(0L)));
        var found = new HashMap<ProcessHandle, String>();
        for (var queue = new ArrayDeque<>(programs.keySet()); !queue.isEmpty(); ) {
            ProcessHandle process = queue.remove();
            if (process.isAlive() && !isProfiler(process) && found.put(process, programOf(process)) == null)
                queue.addAll(children.getOrDefault(process.pid(), List.of()));
        }
        programs = found;
    }
}
