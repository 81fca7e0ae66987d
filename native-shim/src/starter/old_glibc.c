/* glibc 2.34 gave its entry point a new version, which would keep the starter from loading on older systems. The old
 * version differs only in how constructors are run, and the starter has none. */
#if defined(__x86_64__)
__asm__(".symver start_main, __libc_start_main@GLIBC_2.2.5");
#else
__asm__(".symver start_main, __libc_start_main@GLIBC_2.17");
#endif

int start_main(void *entry, long count, void *words, void *init, void *fini, void *loader_fini, void *stack_end);

int __wrap___libc_start_main(void *entry, long count, void *words, void *init, void *fini, void *loader_fini,
                             void *stack_end) {
    return start_main(entry, count, words, init, fini, loader_fini, stack_end);
}
