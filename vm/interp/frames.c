// Which slots of a frame hold references. A local counts for as long as every path has left a reference in
// it, used or not, as in HotSpot's interpreter.
#include "vm/interp/steps.h"

#include "vm/classfile/flow.h"
#include "vm/runtime/monitor.h"

#include <string.h>

unsigned frame_bci(const Frame *frame) {
    ptrdiff_t step = frame_step(frame);
    return step < 0 ? 0 : frame->method->code->bcis[step];
}

static bool map_has_bit(const uint8_t *map, size_t bit) {
    return map[bit / 8] >> bit % 8 & 1;
}

static void map_set_bit(uint8_t *map, size_t bit, bool value) {
    map[bit / 8] = (uint8_t)((map[bit / 8] & ~(1 << bit % 8)) | value << bit % 8);
}

unsigned method_reference_arguments(const Method *method, uint16_t slots[MAX_CALL_SLOTS]) {
    unsigned count = 0, slot = 0;
    if (!(method->flags & ACC_STATIC)) slots[count++] = (uint16_t)slot++;
    FOR_EACH_PARAMETER (parameter, method->descriptor) {
        if (descriptor_type(parameter) == 'L') slots[count++] = (uint16_t)slot;
        slot += type_slots(*parameter);
    }
    return count;
}

static int compare_locals(const void *a, const void *b) {
    return COMPARE(*(const uint16_t *)a, *(const uint16_t *)b);
}

ReferenceLocals method_reference_locals(const Method *method) {
    const Bytecode *bytecode = &method->member->code;
    uint16_t *locals = memory_new(MAX_CALL_SLOTS + bytecode->length, sizeof *locals);
    uint32_t found = method_reference_arguments(method, locals), count = 0;
    for (Instruction at = {0}; at.next < bytecode->length;) {
        instruction_decode(bytecode, at.next, &at);
        // Code that cannot be reached may name any local.
        if (at.opcode == OP_ASTORE && at.index < bytecode->max_locals) locals[found++] = (uint16_t)at.index;
    }
    qsort(locals, found, sizeof *locals, compare_locals);
    for (uint32_t i = 0; i < found; i++)
        if (!count || locals[i] != locals[count - 1]) locals[count++] = locals[i];
    ReferenceLocals result = {pool_copy(&method->owner->pool, locals, count, sizeof *locals), count};
    free(locals);
    return result;
}

static size_t local_map_bytes(ReferenceLocals locals) {
    return locals.count / 8 + 1;
}

typedef struct {
    ReferenceLocals locals;
    size_t map_bytes;
    uint8_t *maps; // For each bytecode index.
    bool *reached;
    Worklist pending;
} Flow;

static void note_store(const Flow *flow, uint8_t *map, unsigned local, bool reference) {
    const uint16_t *found = bsearch(&(uint16_t){(uint16_t)local}, flow->locals.indexes, flow->locals.count,
                                    sizeof *found, compare_locals);
    if (found) map_set_bit(map, (size_t)(found - flow->locals.indexes), reference);
}

static void flow_into(Flow *flow, unsigned bci, const uint8_t *map) {
    uint8_t *known_map = flow->maps + bci * flow->map_bytes;
    bool changed = !flow->reached[bci];
    if (changed) memcpy(known_map, map, flow->map_bytes);
    for (size_t i = 0; i < flow->map_bytes; i++) {
        changed |= (known_map[i] & ~map[i]) != 0;
        known_map[i] &= map[i];
    }
    flow->reached[bci] = true;
    if (changed) worklist_add(&flow->pending, bci);
}

static void follow_stores(Flow *flow, const Method *method) {
    const Bytecode *bytecode = &method->member->code;
    Coverage coverage = coverage_create(bytecode);
    uint8_t *map = memory_new(flow->map_bytes, 1);
    uint16_t arguments[MAX_CALL_SLOTS];
    for (unsigned i = method_reference_arguments(method, arguments); i--;)
        note_store(flow, map, arguments[i], true);
    for (flow_into(flow, 0, map); flow->pending.count;) {
        Instruction at;
        instruction_decode(bytecode, worklist_take(&flow->pending), &at);
        memcpy(map, flow->maps + at.bci * flow->map_bytes, flow->map_bytes);
        for (size_t i = coverage_find(&coverage, at.bci); i--;)
            flow_into(flow, coverage.found.items[i].target, map);
        for (unsigned i = 0; opcode_is_store(at.opcode) && i < type_slots(*OPCODE_INFO[at.opcode].pops); i++)
            note_store(flow, map, at.index + i, at.opcode == OP_ASTORE);
        for (unsigned i = instruction_target_count(&at); i--;)
            flow_into(flow, (unsigned)instruction_target(&at, i), map);
        if (instruction_continues(&at)) flow_into(flow, at.next, map);
    }
    free(map);
    coverage_destroy(&coverage);
}

static void map_locals(const Method *method) {
    const Bytecode *bytecode = &method->member->code;
    Code *code = method->code;
    code->reference_locals = method_reference_locals(method);
    size_t bytes = local_map_bytes(code->reference_locals);
    Flow flow = {.locals = code->reference_locals,
                 .map_bytes = bytes,
                 .maps = memory_new(bytecode->length, bytes),
                 .reached = memory_new(bytecode->length, sizeof(bool)),
                 .pending = worklist_create(bytecode)};
    follow_stores(&flow, method);
    uint8_t *maps = pool_new(&method->owner->pool, code->step_count, bytes);
    for (size_t i = 0; i < code->step_count; i++)
        memcpy(maps + i * bytes, flow.maps + code->bcis[i] * bytes, bytes);
    __atomic_store_n(&code->local_maps, maps, __ATOMIC_RELEASE);
    free(flow.maps);
    free(flow.reached);
    worklist_destroy(&flow.pending);
}

typedef struct {
    const Frame *frame;
    const Value *limit; // Slots from here on belong to the callee.
    FrameVisitor *visit;
    void *context;
} Scan;

static void scan_slot(const Scan *scan, size_t index) {
    Value *slot = scan->frame->slots + index;
    if (slot < scan->limit && slot->ref && !(slot->j & 1))
        scan->visit(&slot->ref, scan->frame, scan->context);
}

static void scan_locals(const Scan *scan, const Method *method, size_t step) {
    const Code *code = method->code;
    if (!code->has_subroutines && !__atomic_load_n(&code->local_maps, __ATOMIC_ACQUIRE)) {
        // Continuations that yield come here while other threads run.
        static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
        pthread_mutex_lock(&lock);
        if (!code->local_maps) map_locals(method);
        pthread_mutex_unlock(&lock);
    }
    ReferenceLocals locals = code->reference_locals;
    for (uint32_t i = 0; i < locals.count; i++) {
        if (code->has_subroutines)
            scan_slot(scan, method->member->code.max_locals + locals.indexes[i]);
        else if (map_has_bit(code->local_maps + step * local_map_bytes(locals), i))
            scan_slot(scan, locals.indexes[i]);
    }
}

static void scan_frame(const Scan *scan) {
    const Method *method = scan->frame->method;
    ptrdiff_t step = frame_step(scan->frame);
    const Code *code = step < 0 ? NULL : method->code;
    if (!code || (step == 0 && code->has_subroutines)) {
        uint16_t arguments[MAX_CALL_SLOTS];
        for (unsigned i = 0, count = method_reference_arguments(method, arguments); i < count; i++)
            scan_slot(scan, arguments[i]);
        return;
    }
    scan_locals(scan, method, (size_t)step);
    if (method->flags & ACC_SYNCHRONIZED && step > 0) scan_slot(scan, code->stack_base - 1);
    const uint32_t *start = &code->stack_map_starts[step];
    for (size_t i = 0; i < (size_t)(start[1] - start[0]) * 8; i++)
        if (map_has_bit(code->stack_maps + *start, i)) scan_slot(scan, code->stack_base + i);
}

void frames_visit(Frames frames, FrameVisitor *visit, void *context) {
    FOR_EACH_FRAME (frame, &frames)
        scan_frame(
            &(Scan){frame, frame == frames.frame ? (const Value *)frame : frame[-1].slots, visit, context});
}

// Compilers guard a synchronized block with a handler that loads the monitor from a local and leaves it.
// Returns that local, or -1.
static int guarded_local(const Bytecode *bytecode, Handler handler) {
    Instruction load, after;
    instruction_decode(bytecode, handler.target, &load);
    if (load.opcode == OP_ASTORE) instruction_decode(bytecode, load.next, &load);
    if (load.opcode != OP_ALOAD) return -1;
    instruction_decode(bytecode, load.next, &after);
    return after.opcode == OP_MONITOREXIT ? (int)load.index : -1;
}

static void scan_lock(const Scan *scan, const Thread *thread, size_t index) {
    Value *slot = scan->frame->slots + index;
    if (slot->ref && monitor_is_held(thread, slot->ref)) scan->visit(&slot->ref, scan->frame, scan->context);
}

void frames_visit_locks(const Thread *thread, Frames frames, FrameVisitor *visit, void *context) {
    FOR_EACH_FRAME (frame, &frames) {
        const Method *method = frame->method;
        const Bytecode *bytecode = &method->member->code;
        if (frame_step(frame) <= 0) continue;
        Scan scan = {.frame = frame, .visit = visit, .context = context};
        for (unsigned i = 0, bci = frame_bci(frame);
             i < bytecode->handler_count && !method->code->has_subroutines; i++) {
            Handler handler = bytecode_handler(bytecode, i);
            int local = bci >= handler.start && bci < handler.end ? guarded_local(bytecode, handler) : -1;
            if (local >= 0) scan_lock(&scan, thread, (size_t)local);
        }
        if (method->flags & ACC_SYNCHRONIZED) scan_lock(&scan, thread, method->code->stack_base - 1);
    }
}
