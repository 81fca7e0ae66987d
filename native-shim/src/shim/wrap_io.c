/* Calls that move data through a descriptor, and those that change what a descriptor is. */
#include "calls.h"
#include "descriptors.h"
#include "symbols.h"

#include <fcntl.h>
#include <mqueue.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/msg.h>
#include <sys/sem.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <sys/uio.h>
#include <unistd.h>

static struct thread *begin_io(const struct registers *caller, int descriptor) {
    return begin_call(caller, descriptor_kind(descriptor), NO_TIMEOUT);
}

static void end_input(struct thread *thread, int descriptor, bool received) {
    if (!thread) return;
    enum wait_kind kind = descriptor_kind(descriptor);
    end_call_answering(thread, kind, kind == FOR_OUTSIDE && received ? take_request(descriptor) : (struct request){0});
}

static void end_output(struct thread *thread, int descriptor) {
    end_call(thread);
    if (thread) note_request(descriptor);
}

#define WRAP_INPUT(type, name, parameters, arguments)                                                                  \
    EXPORT type name parameters {                                                                                      \
        struct thread *thread = begin_io(CALLER, fd);                                                                  \
        type result = REAL(name) arguments;                                                                            \
        end_input(thread, fd, result >= 0);                                                                            \
        return result;                                                                                                 \
    }

#define WRAP_OUTPUT(type, name, parameters, arguments)                                                                 \
    EXPORT type name parameters {                                                                                      \
        struct thread *thread = begin_io(CALLER, fd);                                                                  \
        type result = REAL(name) arguments;                                                                            \
        end_output(thread, fd);                                                                                        \
        return result;                                                                                                 \
    }

/* What programs built with _FORTIFY_SOURCE call instead. */
ssize_t __read_chk(int fd, void *data, size_t size, size_t room);
ssize_t __pread_chk(int fd, void *data, size_t size, off_t at, size_t room);
ssize_t __pread64_chk(int fd, void *data, size_t size, off_t at, size_t room);
ssize_t __recv_chk(int fd, void *data, size_t size, size_t room, int flags);
ssize_t __recvfrom_chk(int fd, void *data, size_t size, size_t room, int flags, struct sockaddr *from,
                       socklen_t *length);

#define VECTORS int fd, const struct iovec *vectors, int count

/* clang-format off */
WRAP_INPUT(ssize_t, read, (int fd, void *data, size_t size), (fd, data, size))
WRAP_INPUT(ssize_t, __read_chk, (int fd, void *data, size_t size, size_t room), (fd, data, size, room))
WRAP_INPUT(ssize_t, pread, (int fd, void *data, size_t size, off_t at), (fd, data, size, at))
WRAP_INPUT(ssize_t, pread64, (int fd, void *data, size_t size, off_t at), (fd, data, size, at))
WRAP_INPUT(ssize_t, __pread_chk, (int fd, void *data, size_t size, off_t at, size_t room), (fd, data, size, at, room))
WRAP_INPUT(ssize_t, __pread64_chk, (int fd, void *data, size_t size, off_t at, size_t room), (fd, data, size, at, room))
WRAP_INPUT(ssize_t, readv, (VECTORS), (fd, vectors, count))
WRAP_INPUT(ssize_t, preadv, (VECTORS, off_t at), (fd, vectors, count, at))
WRAP_INPUT(ssize_t, preadv64, (VECTORS, off_t at), (fd, vectors, count, at))
WRAP_INPUT(ssize_t, preadv2, (VECTORS, off_t at, int flags), (fd, vectors, count, at, flags))
WRAP_INPUT(ssize_t, preadv64v2, (VECTORS, off_t at, int flags), (fd, vectors, count, at, flags))
WRAP_INPUT(ssize_t, recv, (int fd, void *data, size_t size, int flags), (fd, data, size, flags))
WRAP_INPUT(ssize_t, __recv_chk, (int fd, void *data, size_t size, size_t room, int flags), (fd, data, size, room, flags))
WRAP_INPUT(ssize_t, recvfrom, (int fd, void *data, size_t size, int flags, __SOCKADDR_ARG from, socklen_t *length),
           (fd, data, size, flags, from, length))
WRAP_INPUT(ssize_t, __recvfrom_chk,
           (int fd, void *data, size_t size, size_t room, int flags, struct sockaddr *from, socklen_t *length),
           (fd, data, size, room, flags, from, length))
WRAP_INPUT(ssize_t, recvmsg, (int fd, struct msghdr *message, int flags), (fd, message, flags))
WRAP_INPUT(int, recvmmsg, (int fd, struct mmsghdr *messages, unsigned count, int flags, struct timespec *timeout),
           (fd, messages, count, flags, timeout))
WRAP_INPUT(int, eventfd_read, (int fd, eventfd_t *value), (fd, value))

WRAP_OUTPUT(ssize_t, write, (int fd, const void *data, size_t size), (fd, data, size))
WRAP_OUTPUT(ssize_t, pwrite, (int fd, const void *data, size_t size, off_t at), (fd, data, size, at))
WRAP_OUTPUT(ssize_t, pwrite64, (int fd, const void *data, size_t size, off_t at), (fd, data, size, at))
WRAP_OUTPUT(ssize_t, writev, (VECTORS), (fd, vectors, count))
WRAP_OUTPUT(ssize_t, pwritev, (VECTORS, off_t at), (fd, vectors, count, at))
WRAP_OUTPUT(ssize_t, pwritev64, (VECTORS, off_t at), (fd, vectors, count, at))
WRAP_OUTPUT(ssize_t, pwritev2, (VECTORS, off_t at, int flags), (fd, vectors, count, at, flags))
WRAP_OUTPUT(ssize_t, pwritev64v2, (VECTORS, off_t at, int flags), (fd, vectors, count, at, flags))
WRAP_OUTPUT(ssize_t, send, (int fd, const void *data, size_t size, int flags), (fd, data, size, flags))
WRAP_OUTPUT(ssize_t, sendto, (int fd, const void *data, size_t size, int flags, __CONST_SOCKADDR_ARG to, socklen_t length),
            (fd, data, size, flags, to, length))
WRAP_OUTPUT(ssize_t, sendmsg, (int fd, const struct msghdr *message, int flags), (fd, message, flags))
WRAP_OUTPUT(int, sendmmsg, (int fd, struct mmsghdr *messages, unsigned count, int flags), (fd, messages, count, flags))
WRAP_OUTPUT(ssize_t, sendfile, (int fd, int from, off_t *at, size_t size), (fd, from, at, size))
WRAP_OUTPUT(ssize_t, sendfile64, (int fd, int from, off_t *at, size_t size), (fd, from, at, size))
WRAP_OUTPUT(int, eventfd_write, (int fd, eventfd_t value), (fd, value))
WRAP_OUTPUT(int, timerfd_settime, (int fd, int flags, const struct itimerspec *timer, struct itimerspec *old),
            (fd, flags, timer, old))

WRAP_WAIT(FOR_OUTSIDE, int, fsync, (int fd), (fd))
WRAP_WAIT(FOR_OUTSIDE, int, fdatasync, (int fd), (fd))
WRAP_WAIT(FOR_OUTSIDE, int, syncfs, (int fd), (fd))
WRAP_WAIT(FOR_OUTSIDE, int, msync, (void *start, size_t size, int flags), (start, size, flags))
WRAP_WAIT(FOR_OUTSIDE, int, sync_file_range, (int fd, off_t at, off_t size, unsigned flags), (fd, at, size, flags))
WRAP_WAIT(FOR_PEER, int, flock, (int fd, int operation), (fd, operation))
WRAP_WAIT(FOR_PEER, ssize_t, splice, (int in, off_t *from, int out, off_t *to, size_t size, unsigned flags),
          (in, from, out, to, size, flags))
WRAP_WAIT(FOR_PEER, int, mq_send, (mqd_t queue, const char *data, size_t size, unsigned rank), (queue, data, size, rank))
WRAP_WAIT(FOR_PEER, ssize_t, mq_receive, (mqd_t queue, char *data, size_t size, unsigned *rank), (queue, data, size, rank))
WRAP_WAIT(FOR_PEER, int, msgsnd, (int queue, const void *data, size_t size, int flags), (queue, data, size, flags))
WRAP_WAIT(FOR_PEER, ssize_t, msgrcv, (int queue, void *data, size_t size, long type, int flags),
          (queue, data, size, type, flags))
WRAP_WAIT(FOR_PEER, int, semop, (int set, struct sembuf *operations, size_t count), (set, operations, count))
/* clang-format on */

/* Whom such a call waited for shows only in the connection that it made. */
#define WRAP_CONNECTING(name, connection, parameters, arguments)                                                       \
    EXPORT int name parameters {                                                                                       \
        struct thread *thread = begin_call(CALLER, FOR_PEER, NO_TIMEOUT);                                              \
        int result = REAL(name) arguments;                                                                             \
        forget_descriptor(connection);                                                                                 \
        end_call_as(thread, descriptor_kind(connection));                                                              \
        return result;                                                                                                 \
    }

WRAP_CONNECTING(listen, fd, (int fd, int backlog), (fd, backlog))
WRAP_CONNECTING(connect, fd, (int fd, __CONST_SOCKADDR_ARG to, socklen_t length), (fd, to, length))
WRAP_CONNECTING(accept, result, (int fd, __SOCKADDR_ARG from, socklen_t *length), (fd, from, length))
WRAP_CONNECTING(accept4, result, (int fd, __SOCKADDR_ARG from, socklen_t *length, int flags), (fd, from, length, flags))

/* Closing may wake a reader, with the end of its input. */
#define WRAP_CLOSING(name, closed, parameters, arguments)                                                              \
    EXPORT int name parameters {                                                                                       \
        if (!skips_boundary()) before_waking(CALLER);                                                                  \
        if (this_thread) forget_descriptor(closed);                                                                    \
        return REAL(name) arguments;                                                                                   \
    }

WRAP_CLOSING(close, fd, (int fd), (fd))
WRAP_CLOSING(dup2, to, (int from, int to), (from, to))
WRAP_CLOSING(dup3, to, (int from, int to, int flags), (from, to, flags))
WRAP_CLOSING(fclose, stream->_fileno, (FILE * stream), (stream))

/* stdio reaches the kernel unseen, so its calls count as input or output when the buffer shows that they will. */
#define WRAP_STREAM(type, name, reaches_kernel, parameters, arguments)                                                 \
    EXPORT type name parameters {                                                                                      \
        struct thread *thread = this_thread && (reaches_kernel) ? begin_io(CALLER, stream->_fileno) : NULL;            \
        type result = REAL(name) arguments;                                                                            \
        end_call(thread);                                                                                              \
        return result;                                                                                                 \
    }

static bool holds_less_than(const FILE *stream, size_t bytes) {
    return (size_t)(stream->_IO_read_end - stream->_IO_read_ptr) < bytes;
}

WRAP_STREAM(int, fflush, stream && stream->_IO_write_ptr > stream->_IO_write_base, (FILE * stream), (stream))
WRAP_STREAM(size_t, fread, holds_less_than(stream, size *count), (void *data, size_t size, size_t count, FILE *stream),
            (data, size, count, stream))
WRAP_STREAM(char *, fgets, holds_less_than(stream, 1), (char *text, int size, FILE *stream), (text, size, stream))
WRAP_STREAM(ssize_t, __getdelim, holds_less_than(stream, 1), (char **text, size_t *size, int end, FILE *stream),
            (text, size, end, stream))
