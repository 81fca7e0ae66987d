/* Has a function of its own with the name of one that the shim wraps. */
int pause(int seconds) { return seconds + 40; }

int run(void) { return pause(2); }
