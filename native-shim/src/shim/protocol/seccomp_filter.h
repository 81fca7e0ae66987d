/* What a seccomp filter does to a system call, whatever its arguments. The driver asks too, before it attaches. */
#pragma once
#include <linux/filter.h>
#include <stdint.h>

/* Allowed: some arguments get through, and none does worse than fail. Refused: all fail. Fatal: some may kill. */
enum filter_verdict { CALL_ALLOWED, CALL_REFUSED, CALL_FATAL };

/* For one thread at a time, and a filter of up to BPF_MAXINSNS steps. */
enum filter_verdict filter_verdict(const struct sock_filter *steps, uint32_t length, uint32_t call);
