/* Opens the interpreter as a library and runs a script. With VERSION, it only claims to be an interpreter. */
#include <dlfcn.h>
#include <unistd.h>

#ifdef VERSION
const char *Py_GetVersion(void) { return VERSION " (main)"; }

int main(void) {
    for (volatile unsigned state = 1; access("stop", F_OK) != 0;)
        for (int i = 0; i < 1000000; i++) state = state * 69069 + 1; // native
}
#else
int main(int count, char **words) {
    void *library = dlopen(words[1], RTLD_NOW | RTLD_GLOBAL);
    return ((int (*)(int, char **))dlsym(library, "Py_BytesMain"))(count - 1, words + 1);
}
#endif
