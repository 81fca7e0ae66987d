package causal.experiments.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class QuotaTest {
    private static final long SECOND = 1_000_000_000L;

    @TempDir
    Path root;

    private void write(String file, String text) throws IOException {
        Files.createDirectories(root.resolve(file).getParent());
        Files.writeString(root.resolve(file), text + "\n");
    }

    @Test
    void aParentsQuotaCountsWhileItStopsTheProgram() throws IOException {
        write("pod/app/cpu.max", "max 100000");
        write("pod/cpu.max", "50000 200000");
        write("pod/cpu.stat", "nr_periods 9\nnr_throttled 4");
        var quota = new Quota(root, "0::/pod/app\n");
        assertThat(quota.throttlingPeriodNanos(SECOND)).isZero();

        write("pod/cpu.stat", "nr_periods 10\nnr_throttled 5");
        assertThat(quota.throttlingPeriodNanos(2 * SECOND)).isEqualTo(SECOND / 5);
        assertThat(quota.throttlingPeriodNanos(3 * SECOND)).isEqualTo(SECOND / 5);
        assertThat(quota.throttlingPeriodNanos(9 * SECOND)).isZero();
    }

    @Test
    void aContainerOfVersionOneSeesItsGroupAtTheTop() throws IOException {
        write("cpu,cpuacct/cpu.cfs_quota_us", "100000");
        write("cpu,cpuacct/cpu.cfs_period_us", "100000");
        write("cpu,cpuacct/cpu.stat", "nr_throttled 0");
        var quota = new Quota(root, "4:cpuset:/box\n3:cpu,cpuacct:/box\n");

        write("cpu,cpuacct/cpu.stat", "nr_throttled 1");
        assertThat(quota.throttlingPeriodNanos(SECOND)).isEqualTo(SECOND / 10);
    }
}
