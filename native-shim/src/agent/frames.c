/* Java stacks at any instruction, not only at safepoints, from HotSpot's AsyncGetCallTrace. */
#include "agent.h"

/* The function's types and values, which no header declares. */
struct call_frame {
    jint bytecode_index;
    jmethodID method;
};

struct call_trace {
    JNIEnv *jni;
    jint depth; /* or a failure */
    struct call_frame *frames;
};

enum { NATIVE_METHOD_INDEX = -3, UNKNOWN_OUTSIDE_JAVA = -3, NOT_WALKABLE_IN_JAVA = -6 };
/* A saved frame pointer this far from the stack pointer is some other value. */
enum { LARGEST_STUB_FRAME = 512 };

static void (*get_call_trace)(struct call_trace *trace, jint room, void *context);
/* HotSpot reserves one range for all that it generates. */
static _Atomic uintptr_t generated_start = UINTPTR_MAX, generated_end;

void note_generated_code(const void *code, jint length) {
    uintptr_t start = (uintptr_t)code, end = start + length;
    for (uintptr_t known = LOAD(generated_start); start < known;)
        if (atomic_compare_exchange_weak(&generated_start, &known, start)) break;
    for (uintptr_t known = LOAD(generated_end); end > known;)
        if (atomic_compare_exchange_weak(&generated_end, &known, end)) break;
}

static bool is_generated(uintptr_t pc) { return LOAD(generated_start) <= pc && pc < LOAD(generated_end); }

static void trace_from(struct call_trace *trace, unsigned room, struct registers frame) {
    ucontext_t context = {0};
#if defined(__x86_64__)
    context.uc_mcontext.gregs[REG_RIP] = (greg_t)frame.pc;
    context.uc_mcontext.gregs[REG_RSP] = (greg_t)frame.sp;
    context.uc_mcontext.gregs[REG_RBP] = (greg_t)frame.fp;
#else
    context.uc_mcontext.pc = frame.pc;
    context.uc_mcontext.sp = frame.sp;
    context.uc_mcontext.regs[29] = frame.fp;
    context.uc_mcontext.regs[30] = frame.link;
#endif
    get_call_trace(trace, (jint)room, &context);
}

static bool has_unreadable_top(const struct call_trace *trace) {
    return trace->depth <= UNKNOWN_OUTSIDE_JAVA && trace->depth >= NOT_WALKABLE_IN_JAVA;
}

/* The caller of a frame that ends with a saved frame pointer and a return address, at `saved`. */
static struct registers caller_behind(uintptr_t saved) {
    const uintptr_t *words = (const uintptr_t *)saved;
    return (struct registers){.pc = words[1], .sp = (uintptr_t)(words + 2), .fp = words[0]};
}

/* HotSpot cannot start in a stub, or in a frame that is half built. Their time belongs to the line that called them,
 * so each shape that such a frame can have is tried. HotSpot checks what it is given. */
static void trace_from_caller(struct call_trace *trace, unsigned room, const struct registers *frame) {
    struct registers callers[3];
    size_t count = 0;
#if defined(__x86_64__)
    callers[count++] = (struct registers){*(const uintptr_t *)frame->sp, frame->sp + sizeof(void *), frame->fp, 0};
#else
    callers[count++] = (struct registers){frame->link, frame->sp, frame->fp, 0};
#endif
    if (frame->fp - frame->sp < LARGEST_STUB_FRAME) callers[count++] = caller_behind(frame->fp);
    callers[count++] = caller_behind(frame->sp);
    for (size_t i = 0; i < count && has_unreadable_top(trace); i++)
        if (is_generated(callers[i].pc)) trace_from(trace, room, callers[i]);
}

static void walk(void *jni, const struct registers *frame, unsigned most_frames, struct java_stack *stack) {
    struct call_frame frames[MAX_JAVA_FRAMES];
    struct call_trace trace = {.jni = jni, .frames = frames};
    trace_from(&trace, most_frames, *frame);
    if (has_unreadable_top(&trace) && is_generated(frame->pc)) trace_from_caller(&trace, most_frames, frame);
    stack->is_in_native_method = trace.depth > 0 && frames[0].bytecode_index == NATIVE_METHOD_INDEX;
    /* It ends at a method without a number: that may be in scope, so no caller may claim its time. */
    for (stack->depth = 0; (jint)stack->depth < trace.depth; stack->depth++) {
        uint64_t number = number_of(frames[stack->depth].method);
        if (!number) break;
        stack->frames[stack->depth] = (uint64_t)JAVA_MODULE << MODULE_SHIFT | number << JAVA_METHOD_SHIFT |
                                      clamp(frames[stack->depth].bytecode_index, 0, UINT16_MAX);
    }
    stack->is_whole = (jint)stack->depth == trace.depth;
}

void prepare_walks(void *walker, struct java_agent *agent) {
    get_call_trace = (void (*)(struct call_trace *, jint, void *))walker;
    agent->is_generated = is_generated;
    agent->walk = walk;
}
