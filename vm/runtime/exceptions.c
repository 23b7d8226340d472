#include "vm/runtime/exceptions.h"

#include "vm/interp/interp.h"
#include "vm/runtime/backtrace.h"
#include "vm/runtime/loader.h"
#include "vm/runtime/strings.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

// As on HotSpot, the first few errors have stack traces, and the later ones share an object that has none.
enum { TRACED_ERRORS = 4, TRACED_ERROR_DEPTH = 32 };
// When one of the later areas runs out, there is still heap to make an error in.
enum { SHARED_ERRORS = AREA_DIRECT };

static const char *const AREA_MESSAGES[AREA_COUNT] = {
    [AREA_HEAP] = "Java heap space",
    [AREA_ARRAY_SIZE] = "Requested array size exceeds VM limit",
    [AREA_GC_OVERHEAD] = "GC overhead limit exceeded",
    [AREA_METASPACE] = "Metaspace",
    [AREA_DIRECT] = "Direct buffer memory",
    [AREA_THREADS] =
        "unable to create native thread: possibly out of memory or process/resource limits reached",
};

Object *exceptions_reserve; // The shared errors, then the traced ones.
void (*out_of_memory_listener)(Thread *thread, MemoryArea area, const char *message, uint64_t requested);

static Object *construct(Thread *thread, const Class *class, const char *message, Handle cause) {
    Handle exception = handle_new(thread, object_new(thread, class));
    Object *text = *exception ? string_new(thread, message) : NULL;
    if (!thread->exception && text)
        CALL(thread, class, "<init>", "(Ljava/lang/String;)V", of_ref(*exception), of_ref(text));
    if (!thread->exception && !text) {
        // The two that wrap another exception take it as an argument, and keep it in a field of their own.
        bool wrapper = *cause && class_declared_method(class, known.init, symbol("(Ljava/lang/Throwable;)V"));
        CALL(thread, class, "<init>", wrapper ? "(Ljava/lang/Throwable;)V" : "()V", of_ref(*exception),
             of_ref(*cause));
    } else if (!thread->exception && *cause) {
        ref_store(*exception, offsets.Throwable_cause, *cause);
    }
    return handle_close(thread, exception);
}

bool throw_wrapped(Thread *thread, const char *name, const char *message) {
    if (!exceptions_reserve) vm_fatal("cannot start: %s: %s", name, message ? message : "");
    Handle cause = handle_new(thread, exception_take(thread));
    const Class *class =
        loader_library_class(thread, strchr(name, '/') ? name : symbol_format("java/lang/%s", name));
    Object *exception = class ? construct(thread, class, message, cause) : NULL;
    handle_close(thread, cause);
    if (!thread->exception) thread->exception = exception;
    return false;
}

bool throw_new(Thread *thread, const char *name, const char *format, ...) {
    char *message = NULL;
    va_list arguments;
    va_start(arguments, format);
    if (format && vasprintf(&message, format, arguments) < 0) memory_exhausted(strlen(format));
    va_end(arguments);
    exception_take(thread);
    throw_wrapped(thread, name, message);
    free(message);
    return false;
}

bool throw_null_pointer(Thread *thread) {
    return throw_new(thread, "NullPointerException", NULL);
}

static Name describe_place(const Class *class) {
    const Object *module = ref_load(class->mirror, offsets.Class_module);
    const Object *name = module ? ref_load(module, offsets.Module_name) : NULL;
    Name place = {""};
    name_append(&place, name ? "module %s" : "unnamed module", string_to_name(name).text);
    name_append(&place, " of loader %s", loader_name(class->loader).text);
    return place;
}

bool throw_class_cast(Thread *thread, const Class *actual, const Class *wanted) {
    Name from = class_name(actual), to = class_name(wanted);
    if (ref_load(actual->mirror, offsets.Class_module) == ref_load(wanted->mirror, offsets.Class_module))
        return throw_new(thread, "ClassCastException",
                         "class %s cannot be cast to class %s (%s and %s are in %s)", from.text, to.text,
                         from.text, to.text, describe_place(actual).text);
    return throw_new(thread, "ClassCastException",
                     "class %s cannot be cast to class %s (%s is in %s; %s is in %s)", from.text, to.text,
                     from.text, describe_place(actual).text, to.text, describe_place(wanted).text);
}

// There is no stack left for a constructor.
bool throw_stack_overflow(Thread *thread) {
    if (!exceptions_reserve) vm_fatal("cannot start: the stack is too small");
    exception_take(thread);
    Handle error = handle_new(thread, object_new(thread, known.StackOverflowError));
    if (*error) backtrace_fill(thread, error);
    Object *thrown = handle_close(thread, error);
    if (thrown) thread->exception = thrown;
    return false;
}

void report_out_of_memory(Thread *thread, MemoryArea area, uint64_t requested) {
    if (out_of_memory_listener) out_of_memory_listener(thread, area, AREA_MESSAGES[area], requested);
}

bool throw_out_of_memory(Thread *thread, MemoryArea area, uint64_t requested) {
    static unsigned traced_errors_used;
    if (!exceptions_reserve) vm_fatal("cannot start: too little memory (%s)", AREA_MESSAGES[area]);
    bool shared = area < (MemoryArea)SHARED_ERRORS;
    if (!shared) throw_new(thread, "OutOfMemoryError", "%s", AREA_MESSAGES[area]);
    report_out_of_memory(thread, area, requested);
    if (!shared) return false;

    Object *error = thread->exception = element_load(exceptions_reserve, area);
    if (__atomic_load_n(&traced_errors_used, __ATOMIC_RELAXED) >= TRACED_ERRORS) return false;
    unsigned index = __atomic_fetch_add(&traced_errors_used, 1, __ATOMIC_RELAXED);
    if (index >= TRACED_ERRORS) return false;
    Object *traced = thread->exception = element_load(exceptions_reserve, SHARED_ERRORS + index);
    element_store(exceptions_reserve, SHARED_ERRORS + index, NULL);
    ref_store(traced, offsets.Throwable_detailMessage, ref_load(error, offsets.Throwable_detailMessage));
    CodePoints points = {0};
    backtrace_collect(thread_frames(thread, thread->current), NULL, &points);
    points.count = MIN(points.count, TRACED_ERROR_DEPTH);
    backtrace_store(ref_load(traced, offsets.Throwable_backtrace), &points);
    FIELD(int32_t, traced, offsets.Throwable_depth) = (int32_t)points.count;
    free(points.items);
    return false;
}

bool exceptions_preallocate(Thread *thread) {
    if (!class_initialize(thread, known.OutOfMemoryError) ||
        !class_initialize(thread, known.StackOverflowError))
        return false;
    Handle reserve = handle_new(thread, array_new(thread, known.objects, SHARED_ERRORS + TRACED_ERRORS));
    for (size_t i = 0; i < SHARED_ERRORS + TRACED_ERRORS; i++) {
        Handle error = handle_new(thread, object_new(thread, known.OutOfMemoryError));
        Object *detail = i < SHARED_ERRORS
                             ? string_new(thread, AREA_MESSAGES[i])
                             : backtrace_allocate(thread, TRACED_ERROR_DEPTH, TRACED_ERROR_DEPTH);
        ref_store(*error, i < SHARED_ERRORS ? offsets.Throwable_detailMessage : offsets.Throwable_backtrace,
                  detail);
        element_store(*reserve, i, *error);
    }
    exceptions_reserve = handle_close(thread, reserve);
    return true;
}
