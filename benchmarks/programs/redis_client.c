/* Increments a counter on a local Redis for some seconds, and fails on any wrong answer.
 *
 *     redis_client SOCKET SECONDS
 */
#include <coz.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

int main(int argc, char **argv) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (argc != 3) return 2;
    snprintf(address.sun_path, sizeof address.sun_path, "%s", argv[1]);
    int server = socket(AF_UNIX, SOCK_STREAM, 0);
    for (int tries = 0; connect(server, (struct sockaddr *)&address, sizeof address) != 0; usleep(50000))
        if (++tries == 100) return 1;
    long count = 0;
    for (time_t end = time(NULL) + strtol(argv[2], NULL, 10); time(NULL) < end;) {
        char reply[32] = "";
        if (dprintf(server, "INCR count\r\n") < 0 || read(server, reply, sizeof reply - 1) <= 0) return 1;
        if (strtol(reply + 1, NULL, 10) != ++count) return 1;
        COZ_PROGRESS_NAMED("reply");
    }
    printf("%ld\n", count);
    return dprintf(server, "SHUTDOWN NOSAVE\r\n") < 0;
}
