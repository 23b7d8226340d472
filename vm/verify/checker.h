// What the parts of the verifier share. Failure is sticky: after it, every function does nothing of
// consequence.
#pragma once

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

// The types of the locals, followed by those of the stack.
typedef struct {
    unsigned depth;
    bool this_uninitialized;
    Type types[];
} State;

typedef struct {
    Thread *thread;
    Class *class;
    const ClassFile *file;
    const Method *method;
    const Bytecode *code;
    bool *starts; // For each bytecode index, whether an instruction starts there.
    State *state;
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

static inline Type *checker_stack(const Checker *checker, State *state) {
    return state->types + checker->code->max_locals;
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

Type type_of_descriptor(const char *descriptor);
// These two may load classes.
bool type_is_assignable(Checker *checker, Type from, Type to);
Type type_merge(Checker *checker, Type a, Type b);

// Checks the present instruction against the state, and leaves the state as it is afterwards.
void checker_apply(Checker *checker);
