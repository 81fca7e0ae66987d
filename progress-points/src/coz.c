/*
 * Programs that link coz::coz need a libcoz.so to load. It exports nothing: coz.h finds the profiler's functions in the
 * preloaded shim, and does nothing where they are missing.
 */
__attribute__((used)) static const char origin[] = "libcoz.so of rocprof-sys-causal";
