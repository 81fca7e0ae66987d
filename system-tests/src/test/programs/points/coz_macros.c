/* Uses each macro of coz.h, with a semicolon and without. It is valid C89 and C++. */
#include <coz.h>

/* clang-format off */
int main(void) {
    int round;
    for (round = 0; round < 3; round++) {
#line 100 "coz_macros.c"
        COZ_PROGRESS
        COZ_BEGIN("request");
        COZ_PROGRESS_NAMED("named");
        COZ_PROGRESS_NAMED("named")
#ifdef COZ_PRE_BLOCK
        COZ_CATCH_UP;
        COZ_PRE_BLOCK;
        COZ_POST_BLOCK(round == 0);
#endif
        COZ_END("request")
    }
    return 0;
}
