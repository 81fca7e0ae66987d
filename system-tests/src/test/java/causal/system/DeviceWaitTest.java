package causal.system;

import static causal.system.ParallelWork.PROGRAMS;
import static causal.system.ParallelWork.WITH_OWN_POINT;
import static causal.system.ParallelWork.WORKLOADS;
import static causal.system.ParallelWork.line;
import static causal.system.Product.LAUNCHER;
import static org.assertj.core.api.Assertions.assertThat;

import causal.core.Location;
import causal.core.Stack;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("statistical")
class DeviceWaitTest {
    private static final Path SOURCE = WORKLOADS.resolve("gpu.c");
    private static final Path STAND_IN = WORKLOADS.resolve("stand_in.c");
    private static final Location SPINNING = line(SOURCE, "target: spinning-wait");

    private ParallelWork work;

    @BeforeEach
    void prepare(@TempDir Path folder) {
        work = new ParallelWork(folder);
    }

    private void profileSpinningWait(Path runtime) {
        Path app = work.build("gcc", "app", "-fopenmp", WITH_OWN_POINT, SOURCE, runtime);
        work.command(LAUNCHER, "-S", "gpu.c", "--", app, "spinning-wait", 2000, "run", 0.1)
                .succeed();
    }

    @Test
    void aLineThatSpinsInTheRuntimeWaitsForADevice() {
        profileSpinningWait(work.build("gcc", "libstand-in.so", "-shared", "-fPIC", STAND_IN));

        assertThat(work.shareOf(SPINNING, Stack.Activity.DEVICE)).isGreaterThan(0.9);
        assertThat(work.shareOf(SPINNING, Stack.Activity.RUNNING)).isLessThan(0.1);
    }

    @Test
    void aStaticRuntimeIsKnownByItsFrames() {
        profileSpinningWait(STAND_IN);

        assertThat(work.shareOf(SPINNING, Stack.Activity.DEVICE)).isGreaterThan(0.9);
    }

    @Test
    void aWaitNamesTheKernelsBeforeItAndTheirLaunchingLines() {
        Path runtime = work.build("gcc", "libstand-in.so", "-shared", "-fPIC", STAND_IN);
        Path app = work.build("gcc", "app", "-fopenmp", WITH_OWN_POINT, SOURCE, runtime);
        work.command(LAUNCHER, "--", app, "queued", 2000, "run", 2).succeed();
        String report =
                work.command(Product.REPORT, "--format", "csv", "out").succeed().out();
        for (String kernel : List.of("advect", "diffuse")) {
            String line = line(SOURCE, "launch: " + kernel).name();
            assertThat(report).contains(kernel + " launched at " + line.substring(line.lastIndexOf('/') + 1));
        }
    }

    @Test
    @Tag("slow")
    void aKernelThatWasLookedUpByNameHasThatNameAndItsThreadsAreNotSampled() {
        Peers.file("/etc/OpenCL/vendors/pocl.icd", "pocl-opencl-icd");
        Peers.file("/usr/include/CL/cl.h", "ocl-icd-opencl-dev");
        Path source = WORKLOADS.resolve("opencl.c");
        Path app = work.build("gcc", "app", WITH_OWN_POINT, source, "-lOpenCL");
        work.command(LAUNCHER, "--", app, "turns", 2000, "run", 1)
                .env("POCL_CACHE_DIR", work.folder().resolve("cache"))
                .succeed();

        assertThat(work.command(Product.REPORT, "--format", "csv", "out")
                        .succeed()
                        .out())
                .contains("grind launched at opencl.c:");
        assertThat(work.command(Product.REPORT, "--format", "folded", "out")
                        .succeed()
                        .out())
                .doesNotContain("_pocl_kernel");
    }

    @Test
    void theWaitsOfARealOpenClRuntimeAreFound() {
        Peers.file("/etc/OpenCL/vendors/pocl.icd", "pocl-opencl-icd");
        Peers.file("/usr/include/CL/cl.h", "ocl-icd-opencl-dev");
        Path source = PROGRAMS.resolve("opencl.c");
        work.command(LAUNCHER, "--", work.build("gcc", "app", source, "-lOpenCL"))
                .env("POCL_CACHE_DIR", work.folder().resolve("cache"))
                .succeed();

        assertThat(work.shareOf(line(source, "wait: finish"), Stack.Activity.DEVICE))
                .isPositive();
        assertThat(work.shareOf(line(source, "wait: read"), Stack.Activity.DEVICE))
                .isPositive();
    }
}
