/* What every part of the starter needs: a way to give up, and descriptors that the program will not notice. */
#include "starter.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FIRST_PRIVATE_DESCRIPTOR = 10 };

pid_t starter_pid;

static const char *remedy_for(int error) {
    switch (error) {
    case EMFILE:
        return "Raise the limit on open files, ulimit -n.";
    case EAGAIN:
        return "Raise the limit on processes, ulimit -u, or the cgroup's pids.max.";
    case ENOMEM:
        return "Free some memory, or raise ulimit -v.";
    case EPERM:
    case ENOSYS:
        return "A seccomp filter is the likely cause. Run the profiler outside it.";
    default:
        return "Check the installation, and that /proc is mounted.";
    }
}

void fail(const char *what) {
    fprintf(stderr, "rocprof-sys-causal: %s: %s.\n  %s\n", what, strerror(errno), remedy_for(errno));
    _exit(getpid() == starter_pid ? 1 : ALREADY_EXPLAINED);
}

int private_descriptor(int descriptor) {
    int moved = descriptor < 0 ? -1 : fcntl(descriptor, F_DUPFD_CLOEXEC, FIRST_PRIVATE_DESCRIPTOR);
    /* That is how fcntl() says that the limit is below the number asked for. */
    if (moved < 0 && errno == EINVAL) errno = EMFILE;
    if (moved < 0) fail("cannot set up the profiler");
    close(descriptor);
    return moved;
}

void close_from(int first) {
    DIR *listing = opendir("/proc/self/fd");
    if (!listing) fail("cannot read /proc");
    for (const struct dirent *entry; (entry = readdir(listing));) {
        int descriptor = (int)strtol(entry->d_name, NULL, 10);
        if (descriptor >= first && descriptor != dirfd(listing)) close(descriptor);
    }
    closedir(listing);
}
