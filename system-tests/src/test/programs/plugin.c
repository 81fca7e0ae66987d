/* Built twice, with NAME as odd and as even. */
void NAME(void) {
    for (volatile int i = 0; i < 3000000; i++) {
    }
}
