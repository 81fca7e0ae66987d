/* Reads and changes code that other threads may be running. Async-signal-safe. */
#pragma once
#include "platform/kernel.h"

/* False also if nothing is mapped there. */
bool code_is(uintptr_t address, const uint8_t *bytes, size_t count);

/* The bytes that change within each fetch block do so at once. Returns 0, or a negative errno value. */
long write_live_code(uintptr_t address, const uint8_t *bytes, size_t count);
