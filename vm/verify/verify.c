// The two ways through a method. Both keep a state for each jump target: type checking reads those from the
// StackMapTable and makes one pass; inference merges into them until nothing changes.
#include "vm/verify/verify.h"

#include "vm/runtime/exceptions.h"
#include "vm/verify/checker.h"

#include <string.h>

enum { STACK_MAP_VERSION = 50, MAX_STATE_BYTES = 1 << 30 };

typedef struct {
    Checker checker;
    bool inferring;
    State **states; // For each bytecode index.
    bool *joins;    // For inference: where ways meet, and the instructions JSR and RET.
    ARRAY(unsigned) pending;
    Pool memory;
} Verifier;

static size_t state_size(const Checker *c) {
    return sizeof(State) + ((size_t)c->code->max_locals + c->code->max_stack + 2) * sizeof(Type);
}

static State *copy_state(Verifier *v, const State *state) {
    if (!require(&v->checker, v->memory.bytes < MAX_STATE_BYTES, "Method is too large to verify"))
        return v->checker.state;
    return pool_copy(&v->memory, state, 1, state_size(&v->checker));
}

static bool is_start(const Checker *c, int64_t bci) {
    return bci >= 0 && bci < c->code->length && c->starts[bci];
}

static void check_targets(Verifier *v) {
    Checker *c = &v->checker;
    for (unsigned i = 0; i < instruction_target_count(&c->at); i++) {
        int64_t target = instruction_target(&c->at, i);
        if (require(c, is_start(c, target), "Illegal target of jump or branch")) v->joins[target] = true;
        if (i > 0 && i < (unsigned)c->at.value)
            require(c, instruction_case_key(&c->at, i - 1) < instruction_case_key(&c->at, i),
                    "Bad lookupswitch instruction");
    }
    if (c->at.opcode != OP_JSR && c->at.opcode != OP_RET) return;
    require(c, v->inferring, "Bad instruction");
    v->joins[c->at.bci] = true;
}

static Type caught_type(const Checker *c, Handler handler) {
    return type_object(handler.catch_type ? classfile_class_name(c->file, handler.catch_type)
                                          : known.Throwable->name);
}

static void check_structure(Verifier *v) {
    Checker *c = &v->checker;
    for (unsigned bci = 0; bci < c->code->length; bci = c->at.next) {
        if (!require(c, instruction_decode(c->code, bci, &c->at), "Bad instruction")) return;
        c->starts[bci] = true;
    }
    for (unsigned bci = 0; bci < c->code->length && !checker_failed(c); bci = c->at.next) {
        instruction_decode(c->code, bci, &c->at);
        check_targets(v);
    }
    for (unsigned i = 0; i < c->code->handler_count; i++) {
        Handler handler = bytecode_handler(c->code, i);
        require(c,
                is_start(c, handler.start) && is_start(c, handler.target) &&
                    (handler.end == c->code->length || is_start(c, handler.end)),
                "Illegal exception table range");
        require(c, c->code->max_stack > 0, "Operand stack overflow");
        require(c, type_is_assignable(c, caught_type(c, handler), type_object(known.Throwable->name)),
                "Catch type is not a subclass of Throwable");
        v->joins[handler.target] = true;
    }
}

// Sets the state at the method's entry, and returns the number of slots that the arguments take.
static unsigned enter_method(Checker *c) {
    unsigned slot = 0;
    c->state->this_uninitialized = c->method->name == known.init;
    if (!(c->method->flags & ACC_STATIC))
        c->state->types[slot++] = c->state->this_uninitialized ? (Type){.kind = TYPE_UNINITIALIZED_THIS}
                                                               : type_object(c->file->name);
    FOR_EACH_PARAMETER (parameter, c->method->descriptor) {
        c->state->types[slot] = type_of_descriptor(parameter);
        slot += type_slots(*parameter);
    }
    return slot;
}

static const char BAD_STACK_MAP[] = "StackMapTable format error";

static void read_types(Checker *c, Bytes *table, unsigned count, Type *types, unsigned *used,
                       unsigned capacity) {
    for (; count && !checker_failed(c); count--) {
        Type type = {.kind = bytes_u1(table)};
        unsigned operand = type.kind >= TYPE_OBJECT ? bytes_u2(table) : 0;
        if (type.kind == TYPE_OBJECT &&
            require(c, classfile_tag(c->file, operand) == CONSTANT_CLASS, BAD_STACK_MAP))
            type.name = classfile_class_name(c->file, operand);
        if (type.kind == TYPE_UNINITIALIZED &&
            require(c, is_start(c, operand) && c->code->bytes[operand] == OP_NEW, BAD_STACK_MAP))
            type.bci = (uint16_t)operand;
        // The collector must know whether a stack slot holds a reference, so none may be of no type.
        bool legal = type.kind <= TYPE_UNINITIALIZED && (type.kind != TYPE_TOP || types == c->state->types);
        if (!require(c, legal && *used + 1 + type_is_wide(type) <= capacity, BAD_STACK_MAP)) return;
        types[(*used)++] = type;
        if (type_is_wide(type)) types[(*used)++] = (Type){.kind = TYPE_TOP};
    }
}

static void chop_locals(Checker *c, unsigned count, unsigned *locals) {
    for (; count && require(c, *locals > 0, BAD_STACK_MAP); count--)
        *locals -= *locals > 1 && type_is_wide(c->state->types[*locals - 2]) ? 2 : 1;
}

// Uses the checker's state as the frame that each entry changes.
static void read_stack_map(Verifier *v, unsigned locals) {
    enum { ONE_ITEM = 64, RESERVED = 128, ONE_ITEM_EXTENDED = 247, SAME_EXTENDED = 251, FULL = 255 };
    Checker *c = &v->checker;
    State *frame = c->state;
    Bytes table = classfile_attribute(c->file, c->code->attributes, "StackMapTable");
    if (!table.at) return;
    int64_t bci = -1;
    for (unsigned count = bytes_u2(&table); count && !checker_failed(c); count--) {
        unsigned kind = bytes_u1(&table),
                 items = (kind >= ONE_ITEM && kind < RESERVED) || kind == ONE_ITEM_EXTENDED;
        require(c, kind < RESERVED || kind >= ONE_ITEM_EXTENDED, BAD_STACK_MAP);
        bci += 1 + (kind < RESERVED ? kind % ONE_ITEM : bytes_u2(&table));
        if (kind == FULL) locals = 0;
        if (kind > ONE_ITEM_EXTENDED && kind < SAME_EXTENDED) chop_locals(c, SAME_EXTENDED - kind, &locals);
        if (kind > SAME_EXTENDED)
            read_types(c, &table, kind == FULL ? bytes_u2(&table) : kind - SAME_EXTENDED, frame->types,
                       &locals, c->code->max_locals);
        frame->depth = 0;
        read_types(c, &table, kind == FULL ? bytes_u2(&table) : items, checker_stack(c, frame), &frame->depth,
                   c->code->max_stack);
        frame->this_uninitialized = false;
        for (unsigned i = 0; i < c->code->max_locals; i++) {
            if (i >= locals) frame->types[i] = (Type){.kind = TYPE_TOP};
            frame->this_uninitialized |= frame->types[i].kind == TYPE_UNINITIALIZED_THIS;
        }
        if (require(c, is_start(c, bci), "StackMapTable error: bad offset"))
            v->states[bci] = copy_state(v, frame);
    }
    require(c, !table.overrun && !table.left, BAD_STACK_MAP);
}

static void match_frame(Checker *c, const State *state, const State *frame) {
    static const char MISMATCH[] = "Inconsistent stackmap frames";
    if (!require(c, frame, "Expecting a stackmap frame at branch target")) return;
    require(c, state->depth == frame->depth && (!state->this_uninitialized || frame->this_uninitialized),
            MISMATCH);
    for (unsigned i = 0; i < c->code->max_locals + frame->depth && !checker_failed(c); i++)
        require(c, type_is_assignable(c, state->types[i], frame->types[i]), MISMATCH);
}

static bool merge_frame(Checker *c, const State *state, State *frame) {
    bool changed = state->this_uninitialized && !frame->this_uninitialized;
    frame->this_uninitialized |= changed;
    require(c, state->depth == frame->depth, "Inconsistent stack height");
    for (unsigned i = 0; i < c->code->max_locals + frame->depth && !checker_failed(c); i++) {
        Type old = frame->types[i], merged = type_merge(c, old, state->types[i]);
        require(c, i < c->code->max_locals || merged.kind != TYPE_TOP || type_equals(old, state->types[i]),
                "Mismatched stack types");
        merged.written = old.written || state->types[i].written;
        changed |= !type_equals(merged, old) || merged.written != old.written;
        frame->types[i] = merged;
    }
    return changed;
}

static void flow_to(Verifier *v, const State *state, int64_t bci) {
    if (!require(&v->checker, bci < v->checker.code->length, "Control flow falls through code end")) return;
    if (!v->inferring) {
        match_frame(&v->checker, state, v->states[bci]);
    } else if (!v->states[bci] || merge_frame(&v->checker, state, v->states[bci])) {
        if (!v->states[bci]) v->states[bci] = copy_state(v, state);
        ARRAY_PUSH(&v->pending, (unsigned)bci);
    }
}

static void flow_to_handlers(Verifier *v) {
    Checker *c = &v->checker;
    Type *stack = checker_stack(c, c->state), bottom = *stack;
    unsigned depth = c->state->depth;
    for (unsigned i = 0; i < c->code->handler_count; i++) {
        Handler handler = bytecode_handler(c->code, i);
        if (c->at.bci < handler.start || c->at.bci >= handler.end) continue;
        *stack = caught_type(c, handler);
        c->state->depth = 1;
        flow_to(v, c->state, handler.target);
    }
    *stack = bottom;
    c->state->depth = depth;
}

// After a JSR, a local has its type at the RET if the subroutine wrote it, and otherwise its type at the JSR.
static void return_from_subroutine(Verifier *v, const Instruction *jsr, const Instruction *ret) {
    Checker *c = &v->checker;
    const State *called = v->states[jsr->bci], *returning = v->states[ret->bci];
    Type address = {.kind = TYPE_RETURN_ADDRESS, .bci = (uint16_t)jsr->target};
    if (!called || !returning || ret->index >= c->code->max_locals ||
        !type_equals(returning->types[ret->index], address))
        return;
    State *after = memcpy(memory_new(1, state_size(c)), returning, state_size(c));
    for (unsigned i = 0; i < c->code->max_locals + after->depth; i++) {
        if (i < c->code->max_locals && !after->types[i].written) after->types[i] = called->types[i];
        if (i > 0 && i < c->code->max_locals && after->types[i].kind != TYPE_TOP &&
            type_is_wide(after->types[i - 1]))
            after->types[i - 1].kind = TYPE_TOP;
        if (!type_equals(after->types[i], address)) continue;
        require(c, i < c->code->max_locals, "Bad type on operand stack");
        after->types[i] = (Type){.written = true};
    }
    require(c, after->depth == called->depth, "Inconsistent stack height");
    for (unsigned i = c->code->max_locals; i < c->code->max_locals + after->depth && !checker_failed(c); i++)
        require(c, after->types[i].kind == called->types[i].kind, "Mismatched stack types");
    flow_to(v, after, jsr->next);
    free(after);
}

static void pair_subroutine_ends(Verifier *v) {
    const Checker *c = &v->checker;
    Instruction other;
    for (unsigned bci = 0; bci < c->code->length; bci = other.next) {
        instruction_decode(c->code, bci, &other);
        if (c->at.opcode == OP_JSR && other.opcode == OP_RET) return_from_subroutine(v, &c->at, &other);
        if (c->at.opcode == OP_RET && other.opcode == OP_JSR) return_from_subroutine(v, &other, &c->at);
    }
}

// A subroutine that is called from another one counts that one's writes as its own.
static void forget_writes(Checker *c) {
    for (unsigned i = 0; i < c->code->max_locals + c->state->depth; i++)
        if (c->state->types[i].kind == TYPE_RETURN_ADDRESS) return;
    for (unsigned i = 0; i < c->code->max_locals; i++) c->state->types[i].written = false;
}

// Returns whether the next instruction follows from this one.
static bool step(Verifier *v, unsigned bci) {
    Checker *c = &v->checker;
    instruction_decode(c->code, bci, &c->at);
    flow_to_handlers(v);
    if (c->at.opcode == OP_JSR) forget_writes(c);
    checker_apply(c);
    for (unsigned i = instruction_target_count(&c->at); i-- && !checker_failed(c);)
        flow_to(v, c->state, instruction_target(&c->at, i));
    if (c->at.opcode == OP_JSR || c->at.opcode == OP_RET) pair_subroutine_ends(v);
    bool continues = instruction_continues(&c->at);
    require(c, !continues || c->at.next < c->code->length, "Control flow falls through code end");
    return continues && c->at.opcode != OP_JSR;
}

static void check_types(Verifier *v, unsigned argument_slots) {
    Checker *c = &v->checker;
    State *entry = copy_state(v, c->state);
    read_stack_map(v, argument_slots);
    c->state = entry;
    bool reached = true;
    for (unsigned bci = 0; bci < c->code->length && !checker_failed(c); bci = c->at.next) {
        if (reached && v->states[bci]) match_frame(c, c->state, v->states[bci]);
        if (v->states[bci]) memcpy(c->state, v->states[bci], state_size(c));
        if (require(c, reached || v->states[bci], "Expecting a stack map frame")) reached = step(v, bci);
    }
}

static void infer_types(Verifier *v) {
    Checker *c = &v->checker;
    for (flow_to(v, c->state, 0); v->pending.count && !checker_failed(c);) {
        unsigned bci = v->pending.items[--v->pending.count];
        memcpy(c->state, v->states[bci], state_size(c));
        while (step(v, bci) && !checker_failed(c)) {
            if (!v->joins[bci = c->at.next]) continue;
            flow_to(v, c->state, bci);
            break;
        }
    }
}

static const char *verify_method(Thread *thread, const Method *method, bool inferring, unsigned *bci) {
    Verifier v = {.checker = {.thread = thread,
                              .class = method->owner,
                              .file = &method->owner->file,
                              .method = method,
                              .code = &method->member->code},
                  .inferring = inferring};
    Checker *c = &v.checker;
    c->starts = pool_new(&v.memory, c->code->length, sizeof(bool));
    v.joins = pool_new(&v.memory, c->code->length, sizeof(bool));
    v.states = pool_new(&v.memory, c->code->length, sizeof(State *));
    c->state = pool_new(&v.memory, 1, state_size(c));
    check_structure(&v);
    unsigned argument_slots = enter_method(c);
    if (!checker_failed(c) && inferring) infer_types(&v);
    if (!checker_failed(c) && !inferring) check_types(&v, argument_slots);
    *bci = c->at.bci;
    free(v.pending.items);
    pool_destroy(&v.memory);
    return c->problem;
}

bool verify_class(Thread *thread, Class *class) {
    for (const Method *method = class->methods; method < class->methods + class->method_count; method++) {
        if (!method->member->code.bytes) continue;
        unsigned bci, version = class->file.major;
        const char *problem = verify_method(thread, method, version < STACK_MAP_VERSION, &bci);
        // The first version with stack maps may have them wrong.
        if (problem && version == STACK_MAP_VERSION && !thread->exception)
            problem = verify_method(thread, method, true, &bci);
        if (thread->exception) return false;
        if (problem)
            return throw_new(thread, problem == BAD_STACK_MAP ? "ClassFormatError" : "VerifyError",
                             "%s\nException Details:\n  Location:\n    %s.%s%s @%u", problem, class->name,
                             method->name, method->descriptor, bci);
    }
    return true;
}
