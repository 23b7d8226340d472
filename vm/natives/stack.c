// Natives that look at the stack: traces, walks, callers and access control.
#include "vm/natives/natives.h"

#include "vm/runtime/handles.h"
#include "vm/runtime/options.h"

// Modes of a stack walk.
enum { CLASSES_ONLY = 0x2, FOR_CALLER_CLASS = 0x4, SHOW_HIDDEN = 0x20, LIVE_FRAMES = 0x100 };

static bool is_method(const Method *method, const char *class, const char *name) {
    return strcmp(method->name, name) == 0 && method->owner->trusted &&
           strcmp(method->owner->name, class) == 0;
}

// The class library throws this one itself, so it is recognized by where it is made. It gets its message a
// moment early, from its constructor's argument, so that a dump says which area ran out.
static void notice_direct_memory_failure(Thread *thread, Object *error) {
    FOR_EACH_FRAME (frame, thread) {
        if (object_is(error, frame->method->owner)) continue;
        if (!is_method(frame->method, "java/nio/Bits", "reserveMemory")) return;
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

static bool is_reflective(const Method *method) {
    Class *owner = method->owner;
    return (owner == known.Method && strcmp(method->name, "invoke") == 0) ||
           (method->hidden && owner->package == known.MethodHandle->package) ||
           class_is_subtype(owner, known.MagicAccessor);
}

NATIVE(caller_class) {
    unsigned depth = 0;
    FOR_EACH_FRAME (frame, thread) {
        if (depth++ >= 2 && !is_reflective(frame->method)) return of_class(frame->method->owner);
    }
    return NOTHING;
}

NATIVE(latest_user_loader) {
    FOR_EACH_FRAME (frame, thread) {
        const Class *class = frame->method->owner;
        if (!class->trusted && strcmp(object_class(class->loader->object)->name,
                                      "jdk/internal/loader/ClassLoaders$PlatformClassLoader") != 0)
            return of_ref(class->loader->object);
    }
    return NOTHING;
}

NATIVE(class_context) {
    size_t count = 0;
    FOR_EACH_FRAME (frame, thread)
        count += !is_reflective(frame->method) && !(frame->method->flags & ACC_NATIVE);
    Object *classes = array_new_of(thread, known.Class, (int64_t)count);
    count = 0;
    FOR_EACH_FRAME (frame, thread) {
        if (classes && !is_reflective(frame->method) && !(frame->method->flags & ACC_NATIVE))
            element_store(classes, count++, frame->method->owner->mirror);
    }
    return of_ref(classes);
}

static Object *array_of_handles(Thread *thread, Class *element, Handle first) {
    Object *array = array_new_of(thread, element, thread->handles_top - first);
    for (int32_t i = 0; array && i < array->length; i++) element_store(array, (size_t)i, first[i]);
    return array;
}

static void add_domain(Thread *thread, Handle first, const Object *mirror) {
    Object *domain = ref_load(mirror, offsets.Class_vmDomain);
    for (Handle known_domain = first; domain && known_domain < thread->handles_top; known_domain++)
        if (*known_domain == domain) return;
    if (domain) handle_new(thread, domain);
}

// The protection domains of the callers, up to the nearest doPrivileged.
NATIVE(stack_access_context) {
    Handle privileged_context = handle_new(thread, NULL), first = thread->handles_top;
    bool privileged = false;
    FOR_EACH_FRAME (frame, thread) {
        privileged = is_method(frame->method, "java/security/AccessController", "executePrivileged");
        add_domain(thread, first, privileged ? frame->slots[2].ref : frame->method->owner->mirror);
        if (!privileged) continue;
        *privileged_context = frame->slots[1].ref;
        break;
    }
    bool any = thread->handles_top > first;
    if (!any && privileged && !*privileged_context) return NOTHING;
    Class *domain_class = any ? loader_library_class(thread, "java/security/ProtectionDomain") : NULL;
    Handle domains = handle_new(thread, domain_class ? array_of_handles(thread, domain_class, first) : NULL);
    Handle context = thread->exception ? NULL : native_instance(thread, "java/security/AccessControlContext");
    if (!context) return NOTHING;
    native_set(*context, "context", of_ref(*domains));
    native_set(*context, "privilegedContext", of_ref(*privileged_context));
    native_set(*context, "isPrivileged", of_int(privileged));
    native_set(*context, "isAuthorized", of_int(true));
    return of_ref(*context);
}

NATIVE(inherited_access_context) {
    return value_load(thread->object,
                      class_library_field(known.Thread, "inheritedAccessControlContext")->offset, 'L');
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
    {.name = "jdk/internal/reflect/Reflection"},
    {"getCallerClass", caller_class},
    {.name = "jdk/internal/misc/VM"},
    {"latestUserDefinedLoader0", latest_user_loader},
    {.name = "java/lang/SecurityManager"},
    {"getClassContext", class_context},
    {.name = "java/security/AccessController"},
    {"getStackAccessControlContext", stack_access_context},
    {"getInheritedAccessControlContext", inherited_access_context},
    {"ensureMaterializedForStackWalk", native_nothing},
    {0},
};
