/* Opens ./plugin.so with the flags that it was built with, and runs it. */
#define _GNU_SOURCE
#include <coz.h>
#include <dlfcn.h>
#include <stdio.h>

static void visit(void) { COZ_PROGRESS; }

int main(void) {
    int (*run)(void (*)(void)) = dlsym(dlopen("./plugin.so", FLAGS), "run");
    printf("%d\n", run(visit));
}
