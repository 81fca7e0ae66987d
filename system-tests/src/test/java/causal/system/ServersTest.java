package causal.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import causal.core.Stack;
import causal.core.Tally;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real servers and runtimes under load give the right answers, and are sampled. */
@Tag("slow")
class ServersTest {
    private static final int ENOUGH_SAMPLES = 100;
    private static final int CLIENTS = 4;
    private static final int REQUESTS = 400;

    @TempDir
    Path folder;

    @RepeatedTest(10)
    void aRealCollectorStopsAndRestartsItsThreads() {
        Peers.file("/usr/include/gc.h", "libgc-dev");
        try (var run = new Profiled(folder, "--", Cases.compile(folder, "collected.c", "-lgc"))) {
            assertThat(run.await(() -> Profiled.samples(folder) > 1000)
                            .succeed()
                            .out())
                    .isEqualTo("collected\n");
        }
    }

    @Test
    void go() throws Exception {
        new Command(folder, Peers.command("go", "golang-go"), "build", Product.PROGRAMS.resolve("server.go"))
                .env("CGO_CFLAGS", "-I" + Product.STAGE.resolve("include"))
                .env("GO111MODULE", "off")
                .succeed();
        int port = Peers.freePort();
        long requests;
        try (var run = new Profiled(folder, "--", "./server", port)) {
            requests = load(run, port, sha256("/page"), frame -> frame.startsWith("main."));
            run.succeed();
        }
        assertThat(Profiled.profile(folder).runs().get(0).tallies().stream()
                        .flatMap(tally -> tally.visits().stream())
                        .mapToLong(each -> each.visits())
                        .sum())
                .isEqualTo(requests);
    }

    @Test
    void node() throws Exception {
        String script = """
                const hash = text => require('crypto').createHash('sha256').update(text).digest('hex');
                require('http').createServer((request, answer) => answer.end(hash(request.url)))
                    .listen(process.argv[1], '127.0.0.1');
                setInterval(() => require('fs').existsSync('stop') && process.exit(0), 20);
                """;
        int port = Peers.freePort();
        try (var run = new Profiled(folder, "--", Peers.command("node", "nodejs"), "-e", script, port)) {
            load(run, port, sha256("/page"), frame -> frame.contains("uv_run"));
            run.succeed();
        }
    }

    @Test
    void nginx() throws Exception {
        Path nginx = Peers.file("/usr/sbin/nginx", "nginx-light");
        int port = Peers.freePort();
        Files.writeString(folder.resolve("nginx.conf"), """
                daemon off; worker_processes 2; pid nginx.pid; events {}
                http {
                    access_log off; client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .;
                    uwsgi_temp_path .; scgi_temp_path .;
                    server { listen 127.0.0.1:%d; location / { return 200 "asked for $uri"; } }
                }
                """.formatted(port));
        List<Object> command = List.of(nginx, "-p", folder, "-e", "stderr", "-c", "nginx.conf");
        try (var run = new Profiled(folder, "--", command)) {
            load(run, port, "asked for /page", frame -> frame.startsWith("ngx_"));
            new Command(folder, command, "-s", "quit").succeed();
            run.succeed();
        }
    }

    /** Its backends block SIGURG, and wake each other with it. It refuses to run as root. */
    @Test
    void postgresql() throws Exception {
        Path tools;
        try (var versions = Files.list(Peers.file("/usr/lib/postgresql", "postgresql"))) {
            tools = versions.findFirst().orElseThrow().resolve("bin");
        }
        List<String> user = System.getProperty("user.name").equals("root")
                ? List.of("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups")
                : List.of();
        new Command(folder, "sh", "-c", "cp -r \"$0\" product && chmod -R a+rwX .", Product.STAGE).succeed();
        new Command(folder, user, tools.resolve("initdb"), "-D", "data", "-U", "me", "--no-sync").succeed();
        List<Object> server = List.of(tools.resolve("postgres"), "-D", "data", "-k", folder, "-h", "", "-F");
        List<Object> client = List.of("-h", folder, "-U", "me", "postgres");
        try (var run =
                new Profiled(folder, new Command(folder, user, "product/bin/rocprof-sys-causal", "--", server))) {
            run.await(() -> run.errorsSoFar().contains("ready to accept connections"));
            new Command(folder, tools.resolve("pgbench"), "-q", "-i", client).succeed();
            run.await(() -> {
                new Command(folder, tools.resolve("pgbench"), "-n", "-c", CLIENTS, "-t", REQUESTS, client).succeed();
                return hasSamplesUnder("PortalRun"::equals);
            });
            String balanced = "select sum(abalance) = (select sum(delta) from pgbench_history) from pgbench_accounts";
            assertThat(new Command(folder, tools.resolve("psql"), "-At", "-c", balanced, client)
                            .succeed()
                            .out())
                    .isEqualTo("t\n");
            new Command(folder, user, tools.resolve("pg_ctl"), "-D", "data", "stop").succeed();
            run.succeed();
        }
    }

    /** Returns the number of requests. */
    private long load(Profiled run, int port, String expected, Predicate<String> frame) {
        Profiled.waitUntil("the server", () -> !ask(port).isEmpty());
        long[] requests = {1};
        run.await(() -> {
            assertThat(IntStream.range(0, REQUESTS).parallel().mapToObj(each -> ask(port)))
                    .allMatch(answer -> answer.endsWith("\r\n\r\n" + expected));
            requests[0] += REQUESTS;
            return hasSamplesUnder(frame);
        });
        return requests[0];
    }

    private boolean hasSamplesUnder(Predicate<String> frame) {
        return Profiled.profile(folder).runs().stream()
                        .flatMap(run -> run.tallies().stream())
                        .flatMap(tally -> tally.samples().stream())
                        .filter(samples -> samples.stack().activity() == Stack.Activity.RUNNING)
                        .filter(samples -> samples.stack().frames().stream().anyMatch(frame))
                        .mapToLong(Tally.Samples::count)
                        .sum()
                >= ENOUGH_SAMPLES;
    }

    /** Empty if the server is not listening. */
    private static String ask(int port) {
        try (var socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            socket.setSoTimeout(30_000);
            socket.getOutputStream().write("GET /page HTTP/1.0\r\n\r\n".getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        } catch (IOException e) {
            return "";
        }
    }

    private static String sha256(String text) throws Exception {
        return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8)));
    }
}
