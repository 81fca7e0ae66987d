package causal.experiments.cli;

import causal.core.Spelling;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Names that are accepted and have no effect here, most of them for AMD's tracing and sampling tools. */
final class OtherSettings {
    /** What AMD's launcher always exports, so scripts may test for it. */
    static final Map<String, String> ALWAYS_EXPORTED = new TreeMap<>(Map.of(
            "ROCPROFSYS_MODE", "causal",
            "ROCPROFSYS_USE_CAUSAL", "true",
            "ROCPROFSYS_LAUNCHER", "rocprof-sys-causal",
            "ROCPROFSYS_THREAD_POOL_SIZE", "0",
            "ROCPROFSYS_USE_SAMPLING", "false",
            "ROCPROFSYS_TRACE", "false",
            "ROCPROFSYS_PROFILE", "false",
            "ROCPROFSYS_USE_PROCESS_SAMPLING", "false"));

    /** Without the prefix; a final * stands for a family. */
    static final List<String> NAMES = Text.split("""
            ADD_SECONDARY AMD_SMI_* AUTO_OUTPUT BACKEND BUFFER_SIZE_KB CAUSAL_SCALE_EXPERIMENT_TIME_BY_SPEEDUP CI CI_*
            COLLAPSE_* COLORIZED_LOG COUT_OUTPUT CPU_AFFINITY CPU_FREQ CPU_FREQ_* CPU_METRICS CRAYPAT CRITICAL_TRACE*
            CTEST_NOTES DART_* DEBUG_* DEFAULT_MIN_INSTRUCTIONS DESTRUCTOR_REPORT DIFF_OUTPUT DISABLE_* DL_* ENABLE_*
            FILE_OUTPUT FLAMEGRAPH_OUTPUT FLAT_* GLOBAL_* GPU_* IGNORE_DYNINST_TRAMPOLINE INIT_* INPUT_*
            INSTRUMENTATION_INTERVAL JSON_OUTPUT KILL_DELAY KOKKOSP_* LAUNCHER LIBRARY LOG_COUNT LOG_FILE MAX_* MEMORY_*
            MERGE_PERFETTO_FILES MODE MPIP_* MPI_* NETWORK_INTERFACE NODE_COUNT NUM_THREADS* OMPT_* OUTPUT OUTPUT_FILE
            OUTPUT_USE_CURRENT_TIME PAPI_* PATH PERFETTO_* PLOT_OUTPUT PRECISION PRELOAD PRESET_DIR PRINT_*
            PROCESS_SAMPLING_* PROFILE PYTHON_* RANK_FILTER_* RECYCLE_TIDS REGEX_* ROCM_* ROCPD_* ROCPROFILER_*
            ROCTRACER_* ROOT SAMPLING_* SCIENTIFIC SCRIPT_PATH SELECTED_REGIONS SEPARATOR_FREQ SETTINGS_DESC* SHMEM_*
            STACK_CLEARING SUPPRESS_PARSING TEXT_OUTPUT THREAD_POOL_SIZE THROTTLE_* TIMELINE_* TIMEMORY_* TIMING_*
            TMPDIR TRACE TRACE_* TREE_OUTPUT UPCXX_* USE_AINIC USE_AMD_SMI USE_CAUSAL USE_CODE_COVERAGE USE_CURRENT_TIME
            USE_MPI USE_PERFETTO USE_PROCESS_SAMPLING USE_ROCM USE_ROCM_SMI USE_ROCPD USE_ROCPROFILER USE_ROCTRACER
            USE_SAMPLING USE_SHMEM USE_TEMPORARY_FILES USE_THREAD_SAMPLING USE_TIMEMORY USE_TRACE USE_UCX
            USE_UNIFIED_MEMORY_PROFILING USE_VAAPI_TRACING VERBOSE_* WIDTH
            """, " \n");

    /** A typo is at most this much longer than any name; the rest need not be compared. */
    private static final int LONGEST_NAME = 80;

    private OtherSettings() {}

    static boolean contains(String variable) {
        if (!variable.startsWith(Setting.PREFIX)) return false;
        String name = variable.substring(Setting.PREFIX.length());
        return NAMES.stream()
                .anyMatch(known -> known.endsWith("*") ? name.startsWith(known.replace("*", "")) : name.equals(known));
    }

    /** Whether the user asks for just what the launcher does anyway, as a nested launcher finds it. */
    static boolean isImplied(String variable, String value) {
        // The shim reads these itself.
        if (variable.matches(Setting.PREFIX + "(KOKKOSP_(PREFIX|NAME_LENGTH_MAX)|MPIP_(PERMIT|REJECT)_LIST)"))
            return true;
        String implied = ALWAYS_EXPORTED.get(variable);
        if (implied == null) return false;
        if (implied.equals("true") || implied.equals("false")) return Type.isTrue(implied) == Type.isTrue(value);
        return implied.equals(Type.word(value));
    }

    /** The known variable that takes the fewest edits to reach, with or without {@code CAUSAL_}. */
    static String nearest(String variable) {
        String typed = variable.substring(0, Math.min(variable.length(), LONGEST_NAME))
                .replaceFirst("^(ROCPROFSYS|OMNITRACE)_", "");
        var known = new ArrayList<String>();
        for (Setting setting : Setting.values()) {
            if (!setting.variable.isEmpty()) known.add(setting.variable.substring(Setting.PREFIX.length()));
        }
        NAMES.stream().filter(name -> !name.endsWith("*")).forEach(known::add);
        known.sort(Comparator.comparingInt(name ->
                Math.min(Spelling.edits(typed, name), 1 + Spelling.edits(typed, name.replace("CAUSAL_", "")))));
        return Setting.PREFIX + known.get(0);
    }
}
