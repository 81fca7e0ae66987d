/* Progress points. Safe to call from any thread at any time once the process is connected. */
#pragma once
#include "platform/kernel.h"

enum { NO_POINT = -1, OPEN_REQUESTS = 32 };

/* The requests that a thread has begun, so that its ends can be paired with them. */
struct open_requests {
    unsigned count;
    struct {
        unsigned point;
        bool overlaps;
        int64_t virtual_ns;
    } open[OPEN_REQUESTS];
};
extern THREAD_LOCAL struct open_requests *this_requests;

/* `flags` are point_flag values. The same name and kind give the same point in every process. */
int point_named(const char *name, unsigned flags);
/* The same, and quicker for a name that is no literal. */
int point_by_content(const char *name, unsigned flags);
/* Their numbers hold for one connection. */
void forget_points(void);

/* A forked child counts on another cache line than its parent. */
void leave_stripe(void);

/* All accept NO_POINT. */
void add_visits(int point, uint64_t count);
static inline void visit_point(int point) { add_visits(point, 1); }
void begin_request(const struct registers *caller, int point);
/* For a request that is a call, and so ends before any that was open when it began. */
void begin_nested_request(const struct registers *caller, int point);
void end_request(const struct registers *caller, int point);

/* A request that carries its own start, as a token. It leaves no trace until it finishes, so a token may be dropped. */
uint64_t start_request(const struct registers *caller, int point);
void finish_request(const struct registers *caller, int point, uint64_t token);

/* For those who time a request themselves. The virtual time is the same in every process, and never 0. */
int64_t virtual_time_ns(void);
void count_latency(int point, int64_t latency_ns);
void correct_latency(int point, int64_t counted_ns, int64_t latency_ns);
