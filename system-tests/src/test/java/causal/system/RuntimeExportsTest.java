package causal.system;

import static org.assertj.core.api.Assertions.assertThat;

import causal.shim.Layout;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The shim's lists of functions, against what the real GPU and OpenMP libraries export. */
class RuntimeExportsTest {
    private static final Set<String> WAITS = Set.of(Layout.DEVICE_WAITS.split(" "));
    private static final Set<String> OTHERS = Set.of(Layout.OTHER_DEVICE_CALLS.split(" "));
    private static final Pattern WAITS_FOR_DEVICE =
            Pattern.compile("Synchronize|Memcpy|(Stream|Event)Query|signal_(group_)?wait|memory_(async_)?copy");
    /** These describe a graph, or run on the host. */
    private static final Pattern NO_WORK = Pattern.compile("Graph(?!Launch)|HostFunc");

    /** Those that start a team, wait for its other threads, or let them go on. */
    private static final Pattern JOINS_THREADS = Pattern.compile(
            "GOMP_(parallel|barrier|critical|atomic|ordered|doacross"
                    + "|task(wait|loop|group_end|$)|workshare|single_copy|(loop|sections)_end(_cancel)?$|loop.*ordered.*next).*");
    /** GCC has not called the first since 4.9. The second starts a task, which the task's own wait follows. */
    private static final Pattern NOT_FOLLOWED =
            Pattern.compile("GOMP_parallel.*_(start|end)|GOMP_taskwait_depend_nowait");

    @TempDir
    Path folder;

    private List<String> exportsOf(Path library) {
        return new Command(folder, "nm", "--dynamic", "--defined-only", library)
                .succeed()
                .out()
                .lines()
                .filter(line -> line.matches("\\S+ [TWi] .*"))
                .map(line -> line.replaceAll(".* |@.*", ""))
                .toList();
    }

    @ParameterizedTest
    @CsvSource({
        "cuda-cudart=12.9, lib/libcudart.so.12",
        "cuda-cudart=13.2, lib/libcudart.so.13",
        "cuda-driver-dev=13.2, lib/stubs/libcuda.so",
        "hip-runtime-amd=6, lib/libamdhip64.so.6",
        "libamdhip64-5, /usr/lib/x86_64-linux-gnu/libamdhip64.so.5",
        "libhsa-runtime64-1, /usr/lib/x86_64-linux-gnu/libhsa-runtime64.so.1"
    })
    void everyWaitCopyAndLaunchOfAGpuRuntimeIsKnown(String name, String file) {
        Path library = name.contains("=") ? Peers.conda(name).resolve(file) : Peers.file(file, name);
        List<String> functions = exportsOf(library).stream()
                .filter(NO_WORK.asPredicate().negate())
                .toList();
        assertThat(functions.stream().filter(WAITS_FOR_DEVICE.asPredicate()))
                .isNotEmpty()
                .isSubsetOf(WAITS);
        assertThat(functions.stream().filter(function -> function.contains("Launch")))
                .allMatch(OTHERS::contains);
    }

    @Test
    void everyCollectiveOfNcclIsFollowed() throws IOException {
        String shim = Files.readString(Product.SHIM, StandardCharsets.ISO_8859_1);
        assertThat(exportsOf(Peers.conda("nccl=2").resolve("lib/libnccl.so.2")).stream()
                        .filter(function -> function.matches("nccl(All|Reduce|Gather|Scatter|Broadcast|Bcast).*")))
                .contains("ncclAlltoAll")
                .allMatch(function -> shim.contains("\0" + function + "\0"));
    }

    @ParameterizedTest
    @CsvSource({"debian", "libgcc=14"})
    void everyRegionAndWaitOfLibgompIsFollowed(String name) throws IOException {
        Path library = name.equals("debian")
                ? Path.of(new Command(folder, "gcc", "-print-file-name=libgomp.so")
                        .succeed()
                        .out()
                        .strip())
                : Peers.conda(name).resolve("lib/libgomp.so.1");
        String shim = Files.readString(Product.SHIM, StandardCharsets.ISO_8859_1);
        assertThat(exportsOf(library).stream()
                        .filter(JOINS_THREADS.asMatchPredicate())
                        .filter(NOT_FOLLOWED.asMatchPredicate().negate()))
                .contains("GOMP_parallel_reductions", "GOMP_loop_ull_ordered_guided_next")
                .allMatch(function -> shim.contains("\0" + function + "\0"));
    }

    @Test
    void theRarerConstructsComputeTheSameAndARegionWithATaskReductionIsProgress() {
        var work = new ParallelWork(folder);
        Path app = work.build("gcc", "app", "-fopenmp", ParallelWork.PROGRAMS.resolve("constructs.c"));
        assertThat(work.command(Product.LAUNCHER, "--", app).succeed().out())
                .isEqualTo(work.command(app).succeed().out());
        assertThat(work.visits()).hasSize(3);
    }
}
