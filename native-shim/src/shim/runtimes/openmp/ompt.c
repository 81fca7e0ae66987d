/* Follows regions, barriers and tasks through the OpenMP tool interface, which LLVM's and Intel's runtimes have. The
 * types and numbers are those of the standard's omp-tools.h. */
#include "interpose/calls.h"
#include "loader/symbols.h"
#include "platform/connection.h"
#include "runtimes/automatic.h"

enum event { PARALLEL_BEGIN = 3, PARALLEL_END, TASK_CREATE, TASK_SCHEDULE, IMPLICIT_TASK, SYNC_REGION_WAIT = 16 };
enum { SCOPE_BEGIN = 1, INITIAL_TASK = 1 };

/* The runtime keeps one word for us with each region and each task: the address of the construct, which tells the
 * stretches of code apart, and for a task whether it is waiting. */
#define IS_WAITING (UINT64_C(1) << 63)

typedef void *look_up_function(const char *name);

struct tool {
    int (*initialize)(look_up_function *look_up, int device, uint64_t *data);
    void (*finalize)(uint64_t *data);
    uint64_t data;
};

/* What follows is the program's code, after this site. */
static void resume_at(uint64_t site, const struct registers *caller) {
    struct books *books = this_books;
    if (books && books->phase == IN_CALL) {
        books->call.site = site;
        end_call(books);
    } else if (!skips_boundary()) {
        before_waking(&(struct registers){.pc = site, .sp = caller->sp});
    }
}

static void on_parallel_begin(uint64_t *task, const void *frame, uint64_t *parallel, unsigned threads, int flags,
                              const void *site) {
    (void)task, (void)frame, (void)threads, (void)flags;
    *parallel = (uintptr_t)site;
    resume_at(*parallel, CALLER);
}

static void on_parallel_end(uint64_t *parallel, uint64_t *task, int flags, const void *site) {
    (void)parallel, (void)task, (void)flags;
    resume_at(~(uintptr_t)site, CALLER);
    if (site) visit_point(region_point((uintptr_t)site - 1));
}

static void on_implicit_task(int endpoint, uint64_t *parallel, uint64_t *task, unsigned threads, unsigned index,
                             int flags) {
    (void)threads, (void)index;
    if (endpoint != SCOPE_BEGIN || (flags & INITIAL_TASK) || !parallel || !task) return;
    *task = *parallel;
    resume_at(*parallel + 1, CALLER);
}

static void on_wait(int kind, int endpoint, uint64_t *parallel, uint64_t *task, const void *site) {
    (void)kind, (void)parallel;
    if (task) *task = (uintptr_t)site | (endpoint == SCOPE_BEGIN ? IS_WAITING : 0);
    if (endpoint == SCOPE_BEGIN)
        begin_open_wait(CALLER, SPINNING);
    else
        resume_at((uintptr_t)site, CALLER);
}

static void on_task_create(uint64_t *parent, const void *frame, uint64_t *task, int flags, int has_dependences,
                           const void *site) {
    (void)parent, (void)frame, (void)flags, (void)has_dependences;
    *task = ~(uintptr_t)site & ~IS_WAITING;
    resume_at((uintptr_t)site, CALLER);
}

static void on_task_schedule(uint64_t *prior, int status, uint64_t *next) {
    (void)prior, (void)status;
    if (next && (*next & IS_WAITING))
        begin_open_wait(CALLER, SPINNING);
    else if (next)
        resume_at(*next, CALLER);
}

static int initialize(look_up_function *look_up, int device, uint64_t *data) {
    (void)device, (void)data;
    int (*set_callback)(enum event, void *) = look_up("ompt_set_callback");
    if (!set_callback) return 0;
    set_callback(PARALLEL_BEGIN, on_parallel_begin);
    set_callback(PARALLEL_END, on_parallel_end);
    set_callback(IMPLICIT_TASK, on_implicit_task);
    set_callback(SYNC_REGION_WAIT, on_wait);
    set_callback(TASK_CREATE, on_task_create);
    set_callback(TASK_SCHEDULE, on_task_schedule);
    return 1;
}

static void finalize(uint64_t *data) { (void)data; }

/* A runtime takes only one tool, and the user's own goes first. */
EXPORT struct tool *ompt_start_tool(unsigned version, const char *runtime) {
    static struct tool own = {initialize, finalize, 0};
    struct tool *(*next)(unsigned, const char *) = next_definition("ompt_start_tool");
    struct tool *other = next ? next(version, runtime) : NULL;
    const char *asked_for = variable("OMP_TOOL_LIBRARIES");
    if (other || (asked_for && *asked_for) || first_definition("__tsan_init")) return other;
    return connect_to_driver() ? &own : NULL;
}
