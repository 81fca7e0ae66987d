/* The part of the shared memory for progress points that the user names on the command line. */
#pragma once
#include <stdatomic.h>
#include <stdint.h>

enum { MAX_PLACES = 32, MAX_PLACE_BYTES = 1000, MAX_SITES = 256 };
/* A processor fetches an aligned block of code whole, so it sees one store into it entirely or not at all. */
enum { FETCH_BLOCK_BYTES = 16, MAX_INSTRUCTION_BYTES = 16, MAX_WRITTEN_BYTES = 8 };

/* What passing a place means. A call begins a request, which its return ends. */
enum place_kind { PLACE_VISIT, PLACE_BEGIN, PLACE_END, PLACE_CALL };

struct named_place {
    uint32_t kind;
    _Atomic uint32_t is_quiet; /* its visits raise no signal, and are counted at the thread's next sample or call */
    _Atomic uint32_t runtime_copies; /* how many Java classes or Python functions count it */
    _Atomic uint32_t patch_error; /* why some process could not apply a patch for it: an errno value, or CODE_DIFFERS */
    char point[MAX_PLACE_BYTES], text[MAX_PLACE_BYTES];
    char java_word[MAX_PLACE_BYTES]; /* a class file that lacks it cannot hold the place; empty: none can */
    char runtime_problem[MAX_PLACE_BYTES];
};

enum { CODE_DIFFERS = 1001, ALREADY_RUNS };

enum patch_flag {
    PATCH_SWITCHES_STACK = 1,  /* see side_stack.h */
    PATCH_IS_PACED = 2,        /* the same */
    PATCH_NEEDS_STILLNESS = 4, /* it replaces several instructions, which is safe only before the program starts */
};

struct code_edit {
    int16_t offset; /* from the patched instruction */
    uint8_t checked_bytes, written_bytes;
    uint8_t kept_bytes, unused; /* the last of those written belong to the next instruction, and stay as they are */
    uint8_t before[MAX_INSTRUCTION_BYTES], after[MAX_WRITTEN_BYTES];
};

/* Replaces one instruction by a jump to a stub, which then does what the instruction did. One that is too short for
 * that jumps to padding nearby, which jumps on, or has its stub where the next bytes happen to lead. The stub's
 * distance goes into the last four bytes of the last jump. */
struct patch {
    uint8_t instruction_bytes; /* 0: no patch is safe */
    uint8_t is_call;           /* it calls the stub, which jumps on, so that the return address stays what it was */
    uint8_t flags;
    uint8_t moved_bytes;
    uint8_t displacement_at; /* of four bytes in `moved` that count from the patched instruction's start; 0: none */
    uint8_t moved[MAX_INSTRUCTION_BYTES];
    struct code_edit instruction, padding;
};

/* One copy of a place in the code. A breakpoint watches it unless the patch is applied. */
struct site {
    uint64_t code_address;
    uint32_t place;
    int32_t patch_offset;   /* to an instruction that runs whenever this one does */
    uint32_t return_offset; /* for a call: from the stack pointer at that instruction to the return address */
    uint32_t is_return;     /* for a call whose return cannot be diverted: it ends here */
    struct patch patch;
};

struct places {
    _Atomic uint64_t count, site_count;
    _Atomic uint64_t serial;           /* changes with the sites and is_quiet */
    _Atomic uint64_t modules_searched; /* the highest id */
    _Atomic int64_t error;             /* the errno value of the last breakpoint that could not be set */
    struct named_place all[MAX_PLACES];
    struct site sites[MAX_SITES];
};

/* clang-format off */
#define PLACES_LAYOUT(VALUE, SIZE, AT)                                                                                 \
    VALUE(MAX_PLACES) VALUE(MAX_PLACE_BYTES) VALUE(MAX_SITES) VALUE(PLACE_VISIT) VALUE(PLACE_BEGIN) VALUE(PLACE_END)   \
    VALUE(PLACE_CALL) VALUE(FETCH_BLOCK_BYTES) VALUE(CODE_DIFFERS)                                                     \
    VALUE(ALREADY_RUNS) VALUE(PATCH_SWITCHES_STACK) VALUE(PATCH_IS_PACED) VALUE(PATCH_NEEDS_STILLNESS)                 \
    AT(patch, flags) AT(site, is_return)                                                                               \
    SIZE(named_place) AT(named_place, kind) AT(named_place, is_quiet) AT(named_place, runtime_copies)                    \
    AT(named_place, patch_error) AT(named_place, point) AT(named_place, text) AT(named_place, java_word)               \
    AT(named_place, runtime_problem)                                                                                      \
    AT(code_edit, offset) AT(code_edit, checked_bytes) AT(code_edit, written_bytes) AT(code_edit, before)              \
    AT(code_edit, after) AT(patch, instruction_bytes) AT(patch, is_call) AT(patch, moved_bytes)                        \
    AT(patch, displacement_at) AT(patch, moved) AT(patch, instruction) AT(patch, padding) AT(code_edit, kept_bytes)    \
    SIZE(site) AT(site, code_address) AT(site, place) AT(site, patch_offset) AT(site, return_offset) AT(site, patch)   \
    AT(places, count) AT(places, site_count) AT(places, serial) AT(places, modules_searched) AT(places, error)         \
    AT(places, all) AT(places, sites)
/* clang-format on */
