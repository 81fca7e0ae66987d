/* Puts a label on an instruction of the line, so that nm tells where each copy of the line is. */
#define MARK(name) __asm__ volatile("mark_" #name "_%=: nop" ::: "memory")
#define INLINED static inline __attribute__((always_inline))
#define CALLED __attribute__((noinline))
