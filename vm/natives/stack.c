// Stack traces and stack walks.
#include "vm/natives/natives.h"

#include "vm/runtime/backtrace.h"
#include "vm/runtime/method_handles.h"
#include "vm/runtime/options.h"

// Modes of a stack walk.
enum { CLASSES_ONLY = 0x2, FOR_CALLER_CLASS = 0x4, SHOW_HIDDEN = 0x20, LIVE_FRAMES = 0x100 };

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

NATIVE(describe_trace) {
    Handle element = handle_new(thread, NULL);
    for (size_t i = 0; i < (size_t)args[0].ref->length && !thread->exception; i++) {
        *element = element_load(args[0].ref, i);
        backtrace_describe(thread, element,
                           backtrace_point(ref_load(args[1].ref, offsets.Throwable_backtrace), i));
    }
    return NOTHING;
}

NATIVE(describe_frame) {
    const Method *method = member_name_method(native_get(args[1].ref, "memberName").ref);
    backtrace_describe(thread, &args[0].ref,
                       code_point_at(method, (unsigned)native_get(args[1].ref, "bci").i));
    return NOTHING;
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

static Object *trace_of_thread(Thread *thread, Handle object) {
    CodePoints points = {0};
    Handle scope = handle_new(thread, NULL);
    world_stop();
    const Thread *target = thread_of(*object);
    if (target) backtrace_collect(target, NULL, &points);
    for (size_t i = 0; i < points.count; i++)
        handle_new(thread, code_point_method(points.items[i])->owner->mirror);
    world_resume();
    Handle trace = handle_new(
        thread, target ? array_new_of(thread, known.StackTraceElement, (int64_t)points.count) : NULL);
    for (size_t i = 0; i < points.count && !thread->exception; i++) {
        Handle element = native_instance(thread, "java/lang/StackTraceElement");
        if (element && backtrace_describe(thread, element, points.items[i]))
            element_store(*trace, i, *element);
    }
    free(points.items);
    *scope = *trace;
    return handle_close(thread, scope);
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

typedef struct {
    const Frame *next;
    int64_t mode;
} Walk;

// Returns the index after the last frame that it filled.
static int32_t fill_frames(const Thread *thread, Walk *walk, Object *frames, int32_t index, int32_t count) {
    for (int32_t end = MIN(index + count, frames->length); index < end && walk->next < thread->frames_end;
         walk->next++) {
        Method *method = walk->next->method;
        if (!method || (method->hidden && (!(walk->mode & SHOW_HIDDEN) || walk->mode & FOR_CALLER_CLASS)))
            continue;
        if (walk->mode & CLASSES_ONLY) {
            element_store(frames, (size_t)index++, method->owner->mirror);
            continue;
        }
        Object *info = element_load(frames, (size_t)index++);
        member_name_set_method(native_get(info, "memberName").ref, method);
        native_set(info, "bci", of_int(frame_bci(walk->next)));
    }
    return index;
}

static bool is_walker(const Frame *frame) {
    return !frame->method || strcmp(frame->method->owner->name, "java/lang/StackWalker") == 0 ||
           strncmp(frame->method->owner->name, "java/lang/StackStreamFactory$",
                   strlen("java/lang/StackStreamFactory$")) == 0;
}

// The anchor that Java code holds while it walks is the address of the Walk.
NATIVE(begin_walk) {
    Walk walk = {thread->frame, args[1].j};
    if (walk.mode & LIVE_FRAMES)
        return THROW("UnsupportedOperationException", "heapsift-vm has no LiveStackFrame");
    while (walk.next < thread->frames_end && is_walker(walk.next)) walk.next++;
    for (int32_t skip = args[3].i; skip && walk.next < thread->frames_end; walk.next++)
        skip -= walk.next->method != NULL;
    int32_t end = fill_frames(thread, &walk, args[6].ref, args[5].i, args[4].i);
    return CALL(thread, thread->frame->method->owner, "doStackWalk", NULL, args[0], of_address(&walk),
                args[3], args[4], args[5], of_int(end));
}

NATIVE(continue_walk) {
    return of_int(fill_frames(thread, native_address(args[3]), args[7].ref, args[6].i, args[5].i));
}

const Native STACK_NATIVES[] = {
    {.name = "java/lang/Throwable"},
    {"fillInStackTrace", fill_in_stack_trace},
    {.name = "java/lang/NullPointerException"},
    {"getExtendedNPEMessage", explain_null},
    {.name = "java/lang/StackTraceElement"},
    {"initStackTraceElements", describe_trace},
    {"initStackTraceElement", describe_frame},
    {.name = "java/lang/Thread"},
    {"dumpThreads", dump_threads},
    {.name = "java/lang/StackStreamFactory"},
    {"checkStackWalkModes", native_true},
    {.name = "java/lang/StackStreamFactory$AbstractStackWalker"},
    {"callStackWalk", begin_walk},
    {"fetchStackFrames", continue_walk},
    {0},
};
