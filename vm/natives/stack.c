// Stack traces.
#include "vm/natives/natives.h"

#include "vm/runtime/backtrace.h"
#include "vm/runtime/options.h"

// The class library throws this one itself, so it is recognized by where it is made. It gets its message a
// moment early, from its constructor's argument, so that a dump says which area ran out.
static void notice_direct_memory_failure(Thread *thread, Object *error) {
    FOR_EACH_FRAME (frame, thread) {
        if (object_is(error, frame->method->owner)) continue;
        if (!method_is_library(frame->method, "java/nio/Bits", "reserveMemory")) return;
        ref_store(error, offsets.Throwable_detailMessage, frame[-1].slots[1].ref);
        report_out_of_memory(thread, AREA_DIRECT, (uint64_t)frame->slots[0].j);
        return;
    }
}

NATIVE(fill_in_stack_trace) {
    backtrace_fill(thread, &args[0].ref);
    if (object_class(args[0].ref) == known.OutOfMemoryError)
        notice_direct_memory_failure(thread, args[0].ref);
    return args[0];
}

// The arguments are the elements to fill and the backtrace.
NATIVE(describe_backtrace) {
    Handle element = handle_new(thread, NULL);
    for (size_t i = 0; i < (size_t)args[0].ref->length && !thread->exception; i++) {
        *element = element_load(args[0].ref, i);
        backtrace_describe(thread, element, backtrace_point(args[1].ref, i));
    }
    return NOTHING;
}

NATIVE(describe_throwable) {
    args[1].ref = ref_load(args[1].ref, offsets.Throwable_backtrace);
    return describe_backtrace(thread, args);
}

NATIVE(explain_null) {
    const Object *backtrace = ref_load(args[0].ref, offsets.Throwable_backtrace);
    if (!vm_options.helpful_null_messages || !FIELD(int32_t, args[0].ref, offsets.Throwable_depth))
        return NOTHING;
    CodePoint point = backtrace_point(backtrace, 0);
    Name message;
    if (point & CODE_POINT_BELOW_HIDDEN ||
        !interp_explain_null(code_point_method(point), code_point_bci(point), &message))
        return NOTHING;
    return of_ref(string_new(thread, message.text));
}

// With the lock held: the thread that has the frames of a platform thread or a mounted virtual one, or NULL.
static const Thread *find_frames_of(const Object *object) {
    if (thread_of(object)) return thread_of(object);
    const Thread *carrier = threads.first;
    while (carrier && thread_carried(carrier) != object) carrier = carrier->next;
    return carrier;
}

static Object *trace_of_thread(Thread *thread, Handle object) {
    CodePoints points = {0};
    Handle scope = handle_new(thread, NULL);
    world_stop();
    const Thread *target = find_frames_of(*object);
    if (target) backtrace_collect(thread_frames(target, *object), NULL, &points);
    backtrace_keep_classes(thread, &points);
    world_resume();
    if (target) *scope = backtrace_elements(thread, &points);
    free(points.items);
    return handle_close(thread, scope);
}

NATIVE(trace_of_one) {
    return of_ref(trace_of_thread(thread, &args[0].ref));
}

NATIVE(dump_threads) {
    Class *trace_class = class_array_of(thread, known.StackTraceElement);
    Handle traces = handle_new(thread,
                               trace_class ? array_new_of(thread, trace_class, args[0].ref->length) : NULL),
           target = handle_new(thread, NULL);
    for (size_t i = 0; i < (size_t)args[0].ref->length && !thread->exception; i++)
        if ((*target = element_load(args[0].ref, i)))
            native_store_new(thread, traces, i, trace_of_thread(thread, target));
    return of_ref(*traces);
}

const Native STACK_NATIVES[] = {
    {.name = "java/lang/Throwable"},
    {"fillInStackTrace", fill_in_stack_trace},
    {.name = "java/lang/NullPointerException"},
    {"getExtendedNPEMessage", explain_null},
    {.name = "java/lang/StackTraceElement"},
    {"initStackTraceElements", describe_throwable},
    {"initFromBacktrace", describe_backtrace},
    {.name = "java/lang/Thread"},
    {"dumpThreads", dump_threads},
    {"getStackTrace0", trace_of_one},
    {0},
};
