// The members of a class as java.lang.reflect objects, and calls through them. A member's `slot` is its
// index.
#include "vm/natives/natives.h"

#include "vm/runtime/method_handles.h"
#include "vm/runtime/resolve.h"

Field *reflected_field(const Object *field) {
    return &mirror_class(ref_load(field, offsets.Field_clazz))
                ->fields[FIELD(int32_t, field, offsets.Field_slot)];
}

Method *reflected_method(const Object *executable) {
    bool method = object_class(executable) == known.Method;
    const Class *class =
        mirror_class(ref_load(executable, method ? offsets.Method_clazz : offsets.Constructor_clazz));
    return &class->methods[FIELD(int32_t, executable,
                                 method ? offsets.Method_slot : offsets.Constructor_slot)];
}

bool field_is_trusted_final(const Field *field) {
    return field->flags & ACC_FINAL &&
           (field->flags & ACC_STATIC || field->owner->hidden || class_is_record(field->owner));
}

static Object *attribute_bytes(Thread *thread, const Class *class, Bytes attributes, const char *name) {
    Bytes body = classfile_attribute(&class->file, attributes, name);
    return array_of_bytes(thread, body.at, body.left);
}

static Object *type_mirror(Thread *thread, const Class *from, const char *descriptor) {
    return of_class(loader_require_type(thread, from->loader, descriptor)).ref;
}

// What fields, methods, constructors and record components have in common.
static Handle new_member(Thread *thread, const char *kind, const Class *owner, Bytes attributes) {
    Handle member = native_instance(thread, kind);
    return member && native_set_new(thread, member, "clazz", owner->mirror) &&
                   native_set_new(
                       thread, member, "signature",
                       string_new(thread, classfile_text_attribute(&owner->file, attributes, "Signature"))) &&
                   native_set_new(thread, member, "annotations",
                                  attribute_bytes(thread, owner, attributes, "RuntimeVisibleAnnotations"))
               ? member
               : NULL;
}

Object *reflect_field(Thread *thread, const Field *field) {
    Handle object = new_member(thread, "java/lang/reflect/Field", field->owner, field->member->attributes);
    if (!object) return NULL;
    native_set(*object, "slot", of_int(field - field->owner->fields));
    native_set(*object, "modifiers", of_int(field->flags & FIELD_MODIFIERS));
    native_set(*object, "trustedFinal", of_int(field_is_trusted_final(field)));
    if (native_set_new(thread, object, "name", string_new_interned(thread, field->name)))
        native_set_new(thread, object, "type", type_mirror(thread, field->owner, field->descriptor));
    return handle_close(thread, object);
}

static Object *exception_types(Thread *thread, const Method *method) {
    Bytes list = classfile_attribute(&method->owner->file, method->member->attributes, "Exceptions");
    unsigned count = bytes_u2(&list);
    Handle types = handle_new(thread, array_new_of(thread, known.Class, count));
    for (unsigned i = 0; i < count && !thread->exception; i++)
        native_store_new(thread, types, i,
                         of_class(resolve_class(thread, method->owner, bytes_u2(&list))).ref);
    return handle_close(thread, types);
}

Object *reflect_method(Thread *thread, const Method *method) {
    Class *owner = method->owner;
    Bytes attributes = method->member->attributes;
    bool constructor = method->name == known.init;
    Handle object =
        new_member(thread, constructor ? "java/lang/reflect/Constructor" : "java/lang/reflect/Method", owner,
                   attributes);
    if (!object) return NULL;
    native_set(*object, "slot", of_int(method->index));
    native_set(*object, "modifiers", of_int(method->flags & METHOD_MODIFIERS));
    if (native_set_new(thread, object, "parameterTypes",
                       method_handles_parameter_types(thread, owner, method->descriptor)) &&
        native_set_new(thread, object, "exceptionTypes", exception_types(thread, method)) &&
        native_set_new(thread, object, "parameterAnnotations",
                       attribute_bytes(thread, owner, attributes, "RuntimeVisibleParameterAnnotations")) &&
        !constructor && native_set_new(thread, object, "name", string_new_interned(thread, method->name)) &&
        native_set_new(thread, object, "returnType",
                       type_mirror(thread, owner, descriptor_result(method->descriptor))))
        native_set_new(thread, object, "annotationDefault",
                       attribute_bytes(thread, owner, attributes, "AnnotationDefault"));
    return handle_close(thread, object);
}

// `kind` is Field, Method or Constructor.
static bool is_listed(const Member *member, const Class *kind, bool public_only) {
    if (public_only && !(member->flags & ACC_PUBLIC)) return false;
    return kind == known.Field ||
           (kind == known.Constructor ? member->name == known.init : *member->name != '<');
}

static Value declared_members(Thread *thread, const Value *args, Class *kind) {
    Class *class = mirror_class(args[0].ref);
    bool fields = kind == known.Field;
    const Member *members = fields ? class->file.fields : class->file.methods;
    size_t total = fields ? class->file.field_count : class->file.method_count, count = 0;
    for (size_t i = 0; i < total; i++) count += is_listed(&members[i], kind, args[1].i);
    Handle array =
        handle_new(thread, class_link(thread, class) ? array_new_of(thread, kind, (int64_t)count) : NULL);
    for (size_t i = 0, next = 0; i < total && !thread->exception; i++)
        if (is_listed(&members[i], kind, args[1].i))
            native_store_new(thread, array, next++,
                             fields ? reflect_field(thread, &class->fields[i])
                                    : reflect_method(thread, &class->methods[i]));
    return of_ref(*array);
}

NATIVE(declared_fields) {
    return declared_members(thread, args, known.Field);
}

NATIVE(declared_methods) {
    return declared_members(thread, args, known.Method);
}

NATIVE(declared_constructors) {
    return declared_members(thread, args, known.Constructor);
}

static Object *reflect_component(Thread *thread, const Class *class, Bytes *record) {
    Symbol name = classfile_utf8(&class->file, bytes_u2(record)),
           descriptor = classfile_utf8(&class->file, bytes_u2(record));
    Bytes attributes = classfile_take_attributes(record);
    const Method *accessor = class_declared_method(class, name, symbol_format("()%s", descriptor));
    Handle object = new_member(thread, "java/lang/reflect/RecordComponent", class, attributes);
    if (!object) return NULL;
    if (native_set_new(thread, object, "name", string_new_interned(thread, name)) &&
        native_set_new(thread, object, "type", type_mirror(thread, class, descriptor)) &&
        native_set_new(thread, object, "typeAnnotations",
                       attribute_bytes(thread, class, attributes, "RuntimeVisibleTypeAnnotations")) &&
        accessor)
        native_set_new(thread, object, "accessor", reflect_method(thread, accessor));
    return handle_close(thread, object);
}

NATIVE(record_components) {
    const Class *class = mirror_class(args[0].ref);
    if (!class_is_record(class)) return NOTHING;
    Bytes record = classfile_attribute(&class->file, class->file.attributes, "Record");
    unsigned count = bytes_u2(&record);
    Handle array = native_array(thread, "java/lang/reflect/RecordComponent", count);
    for (unsigned i = 0; i < count && !thread->exception; i++)
        native_store_new(thread, array, i, reflect_component(thread, class, &record));
    return of_ref(*array);
}

NATIVE(parameters) {
    static const char PARAMETER[] = "java/lang/reflect/Parameter";
    const Method *method = reflected_method(args[0].ref);
    Bytes table = classfile_attribute(&method->owner->file, method->member->attributes, "MethodParameters");
    if (!table.at) return NOTHING;
    unsigned count = bytes_u1(&table);
    Handle array = native_array(thread, PARAMETER, count);
    for (unsigned i = 0; i < count && !thread->exception; i++) {
        Handle parameter = native_instance(thread, PARAMETER);
        if (!parameter) break;
        unsigned name = bytes_u2(&table);
        if (name && classfile_tag(&method->owner->file, name) != CONSTANT_UTF8)
            return THROW("IllegalArgumentException", "Wrong type at constant pool index");
        native_set(*parameter, "modifiers", of_int(bytes_u2(&table)));
        native_set(*parameter, "index", of_int(i));
        native_set(*parameter, "executable", args[0]);
        element_store(*array, i, *parameter);
        if (name)
            native_set_new(thread, parameter, "name",
                           string_new(thread, classfile_utf8(&method->owner->file, name)));
    }
    return of_ref(*array);
}

NATIVE(method_type_annotations) {
    const Method *method = reflected_method(args[0].ref);
    return of_ref(
        attribute_bytes(thread, method->owner, method->member->attributes, "RuntimeVisibleTypeAnnotations"));
}

NATIVE(field_type_annotations) {
    const Field *field = reflected_field(args[0].ref);
    return of_ref(
        attribute_bytes(thread, field->owner, field->member->attributes, "RuntimeVisibleTypeAnnotations"));
}

static bool unbox_arguments(Thread *thread, const Object *types, const Object *given, Value *values) {
    if (types->length != (given ? given->length : 0))
        return throw_new(thread, "IllegalArgumentException", "wrong number of arguments");
    for (size_t i = 0; i < (size_t)types->length; i++) {
        const Class *type = mirror_class(element_load(types, i));
        Object *argument = values[i].ref = element_load(given, i);
        if (type->primitive && !argument) return throw_new(thread, "IllegalArgumentException", NULL);
        if (type->primitive ? !value_widen(&values[i], box_open(argument, &values[i]), type->primitive)
                            : argument && !object_is(argument, type))
            return throw_new(thread, "IllegalArgumentException", "argument type mismatch");
    }
    return true;
}

static Value wrap_thrown(Thread *thread) {
    throw_wrapped(thread, "java/lang/reflect/InvocationTargetException", NULL);
    return NOTHING;
}

// A NULL receiver means a static method.
static Value call_reflectively(Thread *thread, Method *method, const Object *types, Object *receiver,
                               const Object *given) {
    Value values[UINT8_MAX + 1] = {of_ref(receiver)};
    if (!unbox_arguments(thread, types, given, values + 1)) return NOTHING;
    Value result = interp_call(thread, method, receiver ? values : values + 1);
    if (thread->exception) return wrap_thrown(thread);
    return method->result_type == 'L' || method->result_type == 'V'
               ? result
               : of_ref(box_new(thread, method->result_type, result));
}

NATIVE(invoke) {
    Method *method = reflected_method(args[0].ref);
    bool is_static = method->flags & ACC_STATIC;
    if (!class_initialize(thread, method->owner)) return NOTHING;
    if (!is_static && !args[1].ref) return THROW_NULL_POINTER();
    if (!is_static && !object_is(args[1].ref, method->owner))
        return THROW("IllegalArgumentException", "object is not an instance of declaring class");
    if (method_handles_is_polymorphic(method)) {
        throw_new(thread, "UnsupportedOperationException", "cannot reflectively invoke %s",
                  strrchr(method->owner->name, '/') + 1);
        return wrap_thrown(thread);
    }
    if (!is_static && !(method = class_select(thread, object_class(args[1].ref), method)))
        return wrap_thrown(thread);
    return call_reflectively(thread, method, ref_load(args[0].ref, offsets.Method_parameterTypes),
                             is_static ? NULL : args[1].ref, args[2].ref);
}

Object *native_allocate_instance(Thread *thread, Class *class) {
    if (class->flags & (ACC_ABSTRACT | ACC_INTERFACE))
        return THROW_NULL(thread, "InstantiationException", "%s", class_name(class).text);
    if (class == known.Class)
        return THROW_NULL(thread, "IllegalAccessException", "%s", class_name(class).text);
    return class_initialize(thread, class) ? object_new(thread, class) : NULL;
}

NATIVE(new_instance) {
    Method *constructor = reflected_method(args[0].ref);
    Handle object = handle_new(thread, native_allocate_instance(thread, constructor->owner));
    if (*object)
        call_reflectively(thread, constructor, ref_load(args[0].ref, offsets.Constructor_parameterTypes),
                          *object, args[1].ref);
    return of_ref(*object);
}

const Native REFLECT_NATIVES[] = {
    {.name = "java/lang/Class"},
    {"getDeclaredFields0", declared_fields},
    {"getDeclaredMethods0", declared_methods},
    {"getDeclaredConstructors0", declared_constructors},
    {"getRecordComponents0", record_components},
    {.name = "java/lang/reflect/Executable"},
    {"getParameters0", parameters},
    {"getTypeAnnotationBytes0", method_type_annotations},
    {.name = "java/lang/reflect/Field"},
    {"getTypeAnnotationBytes0", field_type_annotations},
    {.name = "jdk/internal/reflect/NativeMethodAccessorImpl"},
    {"invoke0", invoke},
    {.name = "jdk/internal/reflect/NativeConstructorAccessorImpl"},
    {"newInstance0", new_instance},
    {.name = "jdk/internal/reflect/DirectMethodHandleAccessor$NativeAccessor"},
    {"invoke0", invoke},
    {.name = "jdk/internal/reflect/DirectConstructorHandleAccessor$NativeAccessor"},
    {"newInstance0", new_instance},
    {0},
};
