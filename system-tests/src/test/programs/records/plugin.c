void step(void) {
    for (volatile int i = 0; i < ROUNDS; i++)
        ;
}
