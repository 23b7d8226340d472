#include "vm/natives/natives.h"

#include "vm/runtime/release.h"

static const Native *const TABLES[] = {
    OBJECT_NATIVES,      ARRAY_NATIVES,       CLASS_NATIVES,      UNSAFE_NATIVES,         SYSTEM_NATIVES,
    PROPERTY_NATIVES,    THREAD_NATIVES,      SIGNAL_NATIVES,     STACK_NATIVES,          CALLER_NATIVES,
    LOADER_NATIVES,      ASSERTION_NATIVES,   REFLECT_NATIVES,    INVOKE_NATIVES,         MANAGEMENT_NATIVES,
    MEMORY_BEAN_NATIVES, THREAD_BEAN_NATIVES, STACK_WALK_NATIVES, VIRTUAL_THREAD_NATIVES, AGENT_NATIVES,
};

NativeFunction *natives_find(const Method *method) {
    if (method->owner->loader != &loaders.boot) return NULL;
    const char *name = release_rename(release->natives, method->owner->name, method->name, method->name);
    bool class_known = false;
    for (size_t i = 0; i < COUNT_OF(TABLES); i++) {
        bool in_class = false;
        for (const Native *row = TABLES[i]; row->name; row++) {
            if (!row->function)
                class_known |= in_class = strcmp(row->name, method->owner->name) == 0;
            else if (in_class && strcmp(row->name, name) == 0)
                return row->function;
        }
    }
    // The JDK's own would bind the class's methods to HotSpot's functions.
    return class_known && strcmp(method->name, "registerNatives") == 0 ? native_nothing : NULL;
}

Value native_nothing(__attribute__((unused)) Thread *thread, __attribute__((unused)) Value *args) {
    return NOTHING;
}

Value native_true(__attribute__((unused)) Thread *thread, __attribute__((unused)) Value *args) {
    return of_int(true);
}

Value native_get(const Object *object, const char *name) {
    const Field *field = class_library_field(object_class(object), name);
    return value_load(object, field->offset, field->type);
}

void native_set(Object *object, const char *name, Value value) {
    const Field *field = class_library_field(object_class(object), name);
    value_store(object, field->offset, field->type, value);
}

bool native_set_new(Thread *thread, Handle object, const char *field, Object *value) {
    native_set(*object, field, of_ref(value));
    return !thread->exception;
}

bool native_store_new(Thread *thread, Handle array, size_t index, Object *value) {
    element_store(*array, index, value);
    return !thread->exception;
}

Handle native_instance(Thread *thread, const char *class_name) {
    const Class *class = loader_library_class(thread, class_name);
    Object *object = class ? object_new(thread, class) : NULL;
    return object ? handle_new(thread, object) : NULL;
}

Handle native_array(Thread *thread, const char *class_name, size_t length) {
    Class *class = loader_library_class(thread, class_name);
    return handle_new(thread, class ? array_new_of(thread, class, (int64_t)length) : NULL);
}

Object *native_array_of_handles(Thread *thread, Class *element, Handle first, Handle end) {
    Object *array = array_new_of(thread, element, end - first);
    for (int32_t i = 0; array && i < array->length; i++) element_store(array, (size_t)i, first[i]);
    return array;
}

Object *native_byte_buffer(Thread *thread, const void *memory, size_t size) {
    Handle buffer = native_instance(thread, "java/nio/DirectByteBuffer");
    if (!buffer) return NULL;
    CALL(thread, object_class(*buffer), "<init>",
         release_rename(release->members, "DirectByteBuffer", "(JJ)V", "(JJ)V"), of_ref(*buffer),
         of_address(memory), of_int((int64_t)size));
    return *buffer;
}
