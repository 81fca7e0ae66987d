/* The part of the shared memory that joins the hosts of a parallel job. */
#pragma once
#include <stdatomic.h>
#include <stdint.h>

struct job {
    _Atomic uint64_t hosts;
};

/* What layout_to_java.c writes for it. */
#define JOB_LAYOUT(VALUE, SIZE, AT) AT(job, hosts)
