// java.lang.Class, but for its members, which are in reflect.c.
#include "vm/natives/natives.h"

#include "vm/runtime/resolve.h"

static Class *self(const Value *args) {
    return mirror_class(args[0].ref);
}

static Bytes attribute(const Class *class, const char *name) {
    return classfile_attribute(&class->file, class->file.attributes, name);
}

NATIVE(for_name) {
    if (!args[0].ref) return THROW_NULL_POINTER();
    Symbol given = string_to_symbol(args[0].ref), name = string_to_class_name(args[0].ref);
    if (strchr(given, '/')) return THROW("ClassNotFoundException", "%s", given);
    Class *class = classfile_is_class_name(name) ? loader_find(thread, loader_of(args[2].ref), name) : NULL;
    if (!class) return thread->exception ? NOTHING : THROW("ClassNotFoundException", "%s", name);
    return !args[1].i || class_initialize(thread, class) ? of_class(class) : NOTHING;
}

NATIVE(primitive_class) {
    Symbol name = string_to_symbol(args[0].ref);
    for (size_t i = 0; i < PRIMITIVE_COUNT; i++)
        if (known.primitives[i]->name == name) return of_class(known.primitives[i]);
    return THROW("ClassNotFoundException", "%s", name);
}

NATIVE(is_instance) {
    return of_int(object_is(args[1].ref, self(args)));
}

NATIVE(is_assignable_from) {
    return args[1].ref ? of_int(class_is_subtype(self(args + 1), self(args))) : THROW_NULL_POINTER();
}

NATIVE(is_interface) {
    return of_int(class_is_interface(self(args)));
}

NATIVE(is_array) {
    return of_int(class_is_array(self(args)));
}

NATIVE(is_primitive) {
    return of_int(self(args)->primitive != 0);
}

NATIVE(is_hidden) {
    return of_int(self(args)->hidden);
}

bool class_is_record(const Class *class) {
    return class->file.major >= 60 && attribute(class, "Record").at;
}

NATIVE(is_record) {
    return of_int(class_is_record(self(args)));
}

NATIVE(init_name) {
    char *text = class_full_name(self(args));
    Object *name = string_new_interned(thread, text);
    free(text);
    ref_store(args[0].ref, offsets.Class_name, name);
    return of_ref(name);
}

NATIVE(superclass) {
    return of_class(class_is_interface(self(args)) ? NULL : self(args)->super);
}

typedef ARRAY(Class *) Classes;

// Frees the list. Each class must be kept loaded by something else meanwhile.
static Value class_array(Thread *thread, Classes *classes) {
    Object *array = thread->exception ? NULL : array_new_of(thread, known.Class, (int64_t)classes->count);
    for (size_t i = 0; array && i < classes->count; i++) element_store(array, i, classes->items[i]->mirror);
    free(classes->items);
    return of_ref(array);
}

NATIVE(interfaces) {
    const Class *class = self(args);
    Classes declared = {0};
    for (size_t i = 0; i < (class_is_array(class) ? class->interface_count : class->file.interface_count);
         i++)
        ARRAY_PUSH(&declared, class->interfaces[i]);
    return class_array(thread, &declared);
}

NATIVE(modifiers) {
    return of_int(class_modifiers(self(args)));
}

NATIVE(access_flags) {
    return of_int(self(args)->flags);
}

NATIVE(file_version) {
    const ClassFile *file = &class_innermost(self(args))->file;
    return of_int((uint32_t)file->minor << 16 | (file->major ? file->major : classfile_newest_version));
}

NATIVE(declaring_class) {
    InnerClass row;
    return of_class(classfile_own_inner_class(&self(args)->file, &row) && row.outer
                        ? resolve_class(thread, self(args), row.outer)
                        : NULL);
}

NATIVE(simple_binary_name) {
    InnerClass row;
    return of_ref(classfile_own_inner_class(&self(args)->file, &row) && row.name
                      ? string_new_interned(thread, classfile_utf8(&self(args)->file, row.name))
                      : NULL);
}

NATIVE(declared_classes) {
    Class *class = self(args);
    Classes found = {0};
    InnerClass row;
    for (Bytes table = classfile_inner_classes(&class->file);
         !thread->exception && classfile_next_inner_class(&table, &row);)
        if (row.outer && classfile_class_name(&class->file, row.outer) == class->file.name)
            ARRAY_PUSH(&found, resolve_class(thread, class, row.inner));
    return class_array(thread, &found);
}

NATIVE(enclosing_method) {
    Class *class = self(args);
    Bytes body = class->file.major >= 49 ? attribute(class, "EnclosingMethod") : (Bytes){0};
    const Class *outer = body.at ? resolve_class(thread, class, bytes_u2(&body)) : NULL;
    Handle info = handle_new(thread, outer ? array_new(thread, known.objects, 3) : NULL);
    if (!*info) return NOTHING;
    element_store(*info, 0, outer->mirror);
    const Constant *method = &class->file.constants[bytes_u2(&body)];
    if (method->tag &&
        native_store_new(thread, info, 1, string_new(thread, classfile_utf8(&class->file, method->first))))
        native_store_new(thread, info, 2, string_new(thread, classfile_utf8(&class->file, method->second)));
    return of_ref(*info);
}

// The classes that an attribute lists, without those that cannot be loaded.
static void add_listed(Thread *thread, Class *class, const char *name, Classes *found) {
    Bytes list = attribute(class, name);
    for (unsigned count = bytes_u2(&list); count && !thread->exception; count--) {
        Class *member = resolve_class(thread, class, bytes_u2(&list));
        if (member) ARRAY_PUSH(found, member);
        if (object_is(thread->exception, known.LinkageError)) exception_take(thread);
    }
}

NATIVE(nest_host) {
    return of_class(resolve_nest_host(thread, self(args)));
}

NATIVE(are_nest_mates) {
    const Class *host = resolve_nest_host(thread, self(args));
    return of_int(host && host == resolve_nest_host(thread, self(args + 1)));
}

NATIVE(nest_members) {
    Class *host = resolve_nest_host(thread, self(args));
    Classes listed = {0}, members = {0};
    ARRAY_PUSH(&members, host);
    if (host && host->file.major >= 55) add_listed(thread, host, "NestMembers", &listed);
    for (size_t i = 0; i < listed.count && !thread->exception; i++)
        if (resolve_nest_host(thread, listed.items[i]) == host) ARRAY_PUSH(&members, listed.items[i]);
    free(listed.items);
    return class_array(thread, &members);
}

NATIVE(permitted_subclasses) {
    Class *class = self(args);
    if (class->file.major < 61 || !attribute(class, "PermittedSubclasses").at) return NOTHING;
    Classes found = {0};
    add_listed(thread, class, "PermittedSubclasses", &found);
    return class_array(thread, &found);
}

NATIVE(generic_signature) {
    return of_ref(string_new(
        thread, classfile_text_attribute(&self(args)->file, self(args)->file.attributes, "Signature")));
}

NATIVE(annotations) {
    Bytes body = attribute(self(args), "RuntimeVisibleAnnotations");
    return of_ref(array_of_bytes(thread, body.at, body.left));
}

NATIVE(type_annotations) {
    Bytes body = attribute(self(args), "RuntimeVisibleTypeAnnotations");
    return of_ref(array_of_bytes(thread, body.at, body.left));
}

NATIVE(protection_domain) {
    return of_ref(ref_load(class_innermost(self(args))->mirror, offsets.Class_vmDomain));
}

NATIVE(signers) {
    Handle array = handle_new(thread, ref_load(args[0].ref, offsets.Class_vmSigners));
    return of_ref(*array ? object_clone(thread, array) : NULL);
}

NATIVE(set_signers) {
    ref_store(args[0].ref, offsets.Class_vmSigners, args[1].ref);
    return NOTHING;
}

NATIVE(constant_pool) {
    Handle pool =
        self(args)->file.constants ? native_instance(thread, "jdk/internal/reflect/ConstantPool") : NULL;
    if (!pool) return NOTHING;
    native_set(*pool, "constantPoolOop", args[0]);
    return of_ref(*pool);
}

// The arguments of these are the ConstantPool, the class and the index.
static const Constant *pool_entry(Thread *thread, const Value *args, ConstantTag tag) {
    const ClassFile *file = &self(args + 1)->file;
    if (classfile_tag(file, (unsigned)args[2].i) == tag) return &file->constants[args[2].i];
    return THROW_NULL(thread, "IllegalArgumentException", "Wrong type at constant pool index");
}

NATIVE(pool_number) {
    static const char TYPES[] = "IFJD";
    const Constant *constant =
        pool_entry(thread, args,
                   CONSTANT_INTEGER + (unsigned)(strchr(TYPES, thread->frame->method->result_type) - TYPES));
    return of_int(constant ? constant->bits : 0);
}

NATIVE(pool_text) {
    const Constant *constant = pool_entry(thread, args, CONSTANT_UTF8);
    return of_ref(constant ? string_new_of(thread, constant->text, constant->first) : NULL);
}

NATIVE(pool_size) {
    return of_int(self(args + 1)->file.constant_count);
}

const Native CLASS_NATIVES[] = {
    {.name = "java/lang/Class"},
    {"forName0", for_name},
    {"getPrimitiveClass", primitive_class},
    {"isInstance", is_instance},
    {"isAssignableFrom", is_assignable_from},
    {"isInterface", is_interface},
    {"isArray", is_array},
    {"isPrimitive", is_primitive},
    {"isHidden", is_hidden},
    {"isRecord0", is_record},
    {"initClassName", init_name},
    {"getSuperclass", superclass},
    {"getInterfaces0", interfaces},
    {"getModifiers", modifiers},
    {"getClassAccessFlagsRaw0", access_flags},
    {"getClassFileVersion0", file_version},
    {"getDeclaringClass0", declaring_class},
    {"getSimpleBinaryName0", simple_binary_name},
    {"getDeclaredClasses0", declared_classes},
    {"getEnclosingMethod0", enclosing_method},
    {"getNestHost0", nest_host},
    {"getNestMembers0", nest_members},
    {"getPermittedSubclasses0", permitted_subclasses},
    {"getGenericSignature0", generic_signature},
    {"getRawAnnotations", annotations},
    {"getRawTypeAnnotations", type_annotations},
    {"getProtectionDomain0", protection_domain},
    {"getSigners", signers},
    {"setSigners", set_signers},
    {"getConstantPool", constant_pool},
    {.name = "java/security/AccessController"},
    {"getProtectionDomain", protection_domain},
    {.name = "jdk/internal/reflect/Reflection"},
    {"getClassAccessFlags", access_flags},
    {"areNestMates", are_nest_mates},
    {.name = "jdk/internal/reflect/ConstantPool"},
    {"getSize0", pool_size},
    {"getIntAt0", pool_number},
    {"getLongAt0", pool_number},
    {"getFloatAt0", pool_number},
    {"getDoubleAt0", pool_number},
    {"getUTF8At0", pool_text},
    {0},
};
