// JNI's functions for methods and fields. An id is the Method or the Field itself.
#include "vm/jni/env.h"

#include <stdarg.h>

// Each family has a function for Object, then six for integers, then Float and Double.
enum { INTEGER_TYPES = 6, FLOAT = 7, DOUBLE = 8, VOID = 9 };

static Method *find_method(JniRef mirror, const char *name, const char *descriptor, uint16_t is_static) {
    JNI_ENTER();
    Class *class = CLASS(mirror);
    if (!class_initialize(thread, class)) return NULL;
    Method *method =
        (*name == '<' ? class_declared_method : class_find_method)(class, symbol(name), symbol(descriptor));
    if (method && (method->flags & ACC_STATIC) == is_static) return method;
    return THROW_NULL(thread, "NoSuchMethodError", "%s", name);
}

static Method *get_method_id(ENV, JniRef class, const char *name, const char *descriptor) {
    return find_method(class, name, descriptor, 0);
}

static Method *get_static_method_id(ENV, JniRef class, const char *name, const char *descriptor) {
    return find_method(class, name, descriptor, ACC_STATIC);
}

static Field *find_field(JniRef mirror, const char *name, const char *descriptor, uint16_t is_static) {
    JNI_ENTER();
    Class *class = CLASS(mirror);
    if (!class_initialize(thread, class)) return NULL;
    Field *field = class_find_field(class, symbol(name), symbol(descriptor));
    if (field && (field->flags & ACC_STATIC) == is_static) return field;
    return THROW_NULL(thread, "NoSuchFieldError", "%s", name);
}

static Field *get_field_id(ENV, JniRef class, const char *name, const char *descriptor) {
    return find_field(class, name, descriptor, 0);
}

static Field *get_static_field_id(ENV, JniRef class, const char *name, const char *descriptor) {
    return find_field(class, name, descriptor, ACC_STATIC);
}

// Up to here a reference in a Value is a JniRef, and an integer may have any upper bits.
static Value from_native(const Thread *thread, char type, Value value) {
    return type == 'L' ? of_ref(OBJECT((JniRef)value.j)) : jni_narrow(type, value.j);
}

static Value to_native(Thread *thread, char type, Value value) {
    return type == 'L' ? of_int((int64_t)LOCAL(value.ref)) : value;
}

static Object *holder_of(const Thread *thread, JniRef object, const Field *field) {
    return field->flags & ACC_STATIC ? field->owner->mirror : history_use(OBJECT(object));
}

static Value get_field(JniRef object, const Field *field) {
    JNI_ENTER();
    Value value = value_load(holder_of(thread, object, field), field->offset, field->type);
    if (field->owner == known.Reference && field->type == 'L') snapshot_keep(value.ref);
    return to_native(thread, field->type, value);
}

static void set_field(JniRef object, const Field *field, Value value) {
    JNI_ENTER();
    value_store_volatile(holder_of(thread, object, field), field->offset, field->type,
                         from_native(thread, field->type, value));
}

typedef enum { CALL_VIRTUAL, CALL_EXACT, CALL_CONSTRUCTOR } CallKind;

// `target` is the receiver, or the class of a new object. A jvalue is laid out as a Value is.
static Value call(CallKind kind, JniRef target, Method *method, const Value *given) {
    JNI_ENTER();
    Value values[UINT8_MAX + 1], *next = values;
    Handle receiver = NULL;
    if (!(method->flags & ACC_STATIC)) {
        receiver =
            handle_new(thread, kind == CALL_CONSTRUCTOR ? native_allocate_instance(thread, CLASS(target))
                                                        : OBJECT(target));
        if (!*receiver) return thread->exception ? NOTHING : THROW_NULL_POINTER();
        if (kind == CALL_VIRTUAL && *method->name != '<' &&
            !(method = class_select(thread, object_class(*receiver), method)))
            return NOTHING;
        *next++ = of_ref(history_use(*receiver));
    }
    FOR_EACH_PARAMETER (parameter, method->descriptor)
        *next++ = from_native(thread, descriptor_type(parameter), *given++);
    Value result = interp_call(thread, method, values);
    if (thread->exception) return NOTHING;
    return kind == CALL_CONSTRUCTOR ? to_native(thread, 'L', of_ref(*receiver))
                                    : to_native(thread, method->result_type, result);
}

static Value call_with_list(CallKind kind, JniRef target, Method *method, va_list list) {
    Value values[UINT8_MAX], *next = values;
    FOR_EACH_PARAMETER (parameter, method->descriptor) {
        char type = descriptor_type(parameter);
        if (type == 'F' || type == 'D') {
            double number = va_arg(list, double);
            *next++ = type == 'F' ? of_float((float)number) : of_double(number);
        } else {
            *next++ = of_int(type == 'J' || type == 'L' ? va_arg(list, int64_t) : va_arg(list, int));
        }
    }
    return call(kind, target, method, values);
}

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses)
// A call takes its arguments in three ways. What follows `kind` are its leading parameters.
#define DEFINE_CALL(name, Type, member, kind, ...) \
    static Type name(ENV, __VA_ARGS__, Method *method, ...) { \
        va_list list; \
        va_start(list, method); \
        Value result = call_with_list(kind, target, method, list); \
        va_end(list); \
        return result.member; \
    } \
    static Type name##_list(ENV, __VA_ARGS__, Method *method, va_list list) { \
        return call_with_list(kind, target, method, list).member; \
    } \
    static Type name##_array(ENV, __VA_ARGS__, Method *method, const Value *values) { \
        return call(kind, target, method, values).member; \
    }

// References and integers of every width are passed in the same registers, so they share their functions.
#define DEFINE_TYPE(name, Type, member) \
    DEFINE_CALL(call_##name, Type, member, CALL_VIRTUAL, JniRef target) \
    DEFINE_CALL(call_exact_##name, Type, member, CALL_EXACT, JniRef target, __attribute__((unused)) JniRef class) \
    static Type get_##name(ENV, JniRef object, const Field *field) { return get_field(object, field).member; } \
    static void set_##name(ENV, JniRef object, const Field *field, Type value) { \
        set_field(object, field, (Value){.member = value}); \
    }

#define TYPE_ROWS(first, step, prefix, suffix) \
    {first, prefix##_word##suffix, 1 + INTEGER_TYPES, step}, \
    JNI_ROW(first + FLOAT * step, prefix##_float##suffix), JNI_ROW(first + DOUBLE * step, prefix##_double##suffix)
#define CALL_ROW(first, prefix, suffix) \
    TYPE_ROWS(first, 3, prefix, suffix), JNI_ROW(first + VOID * 3, prefix##_word##suffix)
#define CALL_ROWS(first, prefix) \
    CALL_ROW(first, prefix, ), CALL_ROW(first + 1, prefix, _list), CALL_ROW(first + 2, prefix, _array)
// NOLINTEND(bugprone-macro-parentheses)

DEFINE_TYPE(word, int64_t, j)
DEFINE_TYPE(float, float, f)
DEFINE_TYPE(double, double, d)
DEFINE_CALL(new_object, int64_t, j, CALL_CONSTRUCTOR, JniRef target)
// clang-format on

static Method *from_reflected_method(ENV, JniRef executable) {
    JNI_ENTER();
    return reflected_method(OBJECT(executable));
}

static Field *from_reflected_field(ENV, JniRef object) {
    JNI_ENTER();
    Field *field = reflected_field(OBJECT(object));
    return class_initialize(thread, field->owner) ? field : NULL;
}

static JniRef to_reflected_method(ENV, __attribute__((unused)) JniRef class, const Method *method) {
    JNI_ENTER();
    return LOCAL(reflect_method(thread, method));
}

static JniRef to_reflected_field(ENV, __attribute__((unused)) JniRef class, const Field *field) {
    JNI_ENTER();
    return LOCAL(reflect_field(thread, field));
}

typedef struct {
    const char *name, *descriptor;
    void *function;
} Registration;

static int32_t register_natives(ENV, JniRef mirror, const Registration *rows, int32_t count) {
    JNI_ENTER();
    const Class *class = CLASS(mirror);
    for (const Registration *row = rows; row < rows + count; row++) {
        Method *method = class_find_method(class, symbol(row->name), symbol(row->descriptor));
        if (!method || !(method->flags & ACC_NATIVE)) {
            throw_new(thread, "NoSuchMethodError", "%s has no native method %s%s", class_name(class).text,
                      row->name, row->descriptor);
            return JNI_ERROR;
        }
        jni_bind(method, row->function);
    }
    return JNI_OK;
}

static int32_t unregister_natives(ENV, JniRef mirror) {
    JNI_ENTER();
    Class *class = CLASS(mirror);
    for (uint32_t i = 0; i < class->method_count; i++)
        if (class->methods[i].flags & ACC_NATIVE) jni_bind(&class->methods[i], NULL);
    return JNI_OK;
}

const JniFunction JNI_MEMBER_FUNCTIONS[] = {
    JNI_ROW(7, from_reflected_method),
    JNI_ROW(8, from_reflected_field),
    JNI_ROW(9, to_reflected_method),
    JNI_ROW(12, to_reflected_field),
    JNI_ROW(28, new_object),
    JNI_ROW(29, new_object_list),
    JNI_ROW(30, new_object_array),
    JNI_ROW(33, get_method_id),
    CALL_ROWS(34, call),
    CALL_ROWS(64, call_exact),
    JNI_ROW(94, get_field_id),
    TYPE_ROWS(95, 1, get, ),
    TYPE_ROWS(104, 1, set, ),
    // Static members need nothing else, since an id says that it is one.
    JNI_ROW(113, get_static_method_id),
    CALL_ROWS(114, call),
    JNI_ROW(144, get_static_field_id),
    TYPE_ROWS(145, 1, get, ),
    TYPE_ROWS(154, 1, set, ),
    JNI_ROW(215, register_natives),
    JNI_ROW(216, unregister_natives),
    {0},
};
