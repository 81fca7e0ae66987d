/* Tells whether a descriptor leads to a peer in the program or to something outside it. Async-signal-safe. */
#pragma once
#include "delay/books.h"
#include "interpose/requests.h"

/* FOR_PEER or FOR_OUTSIDE; FOR_PEER when in doubt. */
enum wait_kind descriptor_kind(int descriptor);
void forget_descriptor(int descriptor);
void forget_descriptors(void);

/* NULL unless it is a connection that the program has accepted, and requests are being watched for. */
struct served *served_on(int descriptor);
/* For a socket that has just begun to listen, or has just been accepted. */
void note_listening(int descriptor);

/* An exchange is a question to something outside, and its answer. This notes that the thread has just asked for
 * something there, and hands that back once, for the call that has waited for the answer. If it has waited for a
 * client, it is marked as idle. */
void note_exchange(int descriptor);
struct exchange take_exchange(int descriptor);

/* An epoll event tells only the program's own word, which this maps back to the descriptor; -1 if unknown. */
void note_epoll_member(int epoll, uint64_t word, int descriptor);
int epoll_member(int epoll, uint64_t word);
