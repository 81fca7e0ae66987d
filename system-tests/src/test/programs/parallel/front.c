/* With BODY, a large library that does all the work; otherwise the executable that hands over to it. */
void simulate(void);

#ifdef BODY
__asm__(".pushsection .text\n.fill 1048576, 1, 0xcc\n.popsection");

void simulate(void) {
    for (volatile long step = 0; step < 400000000; step++) continue; // works
}
#else
int main(void) {
    simulate(); // hands over
    return 0;
}
#endif
