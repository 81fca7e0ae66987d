/* Once the file "ready" is there, holds up the first allocation, which is the loader's on a borrowed thread, from
 * making the file "borrowed" until the file "go" appears. */
#include <fcntl.h>
#include <unistd.h>

void *__libc_malloc(size_t bytes); // NOLINT(bugprone-reserved-identifier)

void *malloc(size_t bytes) {
    if (access("ready", F_OK) == 0) close(creat("borrowed", 0644));
    while (access("ready", F_OK) == 0 && access("go", F_OK) != 0) usleep(1000);
    return __libc_malloc(bytes);
}
