/* truth CASE SECONDS [PERCENT]: programs on which plain pauses give a wrong gain. The marked line does PERCENT of its
 * work. A case with one thread prints the share of its time that the marked line took, and the open load its latency.
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <liburing.h>
#include <math.h>
#include <netinet/in.h>
#include <pthread.h>
#include <rocprofiler-systems/causal.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#define WORK(n)                                                                                                        \
    for (long left = (n), x = 3; left > 0; left--) __asm__ volatile("" : "=r"(x) : "0"(x * x))
/* Runs the statement, then some other work, until the time is up. */
#define TIMED(statement, other_work)                                                                                   \
    for (double from; (from = now()) < end;) {                                                                         \
        statement;                                                                                                     \
        marked += now() - from;                                                                                        \
        finish_visit(other_work);                                                                                      \
    }

enum { PAGE = 4096, PAGES = 2048, QUEUE_DEPTH = 2000 };

static double end, marked;
static long percent = 100;
static atomic_long asked, answered;
static sem_t items, room;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void start(void *(*routine)(void *)) {
    pthread_t thread;
    pthread_create(&thread, NULL, routine, NULL);
}

__attribute__((noinline)) static void finish_visit(long work) {
    WORK(work); // other work
    ROCPROFSYS_CAUSAL_PROGRESS;
}

static void alone(void) {
    TIMED(WORK(15000 * percent), 500000) // alone
}

static void *serve(void *unused) {
    for (long n = 1;; n++) {
        while (asked < n) continue;
        WORK(6000 * percent); // served
        answered = n;
    }
    return unused;
}

static void spin(void) {
    start(serve);
    for (long n = 1; now() < end; n++) {
        asked = n;
        while (answered < n) continue; // spinning
        finish_visit(0);
    }
}

static void *consume(void *unused) {
    for (;; sem_post(&room)) {
        sem_wait(&items);
        WORK(425000);
    }
    return unused;
}

static void queue(void) {
    sem_init(&room, 0, QUEUE_DEPTH);
    start(consume);
    for (; now() < end; finish_visit(0)) {
        WORK(5000 * percent); // queue
        sem_wait(&room);
        sem_post(&items);
    }
}

static void calls(void) {
    int sink = open("/dev/null", O_WRONLY);
    for (double from; (from = now()) < end; finish_visit(3000)) {
        WORK(30 * percent); // calls
        marked += now() - from;
        if (write(sink, "", 1) < 0) abort();
    }
}

/* Asks an echo server on this machine, whose port takes the place of the percentage. */
static void client(void) {
    struct sockaddr_in server = {AF_INET, htons((uint16_t)percent), {htonl(INADDR_LOOPBACK)}, {0}};
    int connection = socket(AF_INET, SOCK_STREAM, 0);
    if (connect(connection, (struct sockaddr *)&server, sizeof server)) abort();
    for (char byte = 0; now() < end; finish_visit(20000))
        if (write(connection, &byte, 1) != 1 || read(connection, &byte, 1) != 1) abort();
}

static int stored_file(int flags) {
    static char bytes[PAGE * PAGES] = {1};
    int file = open("data", O_RDWR | O_CREAT, 0644);
    if (write(file, bytes, sizeof bytes) < 0 || fsync(file)) abort();
    return open("data", O_RDWR | flags);
}

static void printing(void) {
    FILE *log = fdopen(stored_file(O_DSYNC), "w");
    setvbuf(log, NULL, _IOLBF, 0);
    TIMED(fprintf(log, "%f\n", marked), 200000) // printing
}

static volatile char *evicted(int file, char *pages) {
    static int next;
    if (++next % PAGES) return pages + (size_t)(next % PAGES) * PAGE;
    madvise(pages, (size_t)PAGE * PAGES, MADV_DONTNEED);
    posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
    return pages;
}

static void mapped(void) {
    int file = stored_file(0);
    char *pages = mmap(NULL, (size_t)PAGE * PAGES, PROT_READ, MAP_SHARED, file, 0);
    madvise(pages, (size_t)PAGE * PAGES, MADV_RANDOM);
    TIMED((void)*evicted(file, pages), 50000) // mapped
}

static void ring(void) {
    static char page[PAGE] __attribute__((aligned(PAGE)));
    struct io_uring uring;
    int file = stored_file(O_DIRECT);
    if (io_uring_queue_init(4, &uring, 0)) abort();
    for (double from; (from = now()) < end; finish_visit(100000)) {
        io_uring_prep_read(io_uring_get_sqe(&uring), file, page, PAGE, 0);
        io_uring_submit_and_wait(&uring, 1); // ring
        io_uring_cq_advance(&uring, 1);
        marked += now() - from;
    }
}

static double arrivals[QUEUE_DEPTH], latencies;

static void *answer(void *unused) {
    for (;; answered++) {
        sem_wait(&items);
        WORK(4000 * percent); // open
        ROCPROFSYS_CAUSAL_END("request");
        latencies += now() - arrivals[answered % QUEUE_DEPTH];
    }
    return unused;
}

/* Requests arrive at random, on a schedule of their own, and keep the server about half busy. */
static void open_load(void) {
    double from = now();
    WORK(40000000);
    double gap = 2 * (now() - from) / 100;
    start(answer);
    for (double at = now(); at < end; at -= gap * log(1 - drand48())) {
        struct timespec due = {(time_t)at, (long)((at - floor(at)) * 1e9)};
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
        arrivals[asked++ % QUEUE_DEPTH] = now();
        ROCPROFSYS_CAUSAL_BEGIN("request");
        sem_post(&items);
    }
    printf("%f\n", 1e3 * latencies / (double)answered);
    exit(0);
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(void);
    } CASES[] = {{"alone", alone},   {"spin", spin}, {"queue", queue},    {"calls", calls},  {"printing", printing},
                 {"mapped", mapped}, {"ring", ring}, {"open", open_load}, {"client", client}};
    double seconds = atof(argv[2]);
    if (argc > 3) percent = atol(argv[3]);
    sem_init(&items, 0, 0);
    end = now() + seconds;
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++)
        if (!strcmp(argv[1], CASES[i].name)) CASES[i].run();
    printf("%f\n", marked / seconds);
}
