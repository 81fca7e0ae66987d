/* The frame source for executables in Go. The driver reads the file, and says where its table of functions lies and
 * which instructions of the runtime to patch. A process waits for that before its program starts. */
#include "delay/stretches.h"
#include "loader/symbols.h"
#include "points/patches.h"
#include "runtimes/go/frames.h"
#include "runtimes/go/functions.h"
#include "runtimes/go/marks.h"
#include "runtimes/go/scheduler.h"
#include "runtimes/go/sleeps.h"
#include "runtimes/runtime.h"

#define LONGEST_WAIT_FOR_DRIVER_NS (5 * SECOND)

static struct module executable;
static struct go_program *_Atomic awaited;
/* The connection that has described the program, plus one. */
static _Atomic uint32_t described_for;

static bool is_described(void) { return LOAD(described_for) == LOAD(connection_number) + 1; }

static void pass_probe(const struct probe *probe, const struct registers *at, struct switched *saved) {
    if (!is_described()) return;
    if (LOAD(probe->timed) | LOAD(probe->returning)) pass_timed_places(probe, at, saved);
    enum go_event event = LOAD(probe->event);
    if (event == GO_MARKS)
        pass_mark(at, saved);
    else if (event == GO_SLEEPS)
        begin_sleep(at, saved);
    else if (event == GO_HAS_SLEPT)
        end_sleep(at, LOAD(probe->return_offset), saved);
    else if (event)
        follow_scheduler(event, at, saved);
}

/* Without the first hook, a thread that has left a goroutine would never be seen to come back. */
static void apply_hooks(struct go_program *program) {
    bool follows_scheduler = !was_loaded_late;
    for (size_t i = 0; i < MAX_GO_HOOKS; i++) {
        struct go_hook hook = program->hooks[i];
        if (!hook.event || hook.event > GO_MARKS || (hook.event != GO_MARKS && !follows_scheduler)) continue;
        if (patch_for_event(executable.bias + hook.address, &hook.patch, hook.event, hook.return_offset)) continue;
        if (hook.event == GO_RESUMES) follows_scheduler = false;
        if (hook.event == GO_RESUMES || hook.event == GO_MARKS) STORE(program->is_unfollowed, 1);
    }
}

/* Returns whether there is nothing more to wait for. */
static bool take_answer(void) {
    struct go_program *program = LOAD(awaited);
    if (!program || !is_connected()) return true;
    if (LOAD(program->answer) == GO_UNANSWERED) return false;
    if (atomic_exchange(&awaited, NULL) && LOAD(program->answer) == GO_DESCRIBED &&
        prepare_goroutines(program->g_offset, program->curg_offset) && use_function_table(program, &executable)) {
        STORE(described_for, LOAD(connection_number) + 1);
        apply_hooks(program);
    }
    return true;
}

static bool is_go_code(uintptr_t pc) {
    struct go_code code;
    take_answer();
    return is_described() && find_go_code(pc, &code);
}

static void add_frames(struct walk *walk, const struct registers *frame, bool is_sample, enum walk_extent extent) {
    (void)extent;
    if (!frame || !is_described()) return;
    const struct g *g = probe_running_g();
    bool is_interrupted = is_sample && !walk->depth && !walk->wrapper_sp;
    bool is_whole = add_go_frames(walk, *frame, is_interrupted, g, executable.id, executable.bias);
    const struct goroutine *goroutine = is_whole && walk->depth < MAX_FRAMES ? goroutine_of(g) : NULL;
    walk->task = goroutine ? goroutine->number : 0;
    this_books->woke_at = goroutine ? goroutine->woke_at : 0;
    if (is_sample) catch_up_with_pace();
}

static struct go_program *slot_for(uint32_t module) {
    for (struct go_program *slot = go_programs(shared); slot < go_programs(shared) + MAX_GO_PROGRAMS; slot++) {
        uint32_t found = 0;
        if (atomic_compare_exchange_strong(&slot->module, &found, module) || found == module) return slot;
    }
    return NULL;
}

/* Every executable in Go whose threads are libc's exports this function. */
static void *sign_of_cgo(void) { return definition_in(loader_state()->r_map, "_cgo_topofstack"); }

static bool has_build_note(const struct link_map *file, const ElfW(Phdr) * segment) {
    const char *at = (const char *)(file->l_addr + segment->p_vaddr), *end = at + segment->p_memsz;
    while (segment->p_type == PT_NOTE && segment->p_align <= sizeof(uint32_t) && at + sizeof(ElfW(Nhdr)) < end) {
        const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)at;
        if (note->n_namesz == 4 && same_text((const char *)(note + 1), "Go")) return true;
        at += sizeof *note + ((note->n_namesz + UINT64_C(3)) & ~3) + ((note->n_descsz + UINT64_C(3)) & ~3);
    }
    return false;
}

/* Such a program may still name a loader, and even libc. */
static bool lacks_cgo(void) {
    const struct link_map *file = loader_state()->r_map;
    size_t count = 0;
    const ElfW(Phdr) *segments = headers_of(file, &count);
    bool may_be_go = !dynamic_value(file, DT_NEEDED);
    for (size_t i = 0; segments && i < count; i++) may_be_go |= has_build_note(file, &segments[i]);
    return may_be_go && !sign_of_cgo();
}

static void ask_driver(void) {
    static const struct frame_source SOURCE = {.is_generated = is_go_code, .add_frames = add_frames};
    void *sign = sign_of_cgo();
    if (!sign || !find_module((uintptr_t)sign, &executable) || !executable.id) return;
    if (!on_switched_probe) add_frame_source(&SOURCE);
    on_switched_probe = pass_probe;
    STORE(awaited, slot_for(executable.id));
}

static void await_description(void) {
    static bool has_asked;
    if (has_asked) return;
    has_asked = true;
    ask_driver();
    struct timespec nap = timespec_of(MILLISECOND);
    for (int64_t end = now_ns() + LONGEST_WAIT_FOR_DRIVER_NS; !take_answer() && now_ns() < end;) {
        if (!LOAD(shared->holds_modules)) return; /* the driver has gone */
        KERNEL(SYS_nanosleep, &nap, NULL);
    }
    if (is_described()) follow_patches();
}

/* The driver is busy with attaching, so a later sample takes its answer. */
static void attach(const struct attach_orders *orders) {
    (void)orders;
    ask_driver();
}

static void detach(void) { STORE(awaited, NULL); }

RUNTIME(.follow = await_description, .rules_out_profiling = lacks_cgo, .attach = attach, .detach = detach)
