/* The hooks by which Coz's header tells of waits that no wrapper sees, such as those of a program's own scheduler. */
#include "interpose/calls.h"

EXPORT void _coz_add_delays(void) {
    if (!skips_boundary()) before_waking(CALLER);
}

EXPORT void _coz_pre_block(void) { begin_open_wait(CALLER, SPINNING); }
EXPORT void _coz_post_block(int woken_by_peer) { end_call_as(this_books, woken_by_peer ? SPINNING : FOR_TIMEOUT); }
