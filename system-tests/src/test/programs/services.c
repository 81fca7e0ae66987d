/* A server or, with -DCLIENT, its client, which marks progress. Either may start first. The server has nine tenths of
 * the work. Each runs until a file appears, and then ends with a status:
 *
 *     services FILE STATUS
 */
#include <coz.h>
#include <poll.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define WORK(us)                                                                                                       \
    for (uint64_t x = 1, n = (us)*UINT64_C(750); n; n--)                                                               \
    __asm__ volatile("" : "=r"(x) : "0"(x * 6364136223846793005U + 1))

static const struct sockaddr_un ADDRESS = {.sun_family = AF_UNIX, .sun_path = "socket"};
static const char *last_file;

static int goes_on(void) { return access(last_file, F_OK) != 0; }

#ifdef CLIENT
static void run(void) {
    for (; goes_on(); usleep(20000)) {
        int server = socket(AF_UNIX, SOCK_STREAM, 0);
        char byte = 0;
        if (connect(server, (const struct sockaddr *)&ADDRESS, sizeof ADDRESS) == 0) {
            while (goes_on() && send(server, &byte, 1, MSG_NOSIGNAL) == 1 && read(server, &byte, 1) == 1) {
                WORK(200);
                COZ_PROGRESS;
            }
        }
        close(server);
    }
}
#else
static void run(void) {
    int listener = socket(AF_UNIX, SOCK_STREAM, 0);
    unlink(ADDRESS.sun_path);
    if (bind(listener, (const struct sockaddr *)&ADDRESS, sizeof ADDRESS) != 0 || listen(listener, 8) != 0) exit(99);
    while (goes_on()) {
        if (poll(&(struct pollfd){.fd = listener, .events = POLLIN}, 1, 20) != 1) continue;
        int client = accept(listener, NULL, NULL);
        for (char byte; goes_on() && read(client, &byte, 1) == 1; send(client, &byte, 1, MSG_NOSIGNAL)) {
            WORK(1800);
        }
        close(client);
    }
}
#endif

int main(int argc, char **argv) {
    if (argc != 3) return 99;
    last_file = argv[1];
    run();
    return (int)strtol(argv[2], NULL, 10);
}
