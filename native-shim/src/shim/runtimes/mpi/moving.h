/* Tells an MPI library that copies a message, or reads or writes a file, from one that waits. */
#pragma once
#include "protocol/basics.h"

void find_movers(void);
/* Async-signal-safe. */
bool is_moving_data(uintptr_t pc);
