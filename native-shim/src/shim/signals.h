/* Owns the sampling signal while the program keeps its own view of that signal's handler, its masks and its signal
 * stacks. The signal is one that is ignored by default, so a stray one kills nothing. */
#pragma once
#include "thread.h"

enum { SAMPLE_SIGNAL = SIGURG };

bool take_sample_signal(void);
/* HotSpot probes memory while it walks a stack, and a fault that is blocked kills. */
void allow_faults_in_samples(void);
void take_thread_signals(struct thread *thread);
/* Returns whether our signal stack is out of use. */
bool return_thread_signals(struct thread *thread);

/* Around exec and spawn, which hand the real mask and disposition on to the new program. */
void show_program_signal_state(bool replaces_process);
void restore_sampling_signal_state(void);
