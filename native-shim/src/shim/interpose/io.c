/* Calls that move data through a descriptor, and those that change what a descriptor is. What such a call waits for
 * depends on where its descriptor leads. */
#include "interpose/descriptors.h"
#include "interpose/wrappers.h"

#include <fcntl.h>
#include <stdio.h>

static word await_input(const struct registers *caller, void *real, const word *words, int descriptor) {
    /* A wait for something outside earns from its start, and one for a client must not. */
    struct books *books =
        begin_paced_call(caller, served_on(descriptor) ? FOR_PEER : descriptor_kind(descriptor), NO_TIMEOUT);
    word result = call_libc(real, words);
    if (!books) return result;
    enum wait_kind kind = descriptor_kind(descriptor);
    bool is_answer = kind == FOR_OUTSIDE && ((int)result >= 0 || served_on(descriptor));
    end_call_answering(books, kind, is_answer ? take_exchange(descriptor) : (struct exchange){0});
    return result;
}

static word follow_input(const struct registers *caller, void *real, const word *words) {
    return await_input(caller, real, words, (int)words[0]);
}

static word follow_output(const struct registers *caller, void *real, const word *words) {
    struct books *books = begin_paced_call(caller, descriptor_kind((int)words[0]), NO_TIMEOUT);
    word result = call_libc(real, words);
    end_call(books);
    if (books) note_exchange((int)words[0]);
    return result;
}

static word input(const struct registers *caller, void *real, const word *words) {
    word result = paced(caller, real, words, follow_input);
    if ((int)result > 0) note_input(served_on((int)words[0]));
    return result;
}

static word output(const struct registers *caller, void *real, const word *words) {
    struct answer_part part = begin_output(served_on((int)words[0]));
    word result = paced(caller, real, words, follow_output);
    end_output(part);
    return result;
}

/* From one descriptor to another, of which either may be the slow one. */
static word transfer(const struct registers *caller, void *real, const word *words, size_t other_at) {
    bool is_outside =
        descriptor_kind((int)words[0]) == FOR_OUTSIDE && descriptor_kind((int)words[other_at]) == FOR_OUTSIDE;
    struct answer_part part = begin_output(served_on((int)words[other_at]));
    word result = waiting(caller, real, words, is_outside ? FOR_OUTSIDE : FOR_PEER);
    end_output(part);
    if ((int)result > 0) note_input(served_on((int)words[0]));
    return result;
}

/* Whom such a call waited for shows only in the descriptor that it made or changed. */
static word connecting(const struct registers *caller, void *real, const word *words, bool returns_descriptor) {
    struct books *books = begin_call(caller, FOR_PEER, NO_TIMEOUT);
    word result = call_libc(real, words);
    int descriptor = (int)(returns_descriptor ? result : words[0]);
    forget_descriptor(descriptor);
    if (!books) return result;
    enum wait_kind kind = descriptor_kind(descriptor);
    if (kind == FOR_OUTSIDE && served_on(descriptor)) note_idleness(&books->call);
    end_call_as(books, kind);
    return result;
}

/* A listening socket may be inherited, and a connection may be accepted unseen, so either call tells the port. */
static word serving(const struct registers *caller, void *real, const word *words, bool returns_descriptor) {
    word result = connecting(caller, real, words, returns_descriptor);
    if ((int)result >= 0) note_listening((int)(returns_descriptor ? result : words[0]));
    return result;
}

/* Closing may wake a reader, with the end of its input. */
static word closing(const struct registers *caller, void *real, const word *words, size_t closed_at) {
    forget_descriptor((int)words[closed_at]);
    return waking(caller, real, words);
}

static word controlling(const struct registers *caller, void *real, const word *words) {
    int command = (int)words[1];
    if (command == F_SETLKW || command == F_OFD_SETLKW) return waiting(caller, real, words, FOR_PEER);
    return command == F_SETLK || command == F_OFD_SETLK ? waking(caller, real, words) : call_libc(real, words);
}

/* clang-format off */
#define INPUTS(F)                                                                                                      \
    F(read) F(__read_chk) F(pread) F(pread64) F(__pread_chk) F(__pread64_chk) F(readv) F(preadv) F(preadv64)           \
    F(preadv2) F(preadv64v2) F(recv) F(__recv_chk) F(recvfrom) F(__recvfrom_chk) F(recvmsg) F(recvmmsg) F(eventfd_read)
#define OUTPUTS(F)                                                                                                     \
    F(write) F(pwrite) F(pwrite64) F(writev) F(pwritev) F(pwritev64) F(pwritev2) F(pwritev64v2) F(send) F(sendto)      \
    F(sendmsg) F(sendmmsg) F(sendfile) F(sendfile64) F(vmsplice) F(eventfd_write) F(timerfd_settime)
#define OPENINGS(F)                                                                                                    \
    F(open) F(open64) F(__open_2) F(__open64_2) F(openat) F(openat64) F(__openat_2)               \
    F(__openat64_2) F(creat) F(creat64)
#define OUTSIDE_WAITS(F)                                                                                               \
    F(fsync) F(fdatasync) F(sync) F(syncfs) F(msync) F(sync_file_range) F(copy_file_range) F(readahead) F(fallocate)   \
    F(fallocate64) F(posix_fallocate) F(posix_fallocate64) F(truncate) F(truncate64) F(ftruncate) F(ftruncate64)       \
    F(aio_suspend) F(aio_suspend64) F(lio_listio) F(lio_listio64) F(tcdrain) F(tcsendbreak) F(getaddrinfo)             \
    F(getnameinfo) F(gai_suspend)
#define PEER_WAITS(F) F(flock) F(lockf) F(lockf64) F(mq_send) F(mq_receive) F(msgsnd) F(msgrcv) F(semop)
/* clang-format on */

#define INPUT(name) INTERPOSE(name, input)
#define OUTPUT(name) INTERPOSE(name, output)
#define OPENING(name) INTERPOSE(name, connecting, true)
#define OUTSIDE_WAIT(name) INTERPOSE(name, waiting, FOR_OUTSIDE)
#define PEER_WAIT(name) INTERPOSE(name, waiting, FOR_PEER)
INPUTS(INPUT)
OUTPUTS(OUTPUT)
OPENINGS(OPENING)
OUTSIDE_WAITS(OUTSIDE_WAIT)
PEER_WAITS(PEER_WAIT)
INTERPOSE(splice, transfer, 2)
INTERPOSE(tee, transfer, 1)
INTERPOSE(accept, serving, true)
INTERPOSE(accept4, serving, true)
INTERPOSE(listen, serving, false)
INTERPOSE(connect, connecting, false)
INTERPOSE(close, closing, 0)
INTERPOSE(dup2, closing, 1)
INTERPOSE(dup3, closing, 1)
INTERPOSE(shutdown, waking)
INTERPOSE(fcntl, controlling)
INTERPOSE(fcntl64, controlling)

EXPORT int fclose(FILE *stream) {
    if (this_books) forget_descriptor(stream->_fileno);
    return (int)waking(CALLER, REAL(fclose), (const word[LIBC_WORDS]){(word)stream});
}

/* stdio reaches the kernel unseen, so its calls count as input or output when the buffer shows that they will. */
static word reading(const struct registers *caller, void *real, const word *words, size_t stream_at, word bytes) {
    const FILE *stream = (const FILE *)words[stream_at];
    if (!this_books || stream->_IO_read_end - stream->_IO_read_ptr >= bytes) return call_libc(real, words);
    int descriptor = stream->_fileno;
    struct served *connection = served_on(descriptor);
    if (!connection) return waiting(caller, real, words, descriptor_kind(descriptor));
    word result = await_input(caller, real, words, descriptor);
    if (!(stream->_flags & (_IO_EOF_SEEN | _IO_ERR_SEEN))) note_input(connection);
    return result;
}

static word flushing(const struct registers *caller, void *real, const word *words) {
    const FILE *stream = (const FILE *)words[0];
    if (!this_books || !stream || stream->_IO_write_ptr <= stream->_IO_write_base) return call_libc(real, words);
    struct answer_part part = begin_output(served_on(stream->_fileno));
    word result = waiting(caller, real, words, descriptor_kind(stream->_fileno));
    end_output(part);
    return result;
}

INTERPOSE(fflush, flushing)
INTERPOSE(fflush_unlocked, flushing)
INTERPOSE(fread, reading, 3, b *c)
INTERPOSE(fread_unlocked, reading, 3, b *c)
INTERPOSE(__fread_chk, reading, 4, c *d)
INTERPOSE(__fread_unlocked_chk, reading, 4, c *d)
INTERPOSE(fgets, reading, 2, 1)
INTERPOSE(fgets_unlocked, reading, 2, 1)
INTERPOSE(__fgets_chk, reading, 3, 1)
INTERPOSE(__fgets_unlocked_chk, reading, 3, 1)
INTERPOSE(getline, reading, 2, 1)
INTERPOSE(getdelim, reading, 3, 1)
INTERPOSE(__getdelim, reading, 3, 1)
INTERPOSE(__uflow, reading, 0, 1)
