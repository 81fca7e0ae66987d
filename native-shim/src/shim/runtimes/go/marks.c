/* A timed call is noted at its start and at each of its returns, since the runtime must find every return address as it
 * left it. One that ends in a panic leaves no trace. */
#include "runtimes/go/marks.h"

#include "runtimes/go/frames.h"

/* As in progress-points/go. */
enum mark { MARK_PROGRESS, MARK_BEGIN, MARK_END, MARK_START, MARK_FINISH };

/* Stands for a caller whose stack pointer would differ from one goroutine to the next. */
static struct registers caller_at(const struct g *g, const struct registers *at) {
    return (struct registers){.pc = site_of(g, at), .sp = UINTPTR_MAX - 1};
}

static void pass_end_of_request(const struct g *g, const struct registers *at, int point, bool begins) {
    struct goroutine *goroutine = goroutine_of(g);
    struct open_requests *threads = this_requests;
    struct registers caller = caller_at(g, at);
    this_requests = goroutine ? &goroutine->requests : NULL;
    (begins ? begin_request : end_request)(&caller, point);
    this_requests = threads;
}

static int point_of_text(const char *text, size_t length, unsigned flags) {
    char name[MAX_NAME_BYTES];
    size_t kept = length < sizeof name ? length : sizeof name - 1;
    for (size_t i = 0; i < kept; i++) name[i] = text[i];
    name[kept] = '\0';
    return point_by_content(name, flags);
}

/* The function takes a token, the kind of mark and a string, and returns the token. */
void pass_mark(const struct registers *at, struct switched *saved) {
    const struct g *g = (const struct g *)saved->r14;
    enum mark mark = (enum mark)saved->rbx;
    int point = point_of_text((const char *)saved->left->rcx, saved->rdi, mark == MARK_PROGRESS ? 0 : POINT_LATENCY);
    if (mark == MARK_PROGRESS) {
        visit_point(point);
    } else if (mark == MARK_BEGIN || mark == MARK_END) {
        pass_end_of_request(g, at, point, mark == MARK_BEGIN);
    } else {
        struct registers caller = caller_at(g, at);
        if (mark == MARK_START) saved->left->rax = start_request(&caller, point);
        if (mark == MARK_FINISH) finish_request(&caller, point, saved->left->rax);
    }
}

/* Calls that lie deeper have ended in a panic, and so has an earlier one from the same place at this depth. Returns
 * that one's token, or 0. */
static uint64_t close_calls(struct goroutine *goroutine, uint32_t place, uint32_t depth) {
    uint64_t token = 0;
    unsigned kept = 0;
    for (unsigned i = 0; i < goroutine->call_count; i++) {
        struct open_call call = goroutine->calls[i];
        if (call.depth == depth && call.place == place)
            token = call.token;
        else if (call.depth <= depth)
            goroutine->calls[kept++] = call;
    }
    goroutine->call_count = kept;
    return token;
}

static void pass_call(const struct g *g, const struct registers *at, uint32_t place, uint32_t depth, bool begins) {
    struct goroutine *goroutine = goroutine_of(g);
    if (!goroutine) return;
    int point = LOAD(point_of_place[place]);
    struct registers caller = caller_at(g, at);
    uint64_t token = close_calls(goroutine, place, depth);
    if (!begins && token) finish_request(&caller, point, token);
    if (begins && goroutine->call_count < NESTED_CALLS)
        goroutine->calls[goroutine->call_count++] = (struct open_call){place, depth, start_request(&caller, point)};
}

void pass_timed_places(const struct probe *probe, const struct registers *at, const struct switched *saved) {
    const struct g *g = (const struct g *)saved->r14;
    uint32_t depth = (uint32_t)(g->stack_high - at->sp) - LOAD(probe->return_offset);
    for (uint32_t left = LOAD(probe->timed); left; left &= left - 1) {
        int place = __builtin_ctz(left);
        enum place_kind kind = LOAD(kind_of_place[place]);
        if (kind == PLACE_CALL)
            pass_call(g, at, place, depth, true);
        else
            pass_end_of_request(g, at, LOAD(point_of_place[place]), kind == PLACE_BEGIN);
    }
    for (uint32_t left = LOAD(probe->returning); left; left &= left - 1)
        pass_call(g, at, __builtin_ctz(left), depth, false);
}
