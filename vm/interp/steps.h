// What the interpreter runs. Bytecode moves every value through the operand stack; a step names the slots of
// its operands and of its result, so most loads, stores and constants need no step of their own.
//
// A frame's slots are: the locals; in a method with subroutines, a second set for the references among them;
// the locked object of a synchronized method; the operand stack; and some scratch.
//
// A step that names a constant starts as LINK. Its first run resolves the constant, fills in the operands,
// and then changes the handler, in that order, so that other threads never see half of the change.
#pragma once

#include "vm/classfile/opcodes.h"
#include "vm/interp/interp.h"

// a = b op c. Each has a twin, NAME_K, that takes the constant instead of slot c.
// clang-format off
#define BINARY_STEPS(X) \
    X(IADD) X(LADD) X(FADD) X(DADD) X(ISUB) X(LSUB) X(FSUB) X(DSUB) X(IMUL) X(LMUL) X(FMUL) X(DMUL) \
    X(IDIV) X(LDIV) X(FDIV) X(DDIV) X(IREM) X(LREM) X(FREM) X(DREM) \
    X(ISHL) X(LSHL) X(ISHR) X(LSHR) X(IUSHR) X(LUSHR) X(IAND) X(LAND) X(IOR) X(LOR) X(IXOR) X(LXOR) \
    X(LCMP) X(FCMPL) X(FCMPG) X(DCMPL) X(DCMPG)

// These do what the bytecode of the same name does: a = op b, a = b[c], or b[c] = a.
#define BYTECODE_STEPS(X) \
    X(INEG) X(LNEG) X(FNEG) X(DNEG) X(I2F) X(I2D) X(L2I) X(L2F) X(L2D) X(F2I) X(F2L) X(F2D) X(D2I) X(D2L) \
    X(D2F) X(I2B) X(I2C) X(I2S) X(ARRAYLENGTH) X(ATHROW) X(MONITORENTER) X(MONITOREXIT) X(IALOAD) X(LALOAD) \
    X(AALOAD) X(BALOAD) X(CALOAD) X(SALOAD) X(IASTORE) X(LASTORE) X(AASTORE) X(BASTORE) X(CASTORE)

// Jump if b compares so with c, or in the _K twin with the operand. In the order of the bytecodes.
#define BRANCH_STEPS(X) X(IF_EQ) X(IF_NE) X(IF_LT) X(IF_GE) X(IF_GT) X(IF_LE)

// a = c.field, and c.field = a. The twin NAME_STATIC has the class as its pointer. In the order of
// FIELD_TYPES.
#define FIELD_STEPS(X) \
    X(GET_BYTE) X(GET_CHAR) X(GET_SHORT) X(GET_INT) X(GET_LONG) X(GET_REF) \
    X(PUT_BYTE) X(PUT_CHAR) X(PUT_SHORT) X(PUT_INT) X(PUT_LONG) X(PUT_REF)
#define FIELD_TYPES "BCSIJL"

// A call has its arguments from slot b on, the first two still to be copied from c and d, and its result in
// a.
#define OTHER_STEPS(X) \
    X(LINK) X(MOVE) X(MOVE2) X(CONSTANT) X(MIRROR) X(KEPT) X(GOTO) X(ADD_GOTO) X(TABLE_SWITCH) \
    X(LOOKUP_SWITCH) X(GET_REFERENT) X(PUT_VOLATILE) X(NEW) X(NEW_ARRAY) X(NEW_NESTED) X(CAST) \
    X(INSTANCE_OF) X(CONSTRUCTED) X(TOUCH) X(TOUCH_RECEIVER) X(CALLING) \
    X(CALL_STATIC) X(CALL_DIRECT) X(CALL_VIRTUAL) X(CALL_GETTER) \
    X(CALL_INTERFACE) X(CALL_LINKED) X(CALL_INTRINSIC) X(RETURN) X(RETURN_VOID) X(LOCK) X(UNLOCK) \
    X(TRANSLATE) X(NATIVE) X(INVOKE_BASIC) X(LINK_TO) X(EXIT)

typedef enum {
#define ONE(name) STEP_##name,
#define WITH_K(name) STEP_##name, STEP_##name##_K,
#define WITH_STATIC(name) STEP_##name, STEP_##name##_STATIC,
    OTHER_STEPS(ONE) BYTECODE_STEPS(ONE) BINARY_STEPS(WITH_K) BRANCH_STEPS(WITH_K) FIELD_STEPS(WITH_STATIC)
#undef ONE
#undef WITH_K
#undef WITH_STATIC
    STEP_KIND_COUNT
} StepKind;
// clang-format on

struct Step {
    const void *handler;
    uint16_t a, b;
    union {
        struct {
            uint16_t c, d;
        };
        uint32_t wide; // A size, an offset or a place, where c and d are not needed.
    };
    union {
        Value constant;
        void *pointer;
        struct {
            int32_t operand;
            int32_t jump; // In bytes, from this step.
        };
    };
};

typedef struct {
    uint32_t count;
    struct {
        int32_t key, jump;
    } cases[]; // By rising key, and then the default.
} SwitchTable;

// The locals that hold a reference anywhere in a method, in rising order.
typedef struct {
    const uint16_t *indexes;
    uint32_t count;
} ReferenceLocals;

struct Code {
    Step *steps;
    uint32_t step_count, stack_base;
    bool has_subroutines;
    const uint16_t *bcis;          // For each step.
    const uint32_t *handler_steps; // For each entry of the exception table.
    // For each step, a bit for each stack slot: whether it holds a reference before the step runs.
    const uint8_t *stack_maps;
    const uint32_t *stack_map_starts; // For each step, and then the end.
    // The same for the reference locals, worked out when a collection first needs it.
    const uint8_t *local_maps;
    ReferenceLocals reference_locals;
};

enum { SCRATCH_SLOTS = 3 };
// A call of a method handle adds the receiver to what its descriptor names.
enum { MAX_CALL_SLOTS = MAX_ARGUMENT_SLOTS + 1 };

// The address of each kind's code in the interpreter.
extern const void *const *step_handlers;

// The step's place in the frame's code, or -1 if the frame is still at a stub.
static inline ptrdiff_t frame_step(const Frame *frame) {
    const Code *code = __atomic_load_n(&frame->method->code, __ATOMIC_ACQUIRE);
    return code && frame->pc >= code->steps && frame->pc < code->steps + code->step_count
               ? frame->pc - code->steps
               : -1;
}

// Writes, above the top frame, the record that parts C code from the Java code that it calls; or throws. The
// callee's slots start at that record's.
Frame *interp_write_boundary(Thread *thread, size_t callee_slots);
// Runs the frame on top of the stack until it returns or throws. A NULL thread only sets step_handlers.
Value interpret(Thread *thread);
bool translate(Thread *thread, Method *method);
// Links the LINK step of the top frame, and returns the handler to run this time.
const void *link_step(Thread *thread);
// Pops frames down to a handler of the pending exception and returns its step, or NULL at a call from C.
const Step *unwind(Thread *thread);
NativeFunction *link_native(Thread *thread, Method *method);
// The method that a linkTo primitive goes on to.
Method *link_to_target(Thread *thread, const Frame *frame);
Intrinsic *intrinsic_find(const Method *method);

// Lists the argument slots that hold references, in rising order, and returns their number.
unsigned method_reference_arguments(const Method *method, uint16_t slots[MAX_CALL_SLOTS]);
ReferenceLocals method_reference_locals(const Method *method);
