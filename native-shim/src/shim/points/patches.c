/* A patch changes one instruction with one store, so no thread can be in the middle of it, and none has to be stopped.
 * Whether it is in place is read from the code itself, since a library can be unloaded and loaded again. */
#include "points/patches.h"

#include "loader/modules.h"
#include "loader/symbols.h"
#include "platform/connection.h"
#include "platform/signal_frames.h"
#include "points/live_code.h"
#include "points/points.h"
#include "points/returns.h"
#include "points/stubs.h"
#include "unwind/walk.h"

#include <errno.h>
#include <signal.h>

/* A patch with its stub. It outlives a detach, and serves whoever asks for the same patch again. */
struct detour {
    _Atomic uintptr_t stub; /* 0: free */
    uintptr_t address;
    struct patch asked;
    struct code_edit instruction, padding; /* with the stub's distance */
    struct probe probe;
};

static struct detour detours[2 * MAX_SITES];
static _Atomic size_t detour_count;
static _Atomic bool patched_sites[MAX_SITES], is_wanted, program_runs;
static _Atomic uint64_t followed_version;
/* The process that is changing all this, so that a child does not wait for a thread which it has not inherited. That
 * thread blocks its signals, so no handler can wait for its own thread. */
static _Atomic long writer;

static bool try_to_become_writer(void) {
    long pid = KERNEL(SYS_getpid);
    return atomic_exchange(&writer, pid) != pid;
}

static void see_through(struct frame *frame, bool interrupted) {
    frame->pc = true_return_address(frame->pc);
    for (size_t i = 0; interrupted && i < LOAD(detour_count); i++) {
        const struct detour *detour = &detours[i];
        uintptr_t stub = LOAD(detour->stub);
        if (!stub) continue;
        if (frame->pc == detour->address + detour->padding.offset) frame->pc = detour->address;
        leave_stub(frame, stub, detour->address, &detour->asked);
    }
}

static bool is_well_formed_edit(const struct code_edit *edit) {
    return edit->written_bytes <= MAX_WRITTEN_BYTES && edit->written_bytes <= edit->checked_bytes &&
           edit->checked_bytes <= MAX_INSTRUCTION_BYTES && edit->kept_bytes < sizeof(int32_t);
}

static bool is_well_formed(const struct patch *patch) {
    const struct code_edit *jump = patch->padding.written_bytes ? &patch->padding : &patch->instruction;
    return is_well_formed_edit(&patch->instruction) && is_well_formed_edit(&patch->padding) &&
           jump->written_bytes > sizeof(int32_t) && patch->moved_bytes <= MAX_INSTRUCTION_BYTES &&
           patch->displacement_at + sizeof(int32_t) <= MAX_INSTRUCTION_BYTES;
}

static struct detour *find_detour(uintptr_t address, const struct patch *patch) {
    for (struct detour *detour = detours; detour < detours + LOAD(detour_count); detour++) {
        if (LOAD(detour->stub) && detour->address == address &&
            code_is((uintptr_t)&detour->asked, (const uint8_t *)patch, sizeof *patch))
            return detour;
    }
    return NULL;
}

static long add_detour(uintptr_t address, const struct patch *patch, struct detour **added) {
    size_t index = 0;
    while (index < COUNT_OF(detours) && LOAD(detours[index].stub)) index++;
    if (index == COUNT_OF(detours)) return -ENOMEM;
    struct detour *detour = *added = &detours[index];
    long stub = make_stub(address, patch, &detour->probe);
    if (stub < 0) return stub;
    *detour = (struct detour){
        .address = address, .asked = *patch, .instruction = patch->instruction, .padding = patch->padding};
    struct code_edit *jump = patch->padding.written_bytes ? &detour->padding : &detour->instruction;
    put_distance(jump->after + jump->written_bytes, address + jump->offset + jump->written_bytes,
                 stub + entry_of_stub(patch));
    see_through_patches = see_through;
    STORE(detour->stub, stub);
    if (index >= LOAD(detour_count)) STORE(detour_count, index + 1);
    return 0;
}

static bool is_made(uintptr_t address, const struct code_edit *edit) {
    return code_is(address + edit->offset, edit->after, edit->written_bytes);
}

static bool is_untouched(uintptr_t address, const struct code_edit *edit) {
    return code_is(address + edit->offset, edit->before, edit->checked_bytes);
}

static long make_edit(uintptr_t address, const struct code_edit *edit) {
    if (!edit->written_bytes || is_made(address, edit)) return 0;
    if (!is_untouched(address, edit)) return -CODE_DIFFERS;
    return write_live_code(address + edit->offset, edit->after, edit->written_bytes);
}

static void silence(struct probe *probe) {
    STORE(probe->counted, 0);
    STORE(probe->timed, 0);
    STORE(probe->returning, 0);
    STORE(probe->event, 0);
}

static void add_place(struct probe *probe, const struct site *site) {
    const struct named_place *place = &shared->places.all[site->place];
    enum place_kind kind = place->kind;
    STORE(point_of_place[site->place], point_named(place->point, kind == PLACE_VISIT ? 0 : POINT_LATENCY));
    STORE(kind_of_place[site->place], kind);
    if (kind == PLACE_CALL) STORE(probe->return_offset, site->return_offset);
    _Atomic uint32_t *timed = site->is_return ? &probe->returning : &probe->timed;
    atomic_fetch_or(kind == PLACE_VISIT ? &probe->counted : timed, 1U << site->place);
}

static long apply(const struct patch *patch, uintptr_t address, struct probe **probe) {
    if (!is_well_formed(patch)) return -EINVAL;
    if (!processor_has_hooks()) return -ENOTSUP;
    if (patch->flags & PATCH_NEEDS_STILLNESS && (was_loaded_late || LOAD(program_runs)) &&
        is_untouched(address, &patch->instruction))
        return -ALREADY_RUNS;
    struct detour *detour = find_detour(address, patch);
    long result = detour ? 0 : add_detour(address, patch, &detour);
    if (result < 0) return result;
    if (!is_made(address, &detour->instruction)) silence(&detour->probe);
    result = make_edit(address, &detour->padding);
    if (result == 0) result = make_edit(address, &detour->instruction);
    *probe = &detour->probe;
    return result;
}

static void apply_all(void) {
    for (size_t i = 0; i < LOAD(detour_count); i++) {
        if (LOAD(detours[i].stub) && !page_is_readable(detours[i].address))
            free_stub(atomic_exchange(&detours[i].stub, 0));
    }
    for (size_t i = 0; i < LOAD(shared->places.site_count) && i < MAX_SITES; i++) {
        struct site site = shared->places.sites[i];
        uintptr_t address = address_in_process(site.code_address);
        if (!address || !site.patch.instruction_bytes || site.place >= MAX_PLACES) continue;
        struct probe *probe = NULL;
        long result = apply(&site.patch, address + site.patch_offset, &probe);
        if (result == 0) add_place(probe, &site);
        STORE(patched_sites[i], result == 0);
        if (result < 0) STORE(shared->places.all[site.place].patch_error, -result);
    }
}

bool follow_patches(void) {
    uint64_t version = mix(module_list_version(), LOAD(shared->places.site_count));
    if (version == LOAD(followed_version) || !LOAD(is_wanted) || in_borrowed_memory()) return true;
    uint64_t mask = change_signal_mask(SIG_BLOCK, UINT64_MAX);
    bool is_writer = loader_state()->r_state == RT_CONSISTENT && try_to_become_writer();
    if (is_writer && atomic_load(&is_wanted)) {
        apply_all();
        STORE(followed_version, version);
    }
    if (is_writer) STORE(writer, 0);
    change_signal_mask(SIG_SETMASK, mask);
    return is_writer;
}

bool patch_for_event(uintptr_t address, const struct patch *patch, uint32_t event, uint32_t return_offset) {
    uint64_t mask = change_signal_mask(SIG_BLOCK, UINT64_MAX);
    while (!try_to_become_writer()) relax();
    struct probe *probe = NULL;
    bool is_applied = atomic_load(&is_wanted) && apply(patch, address, &probe) == 0;
    if (is_applied) {
        STORE(probe->return_offset, return_offset);
        STORE(probe->event, event);
    }
    STORE(writer, 0);
    change_signal_mask(SIG_SETMASK, mask);
    return is_applied;
}

void let_program_run(void) { STORE(program_runs, true); }

bool is_patched(size_t site) { return LOAD(patched_sites[site]); }

void restore_patched_code(void) {
    atomic_store(&is_wanted, false);
    uint64_t mask = change_signal_mask(SIG_BLOCK, UINT64_MAX);
    struct timespec nap = timespec_of(50 * MICROSECOND);
    while (!try_to_become_writer()) KERNEL(SYS_nanosleep, &nap, NULL);
    for (struct detour *detour = detours; detour < detours + LOAD(detour_count); detour++) {
        const struct code_edit *edit = &detour->instruction;
        silence(&detour->probe);
        /* Something else may have been loaded there, and the two bytes of a short jump say little. */
        if (LOAD(detour->stub) && is_made(detour->address, edit) && is_made(detour->address, &detour->padding))
            write_live_code(detour->address + edit->offset, edit->before, edit->written_bytes);
    }
    STORE(writer, 0);
    change_signal_mask(SIG_SETMASK, mask);
}

void prepare_patches(void) {
    if (LOAD(detour_count)) restore_patched_code(); /* the last driver's places have other numbers */
    for (size_t i = 0; i < MAX_SITES; i++) STORE(patched_sites[i], false);
    STORE(followed_version, 0);
    STORE(is_wanted, true);
}
