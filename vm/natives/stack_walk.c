// StackWalker. The anchor that Java code holds while it walks is the address of a Walk.
#include "vm/natives/natives.h"

#include "base/text.h"
#include "vm/runtime/backtrace.h"
#include "vm/runtime/method_handles.h"

// Modes of a walk.
enum { CLASSES_ONLY = 0x2, FOR_CALLER_CLASS = 0x4, SHOW_HIDDEN = 0x20, LIVE_FRAMES = 0x100 };

// Describes a frame in one element of the walker's buffer.
typedef void FrameFiller(Thread *thread, Handle buffer, size_t index, const Frame *frame, bool class_only);

typedef struct {
    Frames rest;
    void *copy; // Holds the frames of a continuation that is not mounted.
    int32_t mode;
    FrameFiller *fill;
} Walk;

static void fill_member_name(__attribute__((unused)) Thread *thread, Handle buffer, size_t index,
                             const Frame *frame, bool class_only) {
    if (class_only) {
        element_store(*buffer, index, frame->method->owner->mirror);
        return;
    }
    Object *info = element_load(*buffer, index);
    member_name_set_method(native_get(info, "memberName").ref, frame->method);
    native_set(info, "bci", of_int(frame_bci(frame)));
}

static void fill_resolved_method(Thread *thread, Handle buffer, size_t index, const Frame *frame,
                                 bool class_only) {
    enum { HIDDEN_MEMBER = 1 << 22, WALKERS_OWN_FLAGS = 0xff << 24 };
    Method *method = frame->method;
    Handle resolved = class_only ? handle_new(thread, method->owner->mirror)
                                 : native_instance(thread, "java/lang/invoke/ResolvedMethodName");
    if (!resolved) return;
    Object *info = element_load(*buffer, index);
    if (!class_only) {
        native_set(*resolved, "vmholder", of_class(method->owner));
        native_set(*resolved, "vmTarget", of_address(method));
        native_set(info, "bci", of_int(frame_bci(frame)));
    }
    native_set(info, "classOrMemberName", of_ref(handle_close(thread, resolved)));
    native_set(info, "flags",
               of_int((native_get(info, "flags").i & WALKERS_OWN_FLAGS) | member_name_flags(method) |
                      (method->hidden ? HIDDEN_MEMBER : 0)));
}

// Returns the index after the last frame that it filled.
static int32_t fill_frames(Thread *thread, Walk *walk, Handle buffer, int32_t index, int32_t end) {
    bool shows_hidden = walk->mode & SHOW_HIDDEN && !(walk->mode & FOR_CALLER_CLASS);
    for (end = MIN(end, (*buffer)->length);
         index < end && walk->rest.frame < walk->rest.frames_end && !thread->exception; walk->rest.frame++) {
        const Method *method = walk->rest.frame->method;
        if (method && (shows_hidden || !method->hidden))
            walk->fill(thread, buffer, (size_t)index++, walk->rest.frame, walk->mode & CLASSES_ONLY);
    }
    return index;
}

static bool is_walker(const Frame *frame) {
    return !frame->method || strcmp(frame->method->owner->name, "java/lang/StackWalker") == 0 ||
           text_starts_with(frame->method->owner->name, "java/lang/StackStreamFactory$");
}

// What every release passes to begin a walk, if not in the same places.
typedef struct {
    int32_t mode, skip;
    const Object *continuation;
    Value *batch; // Its size, the index to start at, and the buffer.
    FrameFiller *fill;
    bool counts; // The size takes in the elements before the start, and Java is told how many were filled.
} Request;

static Value begin_walk(Thread *thread, const Value *walker, Request request) {
    if (request.mode & LIVE_FRAMES)
        return THROW("UnsupportedOperationException", "heapsift-vm has no LiveStackFrame");
    Walk walk = {.rest = thread_frames(thread, thread->current), .mode = request.mode, .fill = request.fill};
    if (request.continuation) walk.copy = continuation_copy_frames(request.continuation, &walk.rest);
    while (walk.rest.frame < walk.rest.frames_end && is_walker(walk.rest.frame)) walk.rest.frame++;
    for (int32_t skip = request.skip; skip && walk.rest.frame < walk.rest.frames_end; walk.rest.frame++)
        skip -= walk.rest.frame->method != NULL;
    int32_t size = request.batch[0].i, start = request.batch[1].i,
            end = fill_frames(thread, &walk, &request.batch[2].ref, start,
                              request.counts ? size : start + size);
    Value result = thread->exception
                       ? NOTHING
                       : CALL(thread, thread->frame->method->owner, "doStackWalk", NULL, *walker,
                              of_address(&walk), of_int(request.skip),
                              of_int(request.counts ? end - start : size), of_int(start), of_int(end));
    free(walk.copy);
    return result;
}

NATIVE(walk_thread) {
    return begin_walk(thread, args, (Request){args[1].i, args[3].i, NULL, args + 4, fill_member_name, false});
}

NATIVE(walk_continuation) {
    return begin_walk(thread, args,
                      (Request){args[1].i, args[3].i, args[5].ref, args + 6, fill_member_name, false});
}

NATIVE(walk_counting) {
    return begin_walk(thread, args,
                      (Request){args[1].i, args[2].i, args[4].ref, args + 5, fill_resolved_method, true});
}

NATIVE(fetch) {
    return of_int(
        fill_frames(thread, native_address(args[3]), &args[7].ref, args[6].i, args[6].i + args[5].i));
}

NATIVE(fetch_counting) {
    return of_int(fill_frames(thread, native_address(args[2]), &args[7].ref, args[6].i, args[5].i) -
                  args[6].i);
}

NATIVE(go_on_in_continuation) {
    Walk *walk = native_address(args[1]);
    free(walk->copy);
    walk->copy = continuation_copy_frames(args[4].ref, &walk->rest);
    return NOTHING;
}

static Value describe(Thread *thread, Value *args, const Method *method) {
    backtrace_describe(thread, &args[0].ref,
                       code_point_at(method, (unsigned)native_get(args[1].ref, "bci").i));
    return NOTHING;
}

static const Method *resolved_method(const Object *info) {
    return native_address(native_get(native_get(info, "classOrMemberName").ref, "vmTarget"));
}

NATIVE(describe_member_name) {
    return describe(thread, args, member_name_method(native_get(args[1].ref, "memberName").ref));
}

NATIVE(describe_resolved_method) {
    return describe(thread, args, resolved_method(args[1].ref));
}

NATIVE(expand_frame) {
    const Method *method = resolved_method(args[0].ref);
    if (native_set_new(thread, &args[0].ref, "name", string_new_interned(thread, method->name)) &&
        !native_get(args[0].ref, "type").ref)
        native_set_new(thread, &args[0].ref, "type", string_new(thread, method->descriptor));
    return NOTHING;
}

const Native STACK_WALK_NATIVES[] = {
    {.name = "java/lang/StackStreamFactory"},
    {"checkStackWalkModes", native_true},
    {.name = "java/lang/StackStreamFactory$AbstractStackWalker"},
    {"callStackWalk", walk_thread},
    {"walkContinuation", walk_continuation},
    {"walkCounting", walk_counting},
    {"fetchStackFrames", fetch},
    {"fetchCounting", fetch_counting},
    {"setContinuation", go_on_in_continuation},
    {.name = "java/lang/StackTraceElement"},
    {"initStackTraceElement", describe_member_name},
    {"initFromResolvedMethod", describe_resolved_method},
    {.name = "java/lang/StackFrameInfo"},
    {"expandStackFrameInfo", expand_frame},
    {0},
};
