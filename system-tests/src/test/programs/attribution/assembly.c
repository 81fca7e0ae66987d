/* Spends its time in code that a plain reading of unwind rules cannot leave, until a file named "stop" appears. */
#include <dlfcn.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { N = 200 };
static double a[N * N], b[N * N], c[N * N];

/* Leaves a return address in the part of the stack that the generated code takes and never writes. */
__attribute__((noinline)) static int has_to_stop(void) {
    int (*volatile check)(const char *, int) = access;
    return check("stop", F_OK) == 0;
}

int main(int argc, char **argv) {
    /* push %rbp; xor %ebp,%ebp; sub $0x100,%rsp; again: dec %rdi; jnz again; add $0x100,%rsp; pop %rbp; ret */
    static const char CODE[] = "\x55\x31\xed\x48\x81\xec\0\1\0\0\x48\xff\xcf\x75\xfb\x48\x81\xc4\0\1\0\0\x5d\xc3";
    void *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    void (*generated)(long) = memcpy(page, CODE, sizeof CODE);
    void *library = argc > 1 ? dlopen(argv[1], RTLD_NOW) : NULL;
    void (*digest)(void *, size_t, void *) = library ? dlsym(library, "SHA512") : NULL;
    void (*multiply)(int, int, int, int, int, int, double, double *, int, double *, int, double, double *, int) =
        library ? dlsym(library, "cblas_dgemm") : NULL;
    while (!has_to_stop()) {
        if (digest) digest(a, sizeof a, c);                                     // digests
        if (multiply) multiply(101, 111, 111, N, N, N, 1, a, N, b, N, 0, c, N); // multiplies
        if (!library) generated(3000000);                                       // generates
    }
}
