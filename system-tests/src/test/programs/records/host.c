/* Makes progress until a file named "stop" appears. Once a file named "load" does, the work is a plug-in's. */
#include <coz.h>
#include <dlfcn.h>
#include <unistd.h>

static void own_step(void) {
    for (volatile int own = 0; own < 200000; own++)
        ;
}

int main(void) {
    void (*step)(void) = own_step;
    while (access("stop", F_OK) != 0) {
        if (step == own_step && access("load", F_OK) == 0)
            *(void **)&step = dlsym(dlopen("./plugin.so", RTLD_NOW), "step");
        step();
        COZ_PROGRESS;
    }
}
