package causal.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every function of glibc's that may wait is wrapped, or {@code unwrapped.txt} says why not. */
class LibcExportsTest {
    /** Generous on purpose: a new variant of a waiting call has the name of the old one in it. */
    private static final Pattern MAY_WAIT = Pattern.compile("wait|sleep|poll|select|(?<!th)read|write|recv|receive|send"
            + "|rcv|snd|(?<![bcn])lock|join|sync|suspend|pause|accept|connect|splice|^tee|sem(timed)?op|yield|drain"
            + "|copy_file|fallocate|truncate|fcntl|ioctl|open|creat(64)?$|flush|flow|once|futex|lio_|getrandom"
            + "|get(addr|name|host)|res_n?(query|search)|get[cs]($|_)|getline|getdelim|^system|^pclose");

    @TempDir
    Path folder;

    @Test
    void inTheSystemsGlibc() throws IOException {
        String libc = new Command(folder, "gcc", "-print-file-name=libc.so.6")
                .succeed()
                .out();
        check(Path.of(libc.strip()).getParent());
    }

    @ParameterizedTest
    @ValueSource(strings = {"2.28", "2.39"})
    void inGlibc(String version) throws IOException {
        check(Peers.conda("sysroot_linux-64=" + version).resolve("x86_64-conda-linux-gnu/sysroot/lib64"));
    }

    /** The wrappers know no prototypes, and forward seven integers or pointers. */
    @Test
    void noWrappedFunctionTakesMoreThanTheWrappersForward() throws IOException {
        String headers = "aio fcntl mqueue netdb poll pthread semaphore signal spawn stdio stdlib sys/epoll sys/mman"
                + " sys/msg sys/sem sys/sendfile sys/socket sys/uio sys/wait termios threads time unistd";
        Files.writeString(folder.resolve("all.c"), headers.replaceAll("(\\S+) ?", "#include <$1.h>\n"));
        new Command(folder, "gcc", "-c", "-O2", "-D_GNU_SOURCE", "-D_FORTIFY_SOURCE=2", "-aux-info", "found", "all.c")
                .succeed();
        List<String> wrapped = functionsOf(Product.SHIM).toList();
        assertThat(Files.readAllLines(folder.resolve("found")))
                .map(line -> line.replaceFirst("; /\\*.*", ""))
                .filteredOn(line -> wrapped.contains(line.replaceFirst(".*?(\\w+) \\(.*", "$1")))
                .anyMatch(line -> line.contains("__recvfrom_chk"))
                .allMatch(line -> line.split(",").length <= 7 && !line.matches(".*\\b(double|float)\\b.*"));
    }

    private void check(Path libraries) throws IOException {
        List<String> wrapped = functionsOf(Product.SHIM).toList();
        List<String> excused = Files.readAllLines(Product.PROGRAMS.resolve("unwrapped.txt")).stream()
                .filter(line -> !line.isBlank() && !line.startsWith("#"))
                .flatMap(line -> Stream.of(line.split(" ")))
                .toList();
        List<String> mayWait = Stream.of("libc.so.6", "libpthread.so.0", "librt.so.1", "libanl.so.1")
                .map(libraries::resolve)
                .filter(Files::exists)
                .flatMap(this::functionsOf)
                .filter(MAY_WAIT.asPredicate())
                .distinct()
                .toList();
        assertThat(mayWait).contains("pthread_cond_timedwait", "__poll_chk", "preadv64v2");
        assertThat(mayWait.stream()
                        .filter(name ->
                                !wrapped.contains(name) && excused.stream().noneMatch(name::matches)))
                .as("functions that are neither wrapped nor listed with a reason")
                .isEmpty();
    }

    private Stream<String> functionsOf(Path library) {
        return new Command(folder, "nm", "--dynamic", "--defined-only", library)
                .succeed()
                .out()
                .lines()
                .filter(line -> line.matches("\\S+ [TWi] .*") && !line.endsWith("GLIBC_PRIVATE"))
                .map(line -> line.replaceAll(".* |@.*", ""));
    }
}
