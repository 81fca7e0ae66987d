/* Starts the Java driver in a session of its own, with a clean environment. */
#include "starter.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Where the driver writes to us, as Starter.java knows too. The JVM may print to its standard output. */
enum { ORDERS = 3 };

__attribute__((format(printf, 1, 2))) static char *text(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *result;
    if (vasprintf(&result, format, arguments) < 0) fail("cannot set up the profiler");
    va_end(arguments);
    return result;
}

static char *library_folder(void) {
    char *self = realpath("/proc/self/exe", NULL);
    if (!self) fail("cannot read /proc");
    char *relative = text("%s/../lib/rocprof-sys-causal", dirname(self)), *folder = realpath(relative, NULL);
    if (!folder) fail(relative);
    free(self);
    free(relative);
    return folder;
}

static _Noreturn void execute_java(const char *folder) {
    /* The build sets this, to record the classes that a run loads. */
    const char *archive = getenv("CAUSAL_RECORD_CLASSES") ? "ArchiveClassesAtExit" : "SharedArchiveFile";
    /* The JVM takes its file names' encoding from the locale. */
    char *environment[] = {"LC_ALL=C.UTF-8", "MALLOC_ARENA_MAX=2", NULL};
    unsigned long heap_mb = fitting_heap_mb();
    char *words[] = {
        "java", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1",
        /* Batch systems limit the address space. */
        "-XX:CompressedClassSpaceSize=64m", heap_mb ? text("-Xmx%lum", heap_mb) : "-XX:MaxRAMPercentage=25",
        /* Compiling its start-up code would cost a busy program more than running it does. */
        "-XX:CompileThresholdScaling=4", "-Xms16m", "-Xmn8m", "-XX:-UsePerfData", "-Xlog:disable", "-Xshare:auto",
        "-XX:-CreateCoredumpOnCrash", "-XX:+SuppressFatalErrorMessage", "--enable-native-access=ALL-UNNAMED",
        "-Djna.nounpack=true", "-Djna.platform.library.path=/usr/lib", /* or JNA runs ldconfig */
        text("-XX:%s=%s/driver.jsa", archive, folder), text("-Djna.boot.library.path=%s", folder),
        text("-Dcausal.perf.fatal=%s", is_perf_fatal() ? "true" : "false"), text("-Dcausal.lib=%s", folder), "-cp",
        text("%s/experiments.jar", folder), "causal.experiments.Driver", NULL};
    execve(text("%s/runtime/bin/java", folder), words, environment); /* one tarball has its own */
    const char *home = getenv("JAVA_HOME");
    if (home && *home) execve(text("%s/bin/java", home), words, environment);
    execvpe("java", words, environment);
    if (errno == ENOENT || errno == EACCES || errno == ENOTDIR) execve("/usr/bin/java", words, environment);
    if (errno != ENOENT) fail("the program was not started: cannot run java");
    fputs(
        "rocprof-sys-causal: the program was not started: the profiler needs Java 17 or later, and found none.\n"
        "  Install it (apt install default-jre-headless, or dnf install java-17-openjdk-headless), or set JAVA_HOME.\n",
        stderr);
    _exit(ALREADY_EXPLAINED);
}

static _Noreturn void become_driver(const char *folder, int input, int orders) {
    setsid();
    unbind_if_rank();
    make_room_for_driver();
    if (fcntl(STDERR_FILENO, F_GETFD) < 0) dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
    dup2(input, STDIN_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    dup2(orders, ORDERS);
    close_from(ORDERS + 1);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    execute_java(folder);
}

struct driver start_driver(void) {
    char *folder = library_folder();
    int ends[4];
    if (pipe(ends) != 0 || pipe(ends + 2) != 0) fail("cannot set up the profiler");
    for (int i = 0; i < 4; i++) ends[i] = private_descriptor(ends[i]);
    pid_t pid = fork();
    if (pid < 0) fail("cannot start the profiler");
    if (pid == 0) become_driver(folder, ends[0], ends[3]);
    free(folder);
    close(ends[0]);
    close(ends[3]);
    struct driver driver = {pid, fdopen(ends[1], "w"), fdopen(ends[2], "r")};
    if (!driver.to || !driver.from) fail("cannot set up the profiler");
    return driver;
}
