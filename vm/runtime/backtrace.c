// A backtrace is an Object[]: a long[] of code points, then the mirrors of the classes that could be
// unloaded.
#include "vm/runtime/backtrace.h"

#include "vm/interp/interp.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/loader.h"
#include "vm/runtime/strings.h"

#include <string.h>

enum { MAX_TRACE_DEPTH = 1024 };

CodePoint code_point_at(const Method *method, unsigned bci) {
    return (uint64_t)(uintptr_t)method->owner << 32 | (uint32_t)method->index << 16 | bci;
}

CodePoint code_point_of(const Frame *frame) {
    return code_point_at(frame->method, frame_bci(frame));
}

Method *code_point_method(CodePoint point) {
    return &((Class *)(uintptr_t)((point & ~CODE_POINT_BELOW_HIDDEN) >> 32))->methods[point >> 16 & 0xffff];
}

unsigned code_point_bci(CodePoint point) {
    return point & 0xffff;
}

int code_point_line(CodePoint point) {
    const Method *method = code_point_method(point);
    return method->flags & ACC_NATIVE
               ? LINE_NATIVE
               : bytecode_line(&method->owner->file, &method->member->code, code_point_bci(point));
}

Object *backtrace_allocate(Thread *thread, size_t depth, size_t unloadable_frames) {
    Handle points = handle_new(thread, array_new(thread, known.longs, (int64_t)depth));
    Object *backtrace = *points ? array_new(thread, known.objects, 1 + (int64_t)unloadable_frames) : NULL;
    if (backtrace) element_store(backtrace, 0, *points);
    handle_close(thread, points);
    return backtrace;
}

static const Class *unloadable_class(CodePoint point) {
    const Class *class = code_point_method(point)->owner;
    return class->lifetime->permanent ? NULL : class;
}

void backtrace_store(Object *backtrace, const CodePoints *points) {
    for (size_t i = 0, kept = 0; i < points->count; i++) {
        ELEMENTS(CodePoint, element_load(backtrace, 0))[i] = points->items[i];
        const Class *class = unloadable_class(points->items[i]);
        if (class) element_store(backtrace, ++kept, class->mirror);
    }
}

CodePoint backtrace_point(const Object *backtrace, size_t index) {
    return ELEMENTS(CodePoint, element_load(backtrace, 0))[index];
}

void backtrace_collect(Frames frames, const Object *throwable, CodePoints *points) {
    CodePoint flag = 0;
    FOR_EACH_FRAME (frame, &frames) {
        const Method *method = frame->method;
        if (throwable && object_is(throwable, method->owner) &&
            (method->name == known.init || strcmp(method->name, "fillInStackTrace") == 0))
            continue;
        throwable = NULL;
        if (!method->hidden) ARRAY_PUSH(points, code_point_of(frame) | flag);
        flag = points->count ? 0 : CODE_POINT_BELOW_HIDDEN;
        if (points->count == MAX_TRACE_DEPTH) return;
    }
}

static Object *backtrace_new(Thread *thread, const CodePoints *points) {
    size_t unloadable = 0;
    for (size_t i = 0; i < points->count; i++) unloadable += unloadable_class(points->items[i]) != NULL;
    Object *backtrace = backtrace_allocate(thread, points->count, unloadable);
    if (backtrace) backtrace_store(backtrace, points);
    return backtrace;
}

void backtrace_fill(Thread *thread, Handle throwable) {
    CodePoints points = {0};
    backtrace_collect(thread_frames(thread, thread->current), *throwable, &points);
    Object *backtrace = backtrace_new(thread, &points);
    exception_take(thread);
    ref_store(*throwable, offsets.Throwable_backtrace, backtrace);
    FIELD(int32_t, *throwable, offsets.Throwable_depth) = backtrace ? (int32_t)points.count : 0;
    free(points.items);
}

bool backtrace_describe(Thread *thread, Handle element, CodePoint point) {
    const Method *method = code_point_method(point);
    const Class *class = method->owner, *type = known.StackTraceElement;
    const Object *module_object = ref_load(class->mirror, offsets.Class_module),
                 *loader = class->loader->object;
    const Module *module = module_object ? FIELD(Module *, module_object, offsets.Module_vmModule) : NULL;
    ref_store(*element, class_library_field(type, "declaringClassObject")->offset, class->mirror);
    if (loader)
        ref_store(*element, class_library_field(type, "classLoaderName")->offset,
                  ref_load(loader, offsets.ClassLoader_name));
    FIELD(int32_t, *element, class_library_field(type, "lineNumber")->offset) = code_point_line(point);

    Name name = class_name(class);
    const char *texts[][2] = {
        {"declaringClass", name.text},
        {"methodName", method->name},
        {"fileName", classfile_text_attribute(&class->file, class->file.attributes, "SourceFile")},
        {"moduleName", module ? module->name : NULL},
        {"moduleVersion", module ? module->version : NULL},
    };
    for (size_t i = 0; i < COUNT_OF(texts) && !thread->exception; i++) {
        Object *text = string_new_interned(thread, texts[i][1]);
        ref_store(*element, class_library_field(type, texts[i][0])->offset, text);
    }
    return !thread->exception;
}

void backtrace_keep_classes(Thread *thread, const CodePoints *points) {
    for (size_t i = 0; i < points->count; i++)
        if (unloadable_class(points->items[i]))
            handle_new(thread, unloadable_class(points->items[i])->mirror);
}

Object *backtrace_elements(Thread *thread, const CodePoints *points) {
    Class *type = known.StackTraceElement;
    Handle trace = handle_new(thread, class_initialize(thread, type)
                                          ? array_new_of(thread, type, (int64_t)points->count)
                                          : NULL),
           element = handle_new(thread, NULL);
    for (size_t i = 0; i < points->count && !thread->exception; i++)
        if ((*element = object_new(thread, type)) && backtrace_describe(thread, element, points->items[i]))
            element_store(*trace, i, *element);
    Object *elements = handle_close(thread, trace);
    return thread->exception ? NULL : elements;
}
