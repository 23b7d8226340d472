// The interpreter. Each handler ends in its own indirect jump, which lets the processor predict each
// separately. `pc`, `slots` and `frame` live in registers; SAVE writes them back before anything that may
// throw or collect.
#include "vm/interp/steps.h"

#include "vm/gc/heap.h"
#include "vm/gc/history.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/method_handles.h"
#include "vm/runtime/monitor.h"
#include "vm/runtime/scheduler.h"

#include <math.h>

static inline int64_t to_long(double x) {
    return isnan(x) ? 0 : x >= 0x1p63 ? INT64_MAX : x <= -0x1p63 ? INT64_MIN : (int64_t)x;
}

static inline int32_t to_int(double x) {
    return isnan(x) ? 0 : x >= INT32_MAX ? INT32_MAX : x <= INT32_MIN ? INT32_MIN : (int32_t)x;
}

static inline int compare(double x, double y, int unordered) {
    return x > y ? 1 : x < y ? -1 : x == y ? 0 : unordered;
}

static inline int32_t lookup_jump(const SwitchTable *table, int32_t key) {
    for (uint32_t low = 0, high = table->count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (table->cases[middle].key == key) return table->cases[middle].jump;
        if (table->cases[middle].key < key)
            low = middle + 1;
        else
            high = middle;
    }
    return table->cases[table->count].jump;
}

static Value call_native(Thread *thread, Method *method, Value *args) {
    NativeFunction *native = __atomic_load_n(&method->native, __ATOMIC_ACQUIRE);
    if (!native && !(native = link_native(thread, method))) return NOTHING;
    Handle scope = thread->handles_top;
    Value result = native(thread, args);
    thread->handles_top = scope;
    return method->result_type == 'I' ? of_int(result.i) : result;
}

static Object *new_nested(Thread *thread, const Step *step, const Value *slots) {
    int32_t lengths[UINT8_MAX];
    for (unsigned i = 0; i < step->c; i++) lengths[i] = slots[step->b + i].i;
    return array_new_nested(thread, step->pointer, lengths, step->c);
}

// clang-format off
// The macros' arguments are labels, types and operators, and Java's bytes are signed.
// NOLINTBEGIN(bugprone-macro-parentheses, bugprone-signed-char-misuse)
#define A slots[pc->a]
#define B slots[pc->b]
#define C slots[pc->c]
#define UNLIKELY(condition) __builtin_expect(!!(condition), false)
#define DISPATCH() goto *__atomic_load_n(&pc->handler, __ATOMIC_ACQUIRE)
#define NEXT() do { pc++; DISPATCH(); } while (0)
#define SAVE() (frame->pc = pc, thread->frame = frame)
#define FAIL(throwing) do { SAVE(); throwing; goto thrown; } while (0)
#define POLLED() UNLIKELY(__atomic_load_n(&thread->poll, __ATOMIC_RELAXED))
#define NOT_NULL(object) do { if (UNLIKELY(!(object))) goto null_pointer; } while (0)

// Runs something that may throw or collect, and gives its object as the step's result.
#define PRODUCE(call) do { \
        SAVE(); \
        Object *made = (call); \
        if (!made) goto thrown; \
        A.ref = made; \
        NEXT(); \
    } while (0)

// Every jump and every call polls, so no thread can run for long without reaching a safepoint.
#define JUMP(distance) do { \
        const Step *destination = (const Step *)((const char *)pc + (distance)); \
        if (POLLED()) { resume = destination; goto poll; } \
        pc = destination; \
        DISPATCH(); \
    } while (0)

#define COPY_ARGUMENTS() \
    Value *arguments = &B; \
    { Value first = C, second = slots[pc->d]; arguments[0] = first; arguments[1] = second; }

#define ENTER(callee) do { \
        Method *entered = (callee); \
        frame->pc = pc; \
        if (UNLIKELY(arguments + entered->frame_slots > (Value *)(frame - 1))) goto stack_overflow; \
        frame--; \
        frame->slots = slots = arguments; \
        frame->method = entered; \
        pc = __atomic_load_n(&entered->entry, __ATOMIC_ACQUIRE); \
        if (POLLED()) { resume = pc; goto poll; } \
        DISPATCH(); \
    } while (0)

#define LEAVE() (frame++, pc = frame->pc, slots = frame->slots)

#define BINARY(name, Type, member, check, result) \
    name: { Type x = B.member, y = C.member; check; A = result; NEXT(); } \
    name##_K: { Type x = B.member, y = pc->constant.member; check; A = result; NEXT(); }
#define INT(name, expression) BINARY(name, int32_t, i, , of_int((int32_t)(expression)))
#define LONG(name, expression) BINARY(name, int64_t, j, , of_int((int64_t)(expression)))
#define FLOAT(name, expression) BINARY(name, float, f, , of_float(expression))
#define DOUBLE(name, expression) BINARY(name, double, d, , of_double(expression))
// The processor traps on the smallest number divided by -1.
#define DIVISION(name, Type, member, operator, by_minus_one) \
    BINARY(name, Type, member, if (UNLIKELY(!y)) goto divide_by_zero, \
           of_int(UNLIKELY(y == -1) ? (Type)(by_minus_one) : x operator y))
#define UNARY(name, result) name: A = result; NEXT();

#define BRANCH(name, operator) \
    name: if (B.j operator C.j) JUMP(pc->jump); NEXT(); \
    name##_K: if (B.j operator pc->operand) JUMP(pc->jump); NEXT();

#define ARRAY_ACCESS(name, access) name: { \
        Object *array = B.ref; \
        uint32_t index = (uint32_t)C.i; \
        NOT_NULL(array); \
        if (UNLIKELY(index >= (uint32_t)array->length)) goto out_of_bounds; \
        access; \
        NEXT(); \
    }
#define ARRAY_LOAD(name, Type) ARRAY_ACCESS(name, A.j = ELEMENTS(Type, array)[index])
#define ARRAY_STORE(name, Type) ARRAY_ACCESS(name, ELEMENTS(Type, array)[index] = (Type)A.j)

#define FIELD_ACCESS(name, access) \
    name: { \
        Object *object = C.ref; \
        size_t offset = (size_t)pc->constant.j; \
        NOT_NULL(object); \
        access; \
        NEXT(); \
    } \
    name##_STATIC: { \
        Object *object = ((Class *)pc->pointer)->mirror; \
        size_t offset = pc->wide; \
        access; \
        NEXT(); \
    }
// Loads are strong enough for a volatile field, which costs nothing on x86.
#define PRIMITIVE_FIELD(name, Type) \
    FIELD_ACCESS(GET_##name, A.j = __atomic_load_n(&FIELD(Type, object, offset), __ATOMIC_SEQ_CST)) \
    FIELD_ACCESS(PUT_##name, __atomic_store_n(&FIELD(Type, object, offset), (Type)A.j, __ATOMIC_RELAXED))

// NOLINTNEXTLINE(readability-function-size): labels as values work only within one function.
Value interpret(Thread *thread) {
#define ONE(name) &&name,
#define WITH_K(name) &&name, &&name##_K,
#define WITH_STATIC(name) &&name, &&name##_STATIC,
    static const void *const HANDLERS[STEP_KIND_COUNT] = {
        OTHER_STEPS(ONE) BYTECODE_STEPS(ONE) BINARY_STEPS(WITH_K)
        BRANCH_STEPS(WITH_K) FIELD_STEPS(WITH_STATIC)
    };
    if (!thread) {
        step_handlers = HANDLERS;
        return NOTHING;
    }
    Frame *frame = thread->frame;
    Value *slots = frame->slots;
    const Step *pc = __atomic_load_n(&frame->method->entry, __ATOMIC_ACQUIRE), *resume;
    Method *target;
    DISPATCH();

    // Moves and constants.
    UNARY(MOVE, B)
    UNARY(CONSTANT, pc->constant)
    UNARY(MIRROR, of_ref(((Class *)pc->pointer)->mirror))
    UNARY(KEPT, of_ref(class_kept(pc->pointer, pc->wide)))
MOVE2:
    A = B;
    C = slots[pc->d];
    NEXT();

    // Arithmetic. The VM is compiled with -fwrapv, so signed overflow wraps as Java's does.
    INT(IADD, x + y) LONG(LADD, x + y) FLOAT(FADD, x + y) DOUBLE(DADD, x + y)
    INT(ISUB, x - y) LONG(LSUB, x - y) FLOAT(FSUB, x - y) DOUBLE(DSUB, x - y)
    INT(IMUL, x * y) LONG(LMUL, x * y) FLOAT(FMUL, x * y) DOUBLE(DMUL, x * y)
    DIVISION(IDIV, int32_t, i, /, -x) DIVISION(LDIV, int64_t, j, /, -x) FLOAT(FDIV, x / y) DOUBLE(DDIV, x / y)
    DIVISION(IREM, int32_t, i, %, 0) DIVISION(LREM, int64_t, j, %, 0)
    FLOAT(FREM, fmodf(x, y)) DOUBLE(DREM, fmod(x, y))
    INT(ISHL, (uint32_t)x << (y & 31)) INT(ISHR, x >> (y & 31)) INT(IUSHR, (uint32_t)x >> (y & 31))
    LONG(LSHL, (uint64_t)x << (y & 63)) LONG(LSHR, x >> (y & 63)) LONG(LUSHR, (uint64_t)x >> (y & 63))
    INT(IAND, x & y) LONG(LAND, x & y) INT(IOR, x | y) LONG(LOR, x | y) INT(IXOR, x ^ y) LONG(LXOR, x ^ y)
    LONG(LCMP, COMPARE(x, y))
    BINARY(FCMPL, float, f, , of_int(compare(x, y, -1))) BINARY(FCMPG, float, f, , of_int(compare(x, y, 1)))
    BINARY(DCMPL, double, d, , of_int(compare(x, y, -1))) BINARY(DCMPG, double, d, , of_int(compare(x, y, 1)))
    UNARY(INEG, of_int(-B.i)) UNARY(LNEG, of_int(-B.j))
    UNARY(FNEG, of_float(-B.f)) UNARY(DNEG, of_double(-B.d))
    UNARY(I2B, of_int((int8_t)B.i)) UNARY(I2C, of_int((uint16_t)B.i)) UNARY(I2S, of_int((int16_t)B.i))
    UNARY(I2F, of_float((float)B.i)) UNARY(I2D, of_double(B.i))
    UNARY(L2I, of_int(B.i)) UNARY(L2F, of_float((float)B.j)) UNARY(L2D, of_double((double)B.j))
    UNARY(F2I, of_int(to_int(B.f))) UNARY(F2L, of_int(to_long(B.f))) UNARY(F2D, of_double(B.f))
    UNARY(D2I, of_int(to_int(B.d))) UNARY(D2L, of_int(to_long(B.d))) UNARY(D2F, of_float((float)B.d))

    // Jumps.
    BRANCH(IF_EQ, ==) BRANCH(IF_NE, !=) BRANCH(IF_LT, <) BRANCH(IF_GE, >=) BRANCH(IF_GT, >) BRANCH(IF_LE, <=)
GOTO:
    JUMP(pc->jump);
ADD_GOTO:
    A = of_int(A.i + pc->operand);
    JUMP(pc->jump);
TABLE_SWITCH: {
    const SwitchTable *table = pc->pointer;
    uint32_t index = (uint32_t)(B.i - table->cases[0].key);
    JUMP(table->cases[MIN(index, table->count)].jump);
}
LOOKUP_SWITCH:
    JUMP(lookup_jump(pc->pointer, B.i));

    // Arrays and fields.
    ARRAY_LOAD(BALOAD, int8_t) ARRAY_LOAD(CALOAD, uint16_t) ARRAY_LOAD(SALOAD, int16_t)
    ARRAY_LOAD(IALOAD, int32_t) ARRAY_LOAD(LALOAD, int64_t)
    ARRAY_STORE(BASTORE, int8_t) ARRAY_STORE(CASTORE, uint16_t)
    ARRAY_STORE(IASTORE, int32_t) ARRAY_STORE(LASTORE, int64_t)
    ARRAY_ACCESS(AALOAD, A.ref = element_load(array, index))
    ARRAY_ACCESS(AASTORE,
        Object *value = A.ref;
        if (value && UNLIKELY(!object_is(value, object_class(array)->element))) goto array_store;
        element_store(array, index, value))
ARRAYLENGTH:
    NOT_NULL(B.ref);
    A.j = B.ref->length;
    NEXT();
    PRIMITIVE_FIELD(BYTE, int8_t) PRIMITIVE_FIELD(CHAR, uint16_t) PRIMITIVE_FIELD(SHORT, int16_t)
    PRIMITIVE_FIELD(INT, int32_t) PRIMITIVE_FIELD(LONG, int64_t)
    FIELD_ACCESS(GET_REF, A.ref = ref_load(object, offset))
    FIELD_ACCESS(PUT_REF, ref_store(object, offset, A.ref))
GET_REFERENT:
    NOT_NULL(C.ref);
    A.ref = snapshot_keep(ref_load(C.ref, offsets.Reference_referent));
    NEXT();
PUT_VOLATILE: {
    const Field *field = pc->pointer;
    Object *object = field->flags & ACC_STATIC ? field->owner->mirror : C.ref;
    NOT_NULL(object);
    value_store_volatile(object, field->offset, field->type, A);
    NEXT();
}
TOUCH:
    history_use(B.ref);
    NEXT();
TOUCH_RECEIVER:
    history_use(B.ref);
CALLING:
    history_note_call(thread, frame);
    NEXT();

    // Objects.
NEW: {
    Object *object = heap_allocate_quickly(thread, pc->wide);
    if (UNLIKELY(!object)) PRODUCE(object_new(thread, pc->pointer));
    object->class_bits = (uint32_t)(uintptr_t)pc->pointer;
    A.ref = object;
    NEXT();
}
CONSTRUCTED:
    if (UNLIKELY(object_class(B.ref)->finalizable)) {
        SAVE();
        if (!object_register_finalizer(thread, B.ref)) goto thrown;
    }
    NEXT();
NEW_ARRAY: {
    // A negative length looks huge here, and goes the slow way.
    Object *array = heap_allocate_quickly(thread, array_size(pc->pointer, (uint32_t)B.i));
    if (UNLIKELY(!array)) PRODUCE(array_new(thread, pc->pointer, B.i));
    array->class_bits = (uint32_t)(uintptr_t)pc->pointer;
    array->length = B.i;
    A.ref = array;
    NEXT();
}
NEW_NESTED:
    PRODUCE(new_nested(thread, pc, slots));
CAST:
    if (B.ref && UNLIKELY(!object_is(B.ref, pc->pointer)))
        FAIL(throw_class_cast(thread, object_class(B.ref), pc->pointer));
    NEXT();
    UNARY(INSTANCE_OF, of_int(B.ref && object_is(B.ref, pc->pointer)))

    // Monitors.
MONITORENTER:
    NOT_NULL(B.ref);
    SAVE();
    monitor_enter(thread, B.ref);
    NEXT();
LOCK:
    PRODUCE(monitor_enter(thread, frame->method->flags & ACC_STATIC ? frame->method->owner->mirror
                                                                   : slots[0].ref));
MONITOREXIT:
UNLOCK:
    NOT_NULL(B.ref);
    if (UNLIKELY(!monitor_exit(thread, B.ref)))
        FAIL(throw_new(thread, "IllegalMonitorStateException", "current thread is not owner"));
    NEXT();

    // Calls.
CALL_STATIC: {
    COPY_ARGUMENTS()
    ENTER(pc->pointer);
}
CALL_DIRECT: {
    NOT_NULL(C.ref);
    COPY_ARGUMENTS()
    ENTER(pc->pointer);
}
CALL_VIRTUAL: {
    const Object *receiver = C.ref;
    NOT_NULL(receiver);
    COPY_ARGUMENTS()
    ENTER(object_class(receiver)->vtable[((Method *)pc->pointer)->vtable_index]);
}
CALL_GETTER: {
    const Method *getter = pc->pointer;
    const Object *receiver = C.ref;
    if (!receiver || object_class(receiver)->vtable[getter->vtable_index] != getter) goto CALL_VIRTUAL;
    uint32_t offset = __atomic_load_n(&getter->getter_offset, __ATOMIC_RELAXED);
    if (getter->result_type == 'L')
        A.ref = ref_load(receiver, offset);
    else
        A.j = __atomic_load_n(&FIELD(int32_t, receiver, offset), __ATOMIC_SEQ_CST);
    NEXT();
}
CALL_INTERFACE: {
    NOT_NULL(C.ref);
    Method *selected = class_selected_before(object_class(C.ref), pc->pointer);
    if (UNLIKELY(!selected)) {
        SAVE();
        if (!(selected = class_select(thread, object_class(C.ref), pc->pointer))) goto thrown;
    }
    COPY_ARGUMENTS()
    ENTER(selected);
}
CALL_LINKED: {
    const CallLink *link = pc->pointer;
    COPY_ARGUMENTS()
    if (link->appendix)
        arguments[link->adapter->argument_slots - 1].ref = class_kept(link->owner, link->appendix);
    ENTER(link->adapter);
}
CALL_INTRINSIC: {
    const Method *method = pc->pointer;
    if (!(method->flags & ACC_STATIC)) NOT_NULL(C.ref);
    COPY_ARGUMENTS()
    if (__atomic_load_n(&method->intrinsic, __ATOMIC_RELAXED)(thread, arguments, &A)) NEXT();
    ENTER(pc->pointer);
}
RETURN: {
    Value result = B;
    LEAVE();
    A = result;
    NEXT();
}
RETURN_VOID:
    LEAVE();
    NEXT();

    // Stubs, which a frame runs in place of code of its own.
TRANSLATE:
    SAVE();
    if (!translate(thread, frame->method)) goto thrown;
    pc = __atomic_load_n(&frame->method->entry, __ATOMIC_ACQUIRE);
    DISPATCH();
NATIVE: {
    SAVE();
    Value result = call_native(thread, frame->method, slots);
    if (thread->exception) goto thrown;
    LEAVE();
    A = result;
    NEXT();
}
INVOKE_BASIC:
    target = member_name_method(
        ref_load(ref_load(slots[0].ref, offsets.MethodHandle_form), offsets.LambdaForm_vmentry));
    goto become_target;
LINK_TO:
    SAVE();
    if (!(target = link_to_target(thread, frame))) goto thrown;
become_target:
    if (UNLIKELY(slots + target->frame_slots > (Value *)frame)) goto stack_overflow;
    frame->method = target;
    pc = __atomic_load_n(&target->entry, __ATOMIC_ACQUIRE);
    DISPATCH();
EXIT:
    return slots[0];

    // The slow ways.
LINK: {
    SAVE();
    const void *handler = link_step(thread);
    if (!handler) goto thrown;
    goto *handler;
}
poll:
    // In deterministic mode the flag stays set, and the polls are what a turn is measured in.
    if (thread->quantum > 1) {
        thread->quantum--;
    } else {
        SAVE();
        scheduler_poll(thread);
    }
    pc = resume;
    DISPATCH();
ATHROW:
    NOT_NULL(B.ref);
    FAIL(thread->exception = B.ref);
null_pointer:
    FAIL(throw_null_pointer(thread));
stack_overflow:
    FAIL(throw_stack_overflow(thread));
divide_by_zero:
    FAIL(throw_new(thread, "ArithmeticException", "/ by zero"));
array_store:
    FAIL(throw_new(thread, "ArrayStoreException", "%s", class_name(object_class(A.ref)).text));
out_of_bounds:
    FAIL(throw_new(thread, "ArrayIndexOutOfBoundsException", "Index %d out of bounds for length %d",
                   C.i, B.ref->length));
thrown:
    if (!(pc = unwind(thread))) return NOTHING;
    frame = thread->frame;
    slots = frame->slots;
    DISPATCH();
}
// NOLINTEND(bugprone-macro-parentheses, bugprone-signed-char-misuse)
// clang-format on
