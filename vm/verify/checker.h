// What the parts of the verifier share. Failure is sticky: after it, every function does nothing of
// consequence.
#pragma once

#include "base/arena.h"
#include "vm/classfile/opcodes.h"
#include "vm/runtime/thread.h"

// In the order of the tags of a StackMapTable.
typedef enum {
    TYPE_TOP, // Unusable. It is also the upper half of a long or a double.
    TYPE_INT,
    TYPE_FLOAT,
    TYPE_DOUBLE,
    TYPE_LONG,
    TYPE_NULL,
    TYPE_UNINITIALIZED_THIS,
    TYPE_OBJECT,
    TYPE_UNINITIALIZED,
    TYPE_RETURN_ADDRESS,
} TypeKind;

typedef struct {
    TypeKind kind;
    uint16_t bci; // Of the `new`, or of the subroutine.
    bool written; // For a local: the present subroutine has changed it.
    Symbol name;
} Type;

// NULL stands for locals that are all unusable.
typedef struct Locals Locals;

typedef struct {
    const Locals *locals;
    Type *stack;
    unsigned depth;
    bool this_uninitialized;
} State;

// What is known of one bytecode index.
typedef struct {
    State *state;            // At a jump target.
    const Locals *last_seen; // The locals that flowed here last, which need no second look.
    bool starts;             // An instruction starts here.
    bool joins;              // Ways meet here, or it is a JSR or a RET.
    // At a subroutine's start, its JSRs and its RETs so far, chained by `next_end`. Each is an index plus 1.
    bool chained;
    uint16_t first_call, first_return, next_end;
} Place;

typedef struct {
    Thread *thread;
    Class *class;
    const ClassFile *file;
    Arena memory;
    uint64_t effort_left;

    const Method *method;
    const Bytecode *code;
    const char *result; // The descriptor of what the method returns.
    bool inferring, has_subroutines;
    unsigned max_stack;
    Place *places;
    State state;
    Instruction at;
    const char *problem;
} Checker;

static inline bool checker_failed(const Checker *checker) {
    return checker->problem || checker->thread->exception;
}

// Returns `condition`.
static inline bool require(Checker *checker, bool condition, const char *problem) {
    if (!condition && !checker_failed(checker)) checker->problem = problem;
    return condition;
}

// Whatever can take more than a few steps for an instruction is paid for here. False after any failure.
static inline bool checker_spend(Checker *checker, uint64_t effort) {
    if (require(checker, effort <= checker->effort_left, "Class is too complex to verify for its size"))
        checker->effort_left -= effort;
    return !checker_failed(checker);
}

// A copy that lasts until the class is verified.
static inline void *checker_keep(Checker *checker, const void *items, size_t count, size_t item_size) {
    enum { EFFORT_PER_BYTE_KEPT = 2 };
    checker_spend(checker, count * item_size * EFFORT_PER_BYTE_KEPT);
    return arena_copy(&checker->memory, items, count, item_size);
}

static inline State *checker_keep_state(Checker *checker, State state) {
    state.stack = checker_keep(checker, state.stack, state.depth, sizeof(Type));
    return checker_keep(checker, &state, 1, sizeof state);
}

static inline bool is_start(const Checker *checker, int64_t bci) {
    return bci >= 0 && bci < checker->code->length && checker->places[bci].starts;
}

static inline Type type_object(Symbol name) {
    return (Type){.kind = TYPE_OBJECT, .name = name};
}

static inline bool type_is_wide(Type type) {
    return type.kind == TYPE_LONG || type.kind == TYPE_DOUBLE;
}

static inline bool type_equals(Type a, Type b) {
    return a.kind == b.kind && a.bci == b.bci && a.name == b.name;
}

Type type_of_letter(char letter);
Type type_of_descriptor(Checker *checker, const char *descriptor);
// These two may load classes.
bool type_is_assignable(Checker *checker, Type from, Type to);
Type type_merge(Checker *checker, Type a, Type b);

// A trait is a bit for a kind of type, or this one.
enum { TRAIT_WRITTEN = 1 << (TYPE_RETURN_ADDRESS + 1) };

static inline unsigned type_trait(TypeKind kind) {
    return 1U << kind;
}

bool locals_have(const Locals *locals, unsigned traits);
Type locals_get(const Checker *checker, const Locals *locals, unsigned index);

// These three return the very same locals if no type changes. NULL types make the locals unusable.
const Locals *locals_write(Checker *checker, const Locals *locals, unsigned first, unsigned count,
                           const Type *types);
typedef Type LocalChange(Type type, const void *context);
// Visits only the types with one of the traits.
const Locals *locals_change(Checker *checker, const Locals *locals, unsigned traits, LocalChange *change,
                            const void *context);
typedef Type LocalCombination(Checker *checker, unsigned index, Type a, Type b, const void *context);
// The type in `a` may stay without a visit if `b` shares it, or if it is unusable and `b`'s is unwritten.
const Locals *locals_combine(Checker *checker, const Locals *a, const Locals *b, LocalCombination *combine,
                             const void *context);

// Gives each place that the StackMapTable names its state. The present state must be that of the entry.
void checker_read_stack_map(Checker *checker, unsigned argument_slots);
// The one problem that is a ClassFormatError.
extern const char BAD_STACK_MAP[];

// Checks the present instruction against the state, and leaves the state as it is afterwards.
void checker_apply(Checker *checker);
