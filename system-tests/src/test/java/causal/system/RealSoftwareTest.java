package causal.system;

import static org.assertj.core.api.Assertions.assertThat;

import causal.core.Location;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Software that nobody here wrote gives its usual results, and a profile. */
@Tag("slow")
class RealSoftwareTest {
    @TempDir
    Path folder;

    @Test
    void sqliteIsProfiledByFunction() {
        Peers.file("/usr/include/sqlite3.h", "libsqlite3-dev");
        new Command(
                        folder,
                        "gcc",
                        "-O2",
                        "-g",
                        "-pthread",
                        "-I" + Product.STAGE.resolve("include"),
                        Product.PROGRAMS.resolve("sqlite_client.c"),
                        "-lsqlite3",
                        "-o",
                        "client")
                .succeed();
        Command.Result result = Profiled.briefly(folder, "-B", "libsqlite3", "--", "./client");
        assertThat(result.err()).contains("by function");
        assertThat(Profiled.stacks(folder)).allMatch(stack -> stack.location().kind() == Location.Kind.FUNCTION);
        assertThat(Profiled.sampledNames(folder)).anyMatch(name -> name.startsWith("sqlite3"));
    }

    @Test
    void aBinaryScopeGivesCPythonsOwnLinesInEveryProcessOfAPool() {
        Peers.file("/usr/bin/python3.11-dbg", "python3.11-dbg");
        Command.Result result = Profiled.briefly(
                folder, "-B", "python3.11", "--", "/usr/bin/python3.11", Product.PROGRAMS.resolve("pool.py"));
        assertThat(result.out()).isEqualTo("the sums agree\n");
        assertThat(Profiled.sampledNames(folder)).anyMatch(name -> name.matches(".*ceval\\.c:\\d+"));
    }

    @Test
    void rustThreadsChannelsAndPanicsWork() {
        Path libraries = Product.STAGE.resolve("lib");
        new Command(
                        folder,
                        Peers.command("rustc", "rustc"),
                        "--edition=2021",
                        "-O",
                        "-g",
                        Product.PROGRAMS.resolve("workers.rs"),
                        "-L" + libraries,
                        "-lrocprof-sys-user",
                        "-Clink-arg=-Wl,-rpath," + libraries)
                .succeed();
        assertThat(Profiled.briefly(folder, "--", "./workers").out()).isEqualTo("the sums agree\n");
        assertThat(Profiled.sampledNames(folder)).anyMatch(name -> name.contains("workers.rs:"));
    }

    @Test
    void makeXargsAndPipelinesRunTheirJobs() throws IOException {
        Files.writeString(folder.resolve("Makefile"), """
                all: a b c
                a b:
                \t$(CASES) plain | tr a-z A-Z > $@
                c:
                \tprintf 'plain\\nplain\\n' | xargs -P 2 -n 1 $(CASES) | sort | uniq -c > $@
                """);
        Profiled.briefly(folder, "--", Peers.command("make", "make"), "-s", "-j3", "CASES=" + Cases.PROGRAM);
        assertThat(folder.resolve("a")).hasContent("FINISHED");
        assertThat(folder.resolve("c")).content().endsWith("2 finished\n");
    }

    @Test
    void redisServesAClient() throws IOException {
        Peers.command("redis-benchmark", "redis-tools");
        String script = """
                "$0" --bind 127.0.0.1 --port $1 --save '' >/dev/null &
                until redis-cli -p $1 ping >/dev/null 2>&1; do sleep 0.05; done
                redis-benchmark -p $1 -n 20000 -c 8 -t incr -q >/dev/null
                redis-cli -p $1 get counter:__rand_int__
                redis-cli -p $1 shutdown
                wait
                """;
        assertThat(endToEnd("sh", "-c", script, Peers.command("redis-server", "redis-server"), Peers.freePort()))
                .isEqualTo("20000\n");
    }

    @Test
    void nodeRunsWorkersAndTimers() {
        String script = """
                const { Worker } = require('worker_threads');
                const sum = 'let s = 0; for (let i = 0; i < 2e8; i++) s = (s + i) % 1000003; require("worker_threads").parentPort.postMessage(s)';
                new Worker(sum, { eval: true }).on('message', s => setTimeout(() => console.log(s), 20));
                """;
        Path node = Peers.command("node", "nodejs");
        assertThat(endToEnd(node, "-e", script)).isEqualTo((199_999_999L * 100_000_000L) % 1_000_003 + "\n");
    }

    private String endToEnd(Object... command) {
        Command.Result result = new Command(
                        folder, Product.LAUNCHER, "-e", "-s", "30", "-B", ".", "--", List.of(command))
                .env("ROCPROFSYS_OUTPUT_PATH", folder)
                .succeed();
        assertThat(Profiled.experiments(folder)).as(result.err()).hasSize(1);
        return result.out();
    }
}
