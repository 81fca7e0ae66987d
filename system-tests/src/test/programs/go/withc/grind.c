#include "grind.h"

void back(void);

void grind(void) {
    for (volatile int i = 0; i < 500000; i++) continue; /* grinds */
    back();
}
