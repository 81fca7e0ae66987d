/* Runs a command with a listening socket as its input: a port of this host, or a Unix socket's path. */
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/un.h>
#include <unistd.h>

int main(int count, char **arguments) {
    if (count < 3) return 2;
    struct sockaddr_in port = {AF_INET, htons(atoi(arguments[1])), {htonl(INADDR_LOOPBACK)}, {0}};
    struct sockaddr_un path = {AF_UNIX, ""};
    strncpy(path.sun_path, arguments[1], sizeof path.sun_path - 1);
    int listener = socket(port.sin_port ? AF_INET : AF_UNIX, SOCK_STREAM, 0);
    setsockopt(listener, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    int failed = port.sin_port ? bind(listener, (struct sockaddr *)&port, sizeof port)
                               : bind(listener, (struct sockaddr *)&path, sizeof path);
    if (failed || listen(listener, 16) != 0 || dup2(listener, 0) != 0) return 1;
    execv(arguments[2], arguments + 2);
    return 1;
}
