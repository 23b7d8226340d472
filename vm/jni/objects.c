// JNI's functions for classes, exceptions, references, monitors and direct buffers.
#include "vm/jni/env.h"
#include "vm/runtime/monitor.h"

#include <stdio.h>

static int32_t get_version(void) {
    return 10 << 16;
}

static int32_t get_vm(ENV, const void **vm) {
    *vm = &JNI_VM;
    return JNI_OK;
}

static JniRef local_class(Thread *thread, const Class *class) {
    return LOCAL(of_class(class).ref);
}

static JniRef define_class(ENV, const char *name, JniRef loader, const uint8_t *bytes, int32_t length) {
    JNI_ENTER();
    Definition definition = {.loader = loader_of(OBJECT(loader)),
                             .name = name ? symbol(name) : NULL,
                             .bytes = {.at = bytes, .left = (size_t)MAX(length, 0)},
                             .source = "__JNI_DefineClass__"};
    return local_class(thread, class_define(thread, &definition));
}

static JniRef find_class(ENV, const char *name) {
    JNI_ENTER();
    // Libraries in wide use ask for a class by its descriptor, which HotSpot allows.
    size_t length = name ? strlen(name) : 0;
    bool wrapped = length > 2 && *name == 'L' && name[length - 1] == ';';
    Symbol wanted = wrapped ? symbol_of(name + 1, length - 2) : symbol(name ? name : "");
    if (!classfile_is_class_name(wanted)) return throw_new(thread, "NoClassDefFoundError", "%s", wanted);
    Loader *loader = libraries_current_loader(thread);
    Class *class = loader ? loader_require(thread, loader, wanted) : NULL;
    return class && class_initialize(thread, class) ? local_class(thread, class) : 0;
}

static JniRef get_superclass(ENV, JniRef mirror) {
    JNI_ENTER();
    const Class *class = CLASS(mirror);
    return local_class(thread, class_is_interface(class) ? NULL : class->super);
}

static bool is_assignable_from(ENV, JniRef class, JniRef super) {
    JNI_ENTER();
    return class_is_subtype(CLASS(class), CLASS(super));
}

static JniRef get_module(ENV, JniRef class) {
    JNI_ENTER();
    return LOCAL(ref_load(OBJECT(class), offsets.Class_module));
}

static JniRef allocate_object(ENV, JniRef class) {
    JNI_ENTER();
    return LOCAL(native_allocate_instance(thread, CLASS(class)));
}

static JniRef get_object_class(ENV, JniRef object) {
    JNI_ENTER();
    return local_class(thread, object_class(OBJECT(object)));
}

static bool is_instance_of(ENV, JniRef object, JniRef class) {
    JNI_ENTER();
    return !OBJECT(object) || object_is(OBJECT(object), CLASS(class));
}

static bool is_same_object(ENV, JniRef a, JniRef b) {
    JNI_ENTER();
    return OBJECT(a) == OBJECT(b);
}

static bool is_virtual_thread(ENV, JniRef object) {
    JNI_ENTER();
    const Class *class = loader_find_loaded(&loaders.boot, symbol("java/lang/BaseVirtualThread"));
    return class && object_is(OBJECT(object), class);
}

static int32_t throw_object(ENV, JniRef exception) {
    JNI_ENTER();
    thread->exception = OBJECT(exception);
    return JNI_OK;
}

static int32_t throw_with_message(ENV, JniRef mirror, const char *message) {
    JNI_ENTER();
    Class *class = CLASS(mirror);
    Method *constructor =
        class_declared_method(class, known.init, symbol(message ? "(Ljava/lang/String;)V" : "()V"));
    if (!constructor) throw_new(thread, "NoSuchMethodError", "%s.<init>", class_name(class).text);
    Handle exception = handle_new(thread, constructor ? native_allocate_instance(thread, class) : NULL);
    Object *text = *exception ? string_new(thread, message) : NULL;
    if (!thread->exception) interp_call(thread, constructor, (Value[]){of_ref(*exception), of_ref(text)});
    if (thread->exception) return JNI_ERROR;
    thread->exception = *exception;
    return JNI_OK;
}

static JniRef exception_occurred(void) {
    JNI_ENTER();
    return LOCAL(*entry.pending);
}

// A collector may move the exception meanwhile, but never makes it null.
static bool exception_check(void) {
    return __atomic_load_n(&thread_current->exception, __ATOMIC_RELAXED);
}

static void exception_clear(void) {
    JNI_ENTER();
    *entry.pending = NULL;
}

static void exception_describe(void) {
    JNI_ENTER();
    if (!*entry.pending) return;
    fprintf(stderr, "Exception in thread \"%s\" ", thread_name(thread).text);
    CALL(thread, object_class(*entry.pending), "printStackTrace", "()V", of_ref(*entry.pending));
    thread->exception = *entry.pending = NULL;
}

static void fatal_error(ENV, const char *message) {
    vm_fatal("FATAL ERROR in native method: %s", message);
}

static int32_t ensure_local_capacity(ENV, int32_t capacity) {
    return capacity < 0 ? JNI_ERROR : JNI_OK;
}

static int32_t push_local_frame(ENV, int32_t capacity) {
    JNI_ENTER();
    if (capacity < 0) return JNI_ERROR;
    jni_locals_open(&thread->locals, thread->frame);
    thread->locals.scopes.items[thread->locals.scopes.count - 1].pushed = true;
    return JNI_OK;
}

static JniRef pop_local_frame(ENV, JniRef result) {
    JNI_ENTER();
    Object *object = OBJECT(result);
    size_t last = thread->locals.scopes.count - 1;
    if (thread->locals.scopes.items[last].pushed) jni_locals_close(&thread->locals, last);
    return LOCAL(object);
}

static JniRef new_local_ref(ENV, JniRef object) {
    JNI_ENTER();
    return LOCAL(OBJECT(object));
}

static JniRef new_global_ref(ENV, JniRef object) {
    JNI_ENTER();
    return jni_ref_new_global(JNI_REF_GLOBAL, OBJECT(object));
}

static JniRef new_weak_ref(ENV, JniRef object) {
    JNI_ENTER();
    return jni_ref_new_global(JNI_REF_WEAK, OBJECT(object));
}

static void delete_ref(ENV, JniRef ref) {
    JNI_ENTER();
    jni_ref_delete(&thread->locals, ref);
}

// The kinds are numbered as jobjectRefType is.
static int32_t get_ref_type(ENV, JniRef ref) {
    return ref ? MAX(jni_ref_kind(ref), JNI_REF_LOCAL) : 0;
}

static int32_t enter_monitor(ENV, JniRef object) {
    JNI_ENTER();
    OBJECT(object) ? (void)monitor_enter(thread, history_use(OBJECT(object)))
                   : (void)throw_null_pointer(thread);
    return thread->exception ? JNI_ERROR : JNI_OK;
}

static int32_t exit_monitor(ENV, JniRef object) {
    JNI_ENTER();
    if (OBJECT(object) && monitor_exit(thread, OBJECT(object))) return JNI_OK;
    throw_new(thread, "IllegalMonitorStateException", "current thread is not owner");
    return JNI_ERROR;
}

static JniRef new_direct_buffer(ENV, void *memory, int64_t size) {
    JNI_ENTER();
    return LOCAL(native_byte_buffer(thread, memory, (size_t)size));
}

static int64_t direct_buffer_field(JniRef ref, const char *name, int64_t otherwise) {
    JNI_ENTER();
    const Class *direct = loader_find_loaded(&loaders.boot, symbol("sun/nio/ch/DirectBuffer"));
    const Object *buffer = history_use(OBJECT(ref));
    return direct && object_is(buffer, direct) ? native_get(buffer, name).j : otherwise;
}

static int64_t get_direct_buffer_address(ENV, JniRef buffer) {
    return direct_buffer_field(buffer, "address", 0);
}

static int64_t get_direct_buffer_capacity(ENV, JniRef buffer) {
    return direct_buffer_field(buffer, "capacity", -1);
}

const JniFunction JNI_OBJECT_FUNCTIONS[] = {
    JNI_ROW(4, get_version),
    JNI_ROW(5, define_class),
    JNI_ROW(6, find_class),
    JNI_ROW(10, get_superclass),
    JNI_ROW(11, is_assignable_from),
    JNI_ROW(13, throw_object),
    JNI_ROW(14, throw_with_message),
    JNI_ROW(15, exception_occurred),
    JNI_ROW(16, exception_describe),
    JNI_ROW(17, exception_clear),
    JNI_ROW(18, fatal_error),
    JNI_ROW(19, push_local_frame),
    JNI_ROW(20, pop_local_frame),
    JNI_ROW(21, new_global_ref),
    JNI_ROW(22, delete_ref),
    JNI_ROW(23, delete_ref),
    JNI_ROW(24, is_same_object),
    JNI_ROW(25, new_local_ref),
    JNI_ROW(26, ensure_local_capacity),
    JNI_ROW(27, allocate_object),
    JNI_ROW(31, get_object_class),
    JNI_ROW(32, is_instance_of),
    JNI_ROW(217, enter_monitor),
    JNI_ROW(218, exit_monitor),
    JNI_ROW(219, get_vm),
    JNI_ROW(226, new_weak_ref),
    JNI_ROW(227, delete_ref),
    JNI_ROW(228, exception_check),
    JNI_ROW(229, new_direct_buffer),
    JNI_ROW(230, get_direct_buffer_address),
    JNI_ROW(231, get_direct_buffer_capacity),
    JNI_ROW(232, get_ref_type),
    JNI_ROW(233, get_module),
    JNI_ROW(234, is_virtual_thread),
    {0},
};
