// System.arraycopy and java.lang.reflect.Array.
#include "vm/natives/natives.h"

static const char *kind_of_array(const Object *array) {
    const Class *element = object_class(array)->element;
    return element->primitive ? element->name : "object array";
}

static bool check_copy_range(Thread *thread, const char *role, const Object *array, int32_t index,
                             int32_t count) {
    if (index >= 0 && (int64_t)index + count <= array->length) return true;
    return throw_new(thread, "ArrayIndexOutOfBoundsException",
                     "arraycopy: %s%s index %lld out of bounds for %s[%d]", index < 0 ? "" : "last ", role,
                     (long long)index + (index < 0 ? 0 : count), kind_of_array(array), array->length);
}

NATIVE(array_copy_checked) {
    Object *from = history_use(args[0].ref), *to = history_use(args[2].ref);
    int32_t from_index = args[1].i, to_index = args[3].i, count = args[4].i;
    if (!from || !to) return THROW_NULL_POINTER();
    Class *source = object_class(from), *target = object_class(to);
    if (!class_is_array(source))
        return THROW("ArrayStoreException", "arraycopy: source type %s is not an array",
                     class_name(source).text);
    if (!class_is_array(target))
        return THROW("ArrayStoreException", "arraycopy: destination type %s is not an array",
                     class_name(target).text);
    if (source->element->primitive != target->element->primitive)
        return THROW("ArrayStoreException", "arraycopy: type mismatch: can not copy %s[] into %s[]",
                     kind_of_array(from), kind_of_array(to));
    if (count < 0) return THROW("ArrayIndexOutOfBoundsException", "arraycopy: length %d is negative", count);
    if (!check_copy_range(thread, "source", from, from_index, count) ||
        !check_copy_range(thread, "destination", to, to_index, count))
        return NOTHING;
    if (class_is_subtype(source, target)) {
        array_copy(to, to_index, from, from_index, count);
        return NOTHING;
    }
    for (size_t i = 0; i < (size_t)count; i++) {
        const Object *element = element_load(from, (size_t)from_index + i);
        if (element && !object_is(element, target->element))
            return THROW("ArrayStoreException",
                         class_is_subtype(target->element, source->element)
                             ? "arraycopy: element type mismatch: can not cast one of the elements of %s[] "
                               "to the type of the destination array, %s"
                             : "arraycopy: type mismatch: can not copy %s[] into %s[]",
                         class_name(source->element).text, class_name(target->element).text);
        element_store(to, (size_t)to_index + i, element);
    }
    return NOTHING;
}

static bool check_array(Thread *thread, const Object *array) {
    if (!history_use(array)) return throw_null_pointer(thread);
    return class_is_array(object_class(array)) ||
           throw_new(thread, "IllegalArgumentException", "Argument is not an array");
}

NATIVE(array_length) {
    return check_array(thread, args[0].ref) ? of_int(args[0].ref->length) : NOTHING;
}

// The offset and the type of the element that the first two arguments name, or 0.
static size_t locate_element(Thread *thread, const Value *args, char *type) {
    if (!check_array(thread, args[0].ref)) return 0;
    if (args[1].i < 0 || args[1].i >= args[0].ref->length)
        return throw_new(thread, "ArrayIndexOutOfBoundsException", NULL);
    const Class *class = object_class(args[0].ref);
    *type = class_type(class->element);
    return ARRAY_HEADER + ((size_t)args[1].i << class->element_shift);
}

// Array.get and its typed forms, which are told apart by their result.
NATIVE(array_get) {
    char type = 0, wanted = thread->frame->method->result_type;
    size_t offset = locate_element(thread, args, &type);
    if (!offset) return NOTHING;
    Value value = value_load(args[0].ref, offset, type);
    if (wanted == 'L' && type != 'L') return of_ref(box_new(thread, type, value));
    return value_widen(&value, type, wanted) ? value
                                             : THROW("IllegalArgumentException", "argument type mismatch");
}

// Array.set and its typed forms, which are told apart by their last parameter.
NATIVE(array_set) {
    char type = 0, given = *descriptor_skip(descriptor_skip(thread->frame->method->descriptor + 1));
    size_t offset = locate_element(thread, args, &type);
    if (!offset) return NOTHING;
    Value value = args[2];
    if (given == 'L' && type != 'L') given = box_open(args[2].ref, &value);
    if (!value_widen(&value, given, type)) return THROW("IllegalArgumentException", "argument type mismatch");
    if (type == 'L' && value.ref && !object_is(value.ref, object_class(args[0].ref)->element))
        return THROW("IllegalArgumentException", "array element type mismatch");
    value_store(args[0].ref, offset, type, value);
    return NOTHING;
}

static Class *array_class_for(Thread *thread, const Object *mirror, int32_t dimensions) {
    if (!mirror) return THROW_NULL(thread, "NullPointerException", NULL);
    Class *class = mirror_class(mirror);
    if (class->primitive == 'V' || dimensions < 1 ||
        strspn(class->name, "[") + (size_t)dimensions > UINT8_MAX)
        return THROW_NULL(thread, "IllegalArgumentException", NULL);
    while (class && dimensions--) class = class_array_of(thread, class);
    return class;
}

NATIVE(array_create) {
    const Class *class = array_class_for(thread, args[0].ref, 1);
    return of_ref(class ? array_new(thread, class, args[1].i) : NULL);
}

NATIVE(array_create_nested) {
    if (!args[1].ref) return THROW_NULL_POINTER();
    const Class *class = array_class_for(thread, args[0].ref, args[1].ref->length);
    if (!class) return NOTHING;
    int32_t lengths[UINT8_MAX];
    memcpy(lengths, ELEMENTS(int32_t, args[1].ref), (size_t)args[1].ref->length * sizeof *lengths);
    return of_ref(array_new_nested(thread, class, lengths, (unsigned)args[1].ref->length));
}

const Native ARRAY_NATIVES[] = {
    {.name = "java/lang/System"},
    {"arraycopy", array_copy_checked},
    {.name = "java/lang/reflect/Array"},
    {"getLength", array_length},
    {"newArray", array_create},
    {"multiNewArray", array_create_nested},
    {"get", array_get},
    {"getBoolean", array_get},
    {"getByte", array_get},
    {"getChar", array_get},
    {"getShort", array_get},
    {"getInt", array_get},
    {"getLong", array_get},
    {"getFloat", array_get},
    {"getDouble", array_get},
    {"set", array_set},
    {"setBoolean", array_set},
    {"setByte", array_set},
    {"setChar", array_set},
    {"setShort", array_set},
    {"setInt", array_set},
    {"setLong", array_set},
    {"setFloat", array_set},
    {"setDouble", array_set},
    {0},
};
