/* Loads markers.c and its libraries late, as an interpreter does. */
#include <dlfcn.h>

int main(int count, char **words) {
    void *library = count > 1 ? dlopen(words[1], RTLD_LAZY) : 0;
    return library ? ((int (*)(const char *))dlsym(library, "mark"))("") : 2;
}
