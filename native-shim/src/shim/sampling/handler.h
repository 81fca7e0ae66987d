/* The signal that carries samples. It is the one that glibc reserves for cancelling threads: glibc lets no program
 * block it, wait for it or handle it, and runtimes that go round glibc, such as Go's, leave it alone for that reason.
 * So the program's masks and handlers are the real ones, and we keep no copy of them. Async-signal-safe. */
#pragma once
#include "platform/signal_frames.h"

/* Also after glibc may have installed its own handler, to which ours then passes all that is no sample. */
bool take_sample_signal(void);
/* From now on samples do nothing, even in the program that an exec starts. */
void give_up_sample_signal(void);
/* Puts the program's action back, unless something may still send a sample. */
void give_back_sample_signal(void);
/* From now on a sample is taken only if this function agrees. It runs on the stack that the thread was using. */
void screen_samples_with(bool (*admits)(const siginfo_t *info));
/* HotSpot probes memory while it walks a stack, and a fault that is blocked kills. */
void allow_faults_in_samples(void);

/* For rt_sigaction and rt_sigprocmask through syscall(), which would go round glibc's protection of the signal. */
long set_action_in_kernel(long number, long action, long old, long bytes);
long set_mask_in_kernel(long how, long set, long old, long bytes);
