/* Makes a call return through the shim, by replacing its return address with that of a pad. A pad stands for one return
 * address for ever, so it is right in any thread and on any stack, however often it is used or jumped over. */
#pragma once
#include "platform/kernel.h"

void prepare_returns(void);

/* The rest is async-signal-safe. This one says whether the call now returns through a pad. */
bool divert_return(uintptr_t *slot);
/* The address itself, unless it lies in a pad. */
uintptr_t true_return_address(uintptr_t address);
static inline bool is_diverted(uintptr_t address) { return true_return_address(address) != address; }
