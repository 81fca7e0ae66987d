/* The one rule for what a stack counts for. The shim applies it as it walks a stack. The driver loads this same code as
 * a library, since it must also attribute the first samples of each function, for which the shim had no rows yet. */
#pragma once
#include "protocol/layout.h"

/* Takes the next frame outward, and returns whether frames further out can still change the attribution. */
bool attribute_frame(struct attribution *attribution, const struct row *row);
