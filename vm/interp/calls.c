// The ways into and out of frames other than a plain call and return: from C, through stubs, and by
// exception.
#include "vm/interp/steps.h"

#include "vm/gc/history.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/method_handles.h"
#include "vm/runtime/monitor.h"
#include "vm/runtime/resolve.h"

#include <string.h>

const void *const *step_handlers;

// One step of each kind, without operands. EXIT follows a step whose result slot is 0, as a call from C
// needs.
static Step stubs[STEP_KIND_COUNT];

static NativeFinder *native_finder;

void interp_start(NativeFinder *find_native) {
    native_finder = find_native;
    interpret(NULL);
    for (size_t kind = 0; kind < STEP_KIND_COUNT; kind++) stubs[kind].handler = step_handlers[kind];
}

void interp_prepare(Method *method) {
    const Bytecode *code = &method->member->code;
    bool may_have_subroutines = method->owner->file.major < 51;
    method->frame_slots =
        MAX(code->max_locals * (1U + may_have_subroutines) + 1 + code->max_stack, method->argument_slots) +
        SCRATCH_SLOTS;
    method->entry = &stubs[method->flags & ACC_NATIVE ? STEP_NATIVE : STEP_TRANSLATE];
}

void interp_prepare_primitive(Method *method) {
    method->entry = &stubs[method->flags & ACC_STATIC ? STEP_LINK_TO : STEP_INVOKE_BASIC];
}

Frame *interp_write_boundary(Thread *thread, size_t callee_slots) {
    Frame *caller = thread->frame;
    Value *slots = caller->slots + (caller->method ? caller->method->frame_slots : 0);
    if (!thread_check_native_stack(thread)) return NULL;
    if (slots + callee_slots > (Value *)(caller - 2)) {
        throw_stack_overflow(thread);
        return NULL;
    }
    history_note_call(thread, caller);
    caller[-1] = (Frame){.pc = &stubs[STEP_EXIT - 1], .slots = slots};
    return caller - 1;
}

Value interp_call(Thread *thread, Method *method, const Value *arguments) {
    Frame *caller = thread->frame, *frame = caller - 2;
    if (!interp_write_boundary(thread, method->frame_slots)) return NOTHING;
    Value *slots = frame[1].slots;
    frame[0] = (Frame){.pc = &stubs[STEP_TRANSLATE], .slots = slots, .method = method};
    if (!(method->flags & ACC_STATIC)) *slots++ = *arguments++;
    FOR_EACH_PARAMETER (parameter, method->descriptor) {
        *slots = *arguments++;
        slots += type_slots(*parameter);
    }
    thread->frame = frame;
    bool ready = !(method->flags & ACC_STATIC) || class_initialize(thread, method->owner);
    Value result = ready ? interpret(thread) : NOTHING;
    thread->frame = caller;
    return method->result_type == 'V' ? NOTHING : result;
}

Value interp_call_named(Thread *thread, const Class *class, const char *name, const char *descriptor,
                        const Value *arguments) {
    Method *method = class_find_method(class, symbol(name), descriptor ? symbol(descriptor) : NULL);
    if (!method) vm_fatal("this JDK is not supported: %s has no method %s", class_name(class).text, name);
    return interp_call(thread, method, arguments);
}

NativeFunction *link_native(Thread *thread, Method *method) {
    NativeFunction *native = native_finder(method);
    if (!native)
        return THROW_NULL(thread, "UnsatisfiedLinkError",
                          method->owner->trusted ? "'%s' is a native method that heapsift-vm lacks" : "'%s'",
                          method_name(method).text);
    __atomic_store_n(&method->native, native, __ATOMIC_RELEASE);
    return native;
}

Method *link_to_target(Thread *thread, const Frame *frame) {
    const Object *member = frame->slots[frame->method->argument_slots - 1].ref;
    Method *target = member_name_method(member);
    if (target->flags & ACC_STATIC) return target;
    const Object *receiver = frame->slots[0].ref;
    if (!receiver) return THROW_NULL(thread, "NullPointerException", NULL);
    ReferenceKind kind = member_name_kind(member);
    return kind == REF_INVOKE_VIRTUAL || kind == REF_INVOKE_INTERFACE
               ? class_select(thread, object_class(receiver), target)
               : target;
}

// If the class cannot be resolved, that error takes the place of the exception.
static bool catches(Thread *thread, Class *from, unsigned catch_type) {
    Handle exception = handle_new(thread, exception_take(thread));
    const Class *class = resolve_class(thread, from, catch_type);
    Object *thrown = handle_close(thread, exception);
    if (class) thread->exception = thrown;
    return class && object_is(thrown, class);
}

static const Step *find_handler(Thread *thread, const Frame *frame) {
    const Method *method = frame->method;
    const Bytecode *bytecode = &method->member->code;
    if (!bytecode->handler_count) return NULL;
    // The callee may have left anything where its arguments were, and resolving a class may collect.
    Value *stack = frame->slots + method->code->stack_base;
    memset(stack, 0, bytecode->max_stack * sizeof *stack);
    unsigned bci = frame_bci(frame);
    for (unsigned i = 0; i < bytecode->handler_count; i++) {
        Handler handler = bytecode_handler(bytecode, i);
        if (bci < handler.start || bci >= handler.end ||
            (handler.catch_type && !catches(thread, method->owner, handler.catch_type)))
            continue;
        stack->ref = exception_take(thread);
        return &method->code->steps[method->code->handler_steps[i]];
    }
    return NULL;
}

const Step *unwind(Thread *thread) {
    for (const Frame *frame; (frame = thread->frame)->method; thread->frame++) {
        if (frame_step(frame) < 0) continue;
        const Step *handler = find_handler(thread, frame);
        if (handler) return handler;
        if (frame->method->flags & ACC_SYNCHRONIZED)
            monitor_exit(thread, frame->slots[frame->method->code->stack_base - 1].ref);
    }
    return NULL;
}
