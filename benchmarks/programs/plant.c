/* Preloaded into a real program, this puts a loop and a progress point in front of the library function HOST. The file
 * that $PLANT names holds two words: the loop's length, and the calls so far. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

static _Atomic long *words, *visits;
static long (*host)(long, long, long, long, long, long);

/* Coz's own header looks the counter up in the same way. */
__attribute__((constructor)) static void prepare(void) {
    static _Atomic long unseen;
    _Atomic long *(*counter)(int, const char *) = dlsym(RTLD_DEFAULT, "_coz_get_counter");
    visits = counter && counter(1, "visit") ? counter(1, "visit") : &unseen;
    words = mmap(NULL, 2 * sizeof *words, PROT_READ | PROT_WRITE, MAP_SHARED, open(getenv("PLANT"), O_RDWR), 0);
    host = dlsym(RTLD_NEXT, HOST);
}

long guest(long a, long b, long c, long d, long e, long f) __asm__(HOST);
long guest(long a, long b, long c, long d, long e, long f) {
    for (long left = words[0], x = 3; left > 0; left--) __asm__ volatile("" : "=r"(x) : "0"(x * x + 1)); // target: it
    words[1]++;
    ++*visits;
    return host(a, b, c, d, e, f);
}
