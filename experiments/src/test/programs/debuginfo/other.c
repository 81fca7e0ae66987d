#include "mark.h"

static CALLED long twin(long n) {
    MARK(twin_of_other);
    return n + 1;
}

INLINED void inlined_twin(void) { MARK(inlined_twin_of_other); }

long other(long n) {
    MARK(other);
    inlined_twin();
    return twin(n) * 2;
}
