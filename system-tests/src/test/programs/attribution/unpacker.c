/* Loads a library, takes its file away at once in the way that is named, and runs it until "stop" appears. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

int main(int argc, char **argv) {
    char path[64] = "./unpacked.so";
    if (argc < 2) return 2;
    int in_memory = strcmp(argv[1], "memfd") == 0;
    int copy = in_memory ? memfd_create("unpacked", 0) : open(path, O_WRONLY | O_CREAT, 0700);
    if (sendfile(copy, open("library.so", O_RDONLY), NULL, 1 << 30) <= 0) return 1;
    if (in_memory) snprintf(path, sizeof path, "/proc/self/fd/%d", copy);
    void *library = dlopen(path, RTLD_NOW);
    close(copy);
    if (!in_memory) unlink(path);
    if (strcmp(argv[1], "replaced") == 0) close(open(path, O_WRONLY | O_CREAT, 0700));
    /* The shim lists the libraries anew after this. */
    dlclose(dlopen("libm.so.6", RTLD_NOW));
    void (*work)(void) = dlsym(library, "work");
    while (access("stop", F_OK) != 0) work();
}
