#include "case.h"

char **arguments;
static struct {
    const char *name;
    void (*body)(void);
} cases[128];
static int case_count;
static _Atomic size_t *visits;

void add_case(const char *name, void (*body)(void)) {
    cases[case_count].name = name;
    cases[case_count++].body = body;
}

void compute(long microseconds) {
    for (long i = 0, x = 1; i < microseconds * 700; i++) __asm__ volatile("" : "=r"(x) : "0"(x * x + 3)); // computing
}

bool step(long microseconds) {
    int saved_errno = errno;
    compute(microseconds);
    if (visits) ++*visits;
    bool goes_on = access("stop", F_OK) != 0;
    errno = saved_errno;
    return goes_on;
}

void *keep_stepping(void *result) {
    while (step(300)) {
    }
    return result;
}

pthread_t spawn(void *(*body)(void *), void *argument) {
    pthread_t thread;
    EXPECT(pthread_create(&thread, NULL, body, argument) == 0);
    return thread;
}

int wait_for_child(pid_t child) {
    int status;
    EXPECT(child > 0 && waitpid(child, &status, 0) == child);
    return status;
}

int64_t nanos_on(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

int main(int argc, char **argv) {
    _Atomic size_t *(*counter)(int, const char *) = dlsym(RTLD_DEFAULT, "_coz_get_counter");
    if (counter) visits = counter(1, "step");
    arguments = argv;
    for (int i = 0; argc > 1 && i < case_count; i++) {
        if (strcmp(cases[i].name, argv[1]) != 0) continue;
        cases[i].body();
        puts("finished");
        return 0;
    }
    return 2;
}

CASE(plain) {
    pthread_t other = spawn(keep_stepping, NULL);
    keep_stepping(NULL);
    pthread_join(other, NULL);
}
