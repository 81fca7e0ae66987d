/* The driver's table from code addresses to location ids. The driver adds a function once a sample has shown it, so the
 * shim needs no debug information. Async-signal-safe. */
#pragma once
#include "protocol/layout.h"

/* NULL until the driver has looked the address up. Only its marks change once a row is published. */
const struct row *row_at(uint64_t code_address);
