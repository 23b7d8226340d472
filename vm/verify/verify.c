// The two ways through a method. Both keep a state for each jump target: type checking reads those from the
// StackMapTable and makes one pass; inference merges into them until nothing changes.
#include "vm/verify/verify.h"

#include "vm/classfile/flow.h"
#include "vm/runtime/exceptions.h"
#include "vm/verify/checker.h"

#include <string.h>

enum { STACK_MAP_VERSION = 50 };

typedef struct {
    Checker *checker;
    Worklist pending;
    Coverage coverage;
} Verifier;

static void check_targets(Checker *c) {
    for (unsigned i = 0; i < instruction_target_count(&c->at); i++) {
        int64_t target = instruction_target(&c->at, i);
        if (require(c, is_start(c, target), "Illegal target of jump or branch"))
            c->places[target].joins = true;
        if (i > 0 && i < (unsigned)c->at.value)
            require(c, instruction_case_key(&c->at, i - 1) < instruction_case_key(&c->at, i),
                    "Bad lookupswitch instruction");
    }
    if (c->at.opcode != OP_JSR && c->at.opcode != OP_RET) return;
    require(c, c->inferring, "Bad instruction");
    c->places[c->at.bci].joins = c->has_subroutines = true;
}

static Type caught_type(const Checker *c, Handler handler) {
    return type_object(handler.catch_type ? classfile_class_name(c->file, handler.catch_type)
                                          : known.Throwable->name);
}

static void check_structure(Checker *c) {
    for (unsigned bci = 0; bci < c->code->length; bci = c->at.next) {
        if (!require(c, instruction_decode(c->code, bci, &c->at), "Bad instruction")) return;
        c->places[bci].starts = true;
    }
    for (unsigned bci = 0; bci < c->code->length && !checker_failed(c); bci = c->at.next) {
        instruction_decode(c->code, bci, &c->at);
        check_targets(c);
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
        c->places[handler.target].joins = true;
    }
}

// Sets the state at the method's entry, and returns the number of slots that the arguments take.
static unsigned enter_method(Checker *c) {
    Type arguments[MAX_ARGUMENT_SLOTS];
    unsigned count = 0;
    c->state.this_uninitialized = c->method->name == known.init;
    if (!(c->method->flags & ACC_STATIC))
        arguments[count++] = c->state.this_uninitialized ? (Type){.kind = TYPE_UNINITIALIZED_THIS}
                                                         : type_object(c->file->name);
    FOR_EACH_PARAMETER (parameter, c->method->descriptor) {
        arguments[count++] = type_of_descriptor(c, parameter);
        if (type_slots(*parameter) == 2) arguments[count++] = (Type){.kind = TYPE_TOP};
    }
    c->state.locals = locals_write(c, NULL, 0, count, arguments);
    return count;
}

static void load_state(Checker *c, const State *state) {
    Type *stack = memcpy(c->state.stack, state->stack, state->depth * sizeof(Type));
    c->state = *state;
    c->state.stack = stack;
}

static const char MISMATCH[] = "Inconsistent stackmap frames";

static Type match_type(Checker *c, unsigned index, Type wanted, Type found, const void *context) {
    (void)index, (void)context;
    require(c, type_is_assignable(c, found, wanted), MISMATCH);
    return wanted;
}

static void match_frame(Checker *c, const State *state, Place *place) {
    const State *frame = place->state;
    if (!require(c, frame, "Expecting a stackmap frame at branch target")) return;
    require(c, state->depth == frame->depth && (!state->this_uninitialized || frame->this_uninitialized),
            MISMATCH);
    if (!state->locals || state->locals != place->last_seen)
        locals_combine(c, frame->locals, place->last_seen = state->locals, match_type, NULL);
    for (unsigned i = 0; i < frame->depth && !checker_failed(c); i++)
        match_type(c, i, frame->stack[i], state->stack[i], NULL);
}

static Type merge_type(Checker *c, unsigned index, Type old, Type arriving, const void *context) {
    (void)index, (void)context;
    Type merged = type_merge(c, old, arriving);
    merged.written = old.written || arriving.written;
    return merged;
}

// Returns whether the place's state has changed.
static bool merge_frame(Checker *c, const State *state, Place *place) {
    State *frame = place->state;
    if (!frame) return (place->state = checker_keep_state(c, *state));
    const Locals *old_locals = frame->locals;
    require(c, state->depth == frame->depth, "Inconsistent stack height");
    if (!state->locals || state->locals != place->last_seen)
        frame->locals = locals_combine(c, old_locals, place->last_seen = state->locals, merge_type, NULL);
    bool changed = frame->locals != old_locals || (state->this_uninitialized && !frame->this_uninitialized);
    frame->this_uninitialized |= state->this_uninitialized;
    for (unsigned i = 0; i < frame->depth && !checker_failed(c); i++) {
        Type old = frame->stack[i], merged = frame->stack[i] = type_merge(c, old, state->stack[i]);
        require(c, merged.kind != TYPE_TOP || type_equals(old, state->stack[i]), "Mismatched stack types");
        changed |= !type_equals(merged, old);
    }
    return changed;
}

static void flow_to(Verifier *v, const State *state, int64_t bci) {
    Checker *c = v->checker;
    require(c, bci < c->code->length, "Control flow falls through code end");
    if (!checker_spend(c, 1 + state->depth)) return;
    if (!c->inferring)
        match_frame(c, state, &c->places[bci]);
    else if (merge_frame(c, state, &c->places[bci]))
        worklist_add(&v->pending, (unsigned)bci);
}

static void flow_to_handlers(Verifier *v) {
    Checker *c = v->checker;
    for (size_t i = 0, count = coverage_find(&v->coverage, c->at.bci); i < count; i++) {
        Handler handler = v->coverage.found.items[i];
        Type caught = caught_type(c, handler);
        flow_to(v, &(State){c->state.locals, &caught, 1, c->state.this_uninitialized}, handler.target);
    }
}

// After a JSR, a local has its type at the RET if the subroutine wrote it, and otherwise its type at the JSR.
static Type type_after_subroutine(Checker *c, unsigned index, Type called, Type returning,
                                  const void *returning_locals) {
    if (returning.written) return returning;
    if (type_is_wide(called) && locals_get(c, returning_locals, index + 1).written) called.kind = TYPE_TOP;
    return called;
}

static Type without_address(Type type, const void *address) {
    return type_equals(type, *(const Type *)address) ? (Type){.written = true} : type;
}

static void return_from_subroutine(Verifier *v, unsigned jsr_bci, unsigned ret_bci) {
    Checker *c = v->checker;
    Instruction jsr;
    instruction_decode(c->code, jsr_bci, &jsr);
    Type address = {.kind = TYPE_RETURN_ADDRESS, .bci = (uint16_t)jsr.target};
    const State *called = c->places[jsr_bci].state;
    State after = *c->places[ret_bci].state;
    after.locals = locals_combine(c, called->locals, after.locals, type_after_subroutine, after.locals);
    after.locals = locals_change(c, after.locals, type_trait(address.kind), without_address, &address);
    require(c, after.depth == called->depth, "Inconsistent stack height");
    for (unsigned i = 0; i < after.depth && !checker_failed(c); i++) {
        require(c, !type_equals(after.stack[i], address), "Bad type on operand stack");
        require(c, after.stack[i].kind == called->stack[i].kind, "Mismatched stack types");
    }
    flow_to(v, &after, jsr.next);
}

// Pairs the present JSR with each RET of its subroutine that has been reached, or the other way round.
static void pair_subroutine_ends(Verifier *v) {
    Checker *c = v->checker;
    if (checker_failed(c)) return;
    bool call = c->at.opcode == OP_JSR;
    Place *end = &c->places[c->at.bci];
    Place *subroutine = &c->places[call ? c->at.target : locals_get(c, c->state.locals, c->at.index).bci];
    if (!end->chained) {
        uint16_t *first = call ? &subroutine->first_call : &subroutine->first_return;
        end->chained = true;
        end->next_end = *first;
        *first = (uint16_t)(c->at.bci + 1);
    }
    for (unsigned other = call ? subroutine->first_return : subroutine->first_call;
         other && !checker_failed(c); other = c->places[other - 1].next_end)
        return_from_subroutine(v, call ? c->at.bci : other - 1, call ? other - 1 : c->at.bci);
}

static Type unwritten(Type type, const void *context) {
    (void)context;
    type.written = false;
    return type;
}

// A subroutine that is called from another one counts that one's writes as its own.
static void forget_writes(Checker *c) {
    if (locals_have(c->state.locals, type_trait(TYPE_RETURN_ADDRESS))) return;
    for (unsigned i = 0; i < c->state.depth; i++)
        if (c->state.stack[i].kind == TYPE_RETURN_ADDRESS) return;
    c->state.locals = locals_change(c, c->state.locals, TRAIT_WRITTEN, unwritten, NULL);
}

// Returns whether the next instruction follows from this one.
static bool step(Verifier *v, unsigned bci) {
    Checker *c = v->checker;
    instruction_decode(c->code, bci, &c->at);
    // The interpreter will keep a bit for each slot of the stack here.
    checker_spend(c, 1 + c->state.depth / 4);
    flow_to_handlers(v);
    if (c->at.opcode == OP_JSR) forget_writes(c);
    checker_apply(c);
    for (unsigned i = instruction_target_count(&c->at); i-- && !checker_failed(c);)
        flow_to(v, &c->state, instruction_target(&c->at, i));
    if (c->at.opcode == OP_JSR || c->at.opcode == OP_RET) pair_subroutine_ends(v);
    bool continues = instruction_continues(&c->at);
    require(c, !continues || c->at.next < c->code->length, "Control flow falls through code end");
    return continues && c->at.opcode != OP_JSR;
}

static void check_types(Verifier *v, unsigned argument_slots) {
    Checker *c = v->checker;
    checker_read_stack_map(c, argument_slots);
    bool reached = true;
    for (unsigned bci = 0; bci < c->code->length && !checker_failed(c); bci = c->at.next) {
        const State *frame = c->places[bci].state;
        if (reached && frame) flow_to(v, &c->state, bci);
        if (frame) load_state(c, frame);
        if (require(c, reached || frame, "Expecting a stack map frame")) reached = step(v, bci);
    }
}

static void infer_types(Verifier *v) {
    Checker *c = v->checker;
    for (flow_to(v, &c->state, 0); v->pending.count && !checker_failed(c);) {
        unsigned bci = worklist_take(&v->pending);
        load_state(c, c->places[bci].state);
        while (step(v, bci) && !checker_failed(c)) {
            if (!c->places[bci = c->at.next].joins) continue;
            flow_to(v, &c->state, bci);
            break;
        }
    }
}

static void verify_method(Checker *c, const Method *method, bool inferring) {
    const Bytecode *code = c->code = &method->member->code;
    c->method = method;
    c->result = descriptor_result(method->descriptor);
    c->inferring = inferring;
    c->has_subroutines = false;
    c->problem = NULL;
    c->max_stack = bytecode_deepest_stack(code);
    c->places = memory_new(code->length, sizeof(Place));
    c->state = (State){.stack = memory_new(c->max_stack, sizeof(Type))};
    Verifier v = {c, worklist_create(code), coverage_create(code)};
    check_structure(c);
    unsigned argument_slots = enter_method(c);
    if (!checker_failed(c) && inferring) infer_types(&v);
    if (!checker_failed(c) && !inferring) check_types(&v, argument_slots);
    worklist_destroy(&v.pending);
    coverage_destroy(&v.coverage);
    free(c->state.stack);
    free(c->places);
}

bool verify_class(Thread *thread, Class *class) {
    const ClassFile *file = &class->file;
    Checker c = {.thread = thread, .class = class, .file = file, .effort_left = classfile_effort_limit(file)};
    for (uint32_t i = 0; i < class->method_count && !checker_failed(&c); i++) {
        const Method *method = &class->methods[i];
        if (!method->member->code.bytes) continue;
        verify_method(&c, method, file->major < STACK_MAP_VERSION);
        // The first version with stack maps may have them wrong.
        if (c.problem && file->major == STACK_MAP_VERSION && !thread->exception)
            verify_method(&c, method, true);
    }
    arena_destroy(&c.memory);
    if (c.problem && !thread->exception)
        throw_new(thread, c.problem == BAD_STACK_MAP ? "ClassFormatError" : "VerifyError",
                  "%s\nException Details:\n  Location:\n    %s.%s%s @%u", c.problem, class->name,
                  c.method->name, c.method->descriptor, c.at.bci);
    return !thread->exception;
}
