/* A sample counts for its innermost frame in scope, so time in a library goes to the line that called it. */
#include "protocol/attribution.h"

bool attribute_frame(struct attribution *attribution, const struct row *row) {
    if (!row) return false; /* it may be in scope, so nothing outside it can claim the sample */
    if (!row->function) return true;
    if (attribution->function) {
        attribution->caller = row->line ? row->line : row->function;
        return false;
    }
    attribution->function = row->function;
    attribution->line = row->line;
    attribution->caller = row->inlined_at;
    return !row->inlined_at;
}
