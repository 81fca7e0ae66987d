/* A program that knows nothing of the profiler: orders MODE COUNT [PLUGIN]. It prints how many orders it handled. */
#include <dlfcn.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define APART __attribute__((noinline, noipa))

static long count;
static atomic_long handled;
static jmp_buf escape;

APART void parse(void) {
    for (volatile long step = 0; step < 100000;) step++;
}

APART void price(void) {
    for (volatile long step = 0; step < 300000;) step++; /* hottest */
}

APART void handle(void) {
    parse();
    price();
    handled++; /* done */
}

APART void tiny(void) { handled++; }

APART void nap(int depth) {
    if (depth > 0) nap(depth - 1);
    usleep(1000);
    handled += depth == 0;
}

APART void give_up(void) {
    usleep(2000);
    handled++;
    longjmp(escape, 1);
}

APART void *serve(void *unused) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    for (long i = 0; i < count; i++) handle();
    return unused;
}

static void serve_everywhere(void) {
    pid_t child = fork();
    pthread_t thread;
    pthread_create(&thread, NULL, serve, NULL);
    serve(NULL);
    pthread_join(thread, NULL);
    if (child == 0) exit(0);
    waitpid(child, NULL, 0);
}

static void serve_plugin(const char *path) {
    void *plugin = dlopen(path, RTLD_NOW);
    void (*hook)(void) = (void (*)(void))dlsym(plugin, "plugin_hook");
    for (long i = 0; i < count; i++) handle(), hook(), usleep(1000);
    dlclose(plugin);
}

/* Until the file "stop" exists. Another thread is at work meanwhile. */
static void reload_plugin(const char *path) {
    pthread_t thread;
    pthread_create(&thread, NULL, serve, NULL);
    while (access("stop", F_OK) != 0) {
        void *plugin = dlopen(path, RTLD_NOW);
        void (*hook)(void) = (void (*)(void))dlsym(plugin, "plugin_hook");
        for (int i = 0; i < 10; i++) hook(), usleep(100);
        dlclose(plugin);
    }
    pthread_join(thread, NULL);
}

int main(int argc, char **argv) {
    const char *mode = argv[1];
    count = strtol(argv[2], NULL, 10);
    if (!strcmp(mode, "one")) serve(NULL);
    if (!strcmp(mode, "everywhere")) serve_everywhere();
    if (!strcmp(mode, "reload") && argc > 3) reload_plugin(argv[3]);
    if (!strcmp(mode, "plugin") && argc > 3) serve_plugin(argv[3]);
    for (long i = 0; !strcmp(mode, "paced") && i < count; i++) handle(), usleep(1000);
    for (long i = 0; !strcmp(mode, "tiny") && i < count; i++) tiny();
    for (long i = 0; !strcmp(mode, "naps") && i < count; i += 2) nap(2), usleep(3000), nap(2);
    while (!strcmp(mode, "jumps") && handled < count)
        if (!setjmp(escape)) give_up();
    printf("%ld handled, next descriptor %d\n", handled, dup(0));
    return 0;
}
