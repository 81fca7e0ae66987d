/* A stub lies in a page of its own within a jump's reach of the patched code. It is written once, before anything leads
 * to it. */
#include "points/stubs.h"

#include "loader/modules.h"
#include "points/side_stack.h"

#include <errno.h>
#include <sys/mman.h>

typedef int32_t __attribute__((aligned(1), may_alias)) any_int32;

/* Where each instruction starts. */
enum { PUSH_AT = 5, CALL_AT = 11, RISE_AT = 17, MOVED_AT = 25, JUMP_BYTES = 5, JUMP = 0xe9 };
/* clang-format off */
static const uint8_t OPENING[MOVED_AT] = {
    0x48, 0x8d, 0x64, 0x24, 0,          /* lea rsp, [rsp - red zone] */
    0xff, 0x35, 0, 0, 0, 0,             /* push [unwinds_to] */
    0xff, 0x15, 0, 0, 0, 0,             /* call [hook] */
    0x48, 0x8d, 0xa4, 0x24, 0, 0, 0, 0, /* lea rsp, [rsp + red zone + 8] */
};
/* clang-format on */

#define FARTHEST_BYTES (INT64_C(1) << 30)

bool put_distance(uint8_t *end, uintptr_t from, uintptr_t to) {
    int64_t distance = (int64_t)(to - from);
    ((any_int32 *)end)[-1] = (int32_t)distance;
    return distance == (int32_t)distance;
}

void free_stub(uintptr_t stub) { KERNEL(SYS_munmap, stub, STUB_PAGE_BYTES); }

/* -ENOMEM unless the page starts between these addresses. */
static long map_between(uintptr_t low, uintptr_t high, uintptr_t wish) {
    long page = KERNEL(SYS_mmap, wish & -(uintptr_t)STUB_PAGE_BYTES, STUB_PAGE_BYTES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page < 0 || (uintptr_t)page - low < high - low) return page;
    free_stub(page);
    return -ENOMEM;
}

/* The kernel's own choice is near most libraries. Failing that, look below the module: an executable's heap grows
 * above it. */
static long map_near(uintptr_t address) {
    struct module module;
    if (!find_module(address, &module)) return -ENOMEM;
    long page = -ENOMEM;
    for (uintptr_t below = 0; page == -ENOMEM && below < FARTHEST_BYTES && below < module.start;
         below += STUB_PAGE_BYTES + below / 64)
        page = map_between(address - FARTHEST_BYTES, address + FARTHEST_BYTES, below ? module.start - below : 0);
    return page;
}

/* The bytes that the jump keeps are the highest of its distance. */
static long map_where_kept_bytes_lead(uintptr_t address, const struct code_edit *jump) {
    enum { TRIES = 16 };
    uintptr_t room = UINT64_C(1) << 8 * (sizeof(int32_t) - jump->kept_bytes);
    uintptr_t low = address + JUMP_BYTES + *(const any_int32 *)(jump->after + 1);
    long page = -ENOMEM;
    for (uintptr_t i = 1; page == -ENOMEM && i <= TRIES; i++)
        page = map_between(low, low + room, low + room / TRIES * i - 1);
    return page;
}

static size_t pushed_by(const struct patch *patch) { return patch->is_call ? sizeof(uintptr_t) : 0; }

static size_t skipped_by(const struct patch *patch) {
    return patch->flags & PATCH_SWITCHES_STACK ? 0 : RED_ZONE_BYTES - pushed_by(patch);
}

/* It changes the flags, so it suits only the start of a function. */
static void write_pacing(struct stub *stub) {
    enum { COUNTDOWN_ENDS = 8, SKIP_ENDS = 15, JUMP_ENDS = 20 };
    /* clang-format off */
    static const uint8_t PACING[JUMP_ENDS] = {
        0x64, 0x83, 0x2c, 0x25, 0, 0, 0, 0, 1, /* sub dword fs:[paced_countdown], 1 */
        0x0f, 0x89, 0, 0, 0, 0,                /* jns moved */
        JUMP, 0, 0, 0, 0,                      /* jmp opening */
    };
    /* clang-format on */
    uint8_t *code = stub->pacing;
    for (size_t i = 0; i < JUMP_ENDS; i++) code[i] = PACING[i];
    put_distance(code + COUNTDOWN_ENDS, thread_pointer(), (uintptr_t)&paced_countdown);
    put_distance(code + SKIP_ENDS, (uintptr_t)code + SKIP_ENDS, (uintptr_t)stub->code + MOVED_AT);
    put_distance(code + JUMP_ENDS, (uintptr_t)code + JUMP_ENDS, (uintptr_t)stub->code);
}

static bool write_code(struct stub *stub, uintptr_t address, const struct patch *patch) {
    uint8_t *code = stub->code, *moved = code + MOVED_AT, *back = moved + patch->moved_bytes;
    for (size_t i = 0; i < MOVED_AT; i++) code[i] = OPENING[i];
    code[PUSH_AT - 1] = (uint8_t)-skipped_by(patch);
    put_distance(code + CALL_AT, (uintptr_t)code + CALL_AT, (uintptr_t)&stub->unwinds_to);
    put_distance(code + RISE_AT, (uintptr_t)code + RISE_AT, (uintptr_t)&stub->hook);
    put_distance(moved, 0, skipped_by(patch) + sizeof stub->unwinds_to);
    if (patch->flags & PATCH_IS_PACED) write_pacing(stub);
    for (size_t i = 0; i < patch->moved_bytes; i++) moved[i] = patch->moved[i];
    *back = JUMP;
    uint8_t *displacement = moved + patch->displacement_at;
    return put_distance(back + JUMP_BYTES, (uintptr_t)back + JUMP_BYTES, address + patch->instruction_bytes) &&
           (!patch->displacement_at ||
            put_distance(displacement + sizeof(int32_t), (uintptr_t)back, address + *(any_int32 *)displacement));
}

long make_stub(uintptr_t address, const struct patch *patch, const struct probe *probe) {
    long page =
        patch->instruction.kept_bytes ? map_where_kept_bytes_lead(address, &patch->instruction) : map_near(address);
    if (page < 0) return page;
    struct stub *stub = (struct stub *)page;
    *stub = (struct stub){.hook = patch->flags & PATCH_SWITCHES_STACK ? switching_hook : stub_hook,
                          .unwinds_to = address + 1,
                          .probe = probe,
                          .pushed_bytes = pushed_by(patch) + sizeof stub->unwinds_to};
    long result =
        write_code(stub, address, patch) ? KERNEL(SYS_mprotect, page, STUB_PAGE_BYTES, PROT_READ | PROT_EXEC) : -ENOMEM;
    if (result < 0) free_stub(page);
    return result < 0 ? result : page;
}

void leave_stub(struct frame *frame, uintptr_t stub, uintptr_t address, const struct patch *patch) {
    uintptr_t at = frame->pc - stub;
    if (at >= STUB_PAGE_BYTES) return;
    if (at >= offsetof(struct stub, pacing)) at = 0;
    size_t depth = at > MOVED_AT ? 0
                   : at == 0 || at == MOVED_AT
                       ? pushed_by(patch)
                       : pushed_by(patch) + skipped_by(patch) + (at == PUSH_AT ? 0 : sizeof(uintptr_t));
    frame->pc = at > MOVED_AT ? address + patch->instruction_bytes : address;
    set_register(frame, DWARF_SP, sp_of(frame) + depth);
}
