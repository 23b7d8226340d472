// Which slots of a frame hold references. A local counts for as long as every path has left a reference in
// it, used or not, as in HotSpot's interpreter.
#include "vm/interp/steps.h"

#include <string.h>

enum { MAX_ARGUMENT_SLOTS = 256 };

unsigned frame_bci(const Frame *frame) {
    ptrdiff_t step = frame_step(frame);
    return step < 0 ? 0 : frame->method->code->bcis[step];
}

static void slot_map_set(uint8_t *map, size_t slot, bool value) {
    map[slot / 8] = (uint8_t)((map[slot / 8] & ~(1 << slot % 8)) | value << slot % 8);
}

void method_map_arguments(const Method *method, uint8_t *map) {
    size_t slot = 0;
    if (!(method->flags & ACC_STATIC)) slot_map_set(map, slot++, true);
    FOR_EACH_PARAMETER (parameter, method->descriptor) {
        slot_map_set(map, slot, descriptor_type(parameter) == 'L');
        slot += type_slots(*parameter);
    }
}

typedef struct {
    size_t map_bytes;
    uint8_t *maps; // For each bytecode index.
    bool *reached;
    ARRAY(unsigned) pending;
} Flow;

static void flow_into(Flow *flow, unsigned bci, const uint8_t *map) {
    uint8_t *known_map = flow->maps + bci * flow->map_bytes;
    bool changed = !flow->reached[bci];
    if (changed) memcpy(known_map, map, flow->map_bytes);
    for (size_t i = 0; i < flow->map_bytes; i++) {
        changed |= (known_map[i] & ~map[i]) != 0;
        known_map[i] &= map[i];
    }
    flow->reached[bci] = true;
    if (changed) ARRAY_PUSH(&flow->pending, bci);
}

static size_t local_map_bytes(const Method *method) {
    return method->member->code.max_locals / 8U + 1;
}

static const uint8_t *map_locals(const Method *method) {
    const Bytecode *bytecode = &method->member->code;
    size_t bytes = local_map_bytes(method);
    Flow flow = {.map_bytes = bytes,
                 .maps = memory_new(bytecode->length, bytes),
                 .reached = memory_new(bytecode->length, sizeof(bool))};
    uint8_t *map = memory_new(bytes, 1);
    method_map_arguments(method, map);
    for (flow_into(&flow, 0, map); flow.pending.count;) {
        Instruction at;
        instruction_decode(bytecode, flow.pending.items[--flow.pending.count], &at);
        memcpy(map, flow.maps + at.bci * bytes, bytes);
        for (unsigned i = 0; i < bytecode->handler_count; i++) {
            Handler handler = bytecode_handler(bytecode, i);
            if (at.bci >= handler.start && at.bci < handler.end) flow_into(&flow, handler.target, map);
        }
        for (unsigned i = 0; opcode_is_store(at.opcode) && i < type_slots(*OPCODE_INFO[at.opcode].pops); i++)
            slot_map_set(map, at.index + i, at.opcode == OP_ASTORE);
        for (unsigned i = instruction_target_count(&at); i--;)
            flow_into(&flow, (unsigned)instruction_target(&at, i), map);
        if (instruction_continues(&at)) flow_into(&flow, at.next, map);
    }
    const Code *code = method->code;
    uint8_t *maps = pool_new(&method->owner->pool, code->step_count, bytes);
    for (size_t i = 0; i < code->step_count; i++)
        memcpy(maps + i * bytes, flow.maps + code->bcis[i] * bytes, bytes);
    free(map);
    free(flow.maps);
    free(flow.reached);
    free(flow.pending.items);
    return maps;
}

typedef struct {
    const Frame *frame;
    const Value *limit; // Slots from here on belong to the callee.
    FrameVisitor *visit;
    void *context;
} Scan;

// A NULL map stands for all of them.
static void scan_slots(const Scan *scan, size_t first, size_t count, const uint8_t *map) {
    Value *slots = scan->frame->slots + first;
    for (size_t i = 0; i < count && slots + i < scan->limit; i++)
        if ((!map || slot_map_has(map, i)) && slots[i].ref && !(slots[i].j & 1))
            scan->visit(&slots[i].ref, scan->frame, scan->context);
}

static void scan_frame(const Scan *scan) {
    Method *method = scan->frame->method;
    ptrdiff_t step = frame_step(scan->frame);
    Code *code = step < 0 ? NULL : method->code;
    if (!code || (step == 0 && code->has_subroutines)) {
        uint8_t map[MAX_ARGUMENT_SLOTS / 8 + 1] = {0};
        method_map_arguments(method, map);
        scan_slots(scan, 0, method->argument_slots, map);
        return;
    }
    const Bytecode *bytecode = &method->member->code;
    if (code->has_subroutines) {
        scan_slots(scan, bytecode->max_locals, bytecode->max_locals, NULL);
    } else {
        if (!code->local_maps) code->local_maps = map_locals(method);
        scan_slots(scan, 0, bytecode->max_locals, code->local_maps + (size_t)step * local_map_bytes(method));
    }
    if (method->flags & ACC_SYNCHRONIZED && step > 0) scan_slots(scan, code->stack_base - 1, 1, NULL);
    scan_slots(scan, code->stack_base, bytecode->max_stack,
               code->stack_maps + (size_t)step * code->stack_map_bytes);
}

void frames_visit(const Thread *thread, FrameVisitor *visit, void *context) {
    FOR_EACH_FRAME (frame, thread) {
        scan_frame(
            &(Scan){frame, frame == thread->frame ? (const Value *)frame : frame[-1].slots, visit, context});
    }
}
