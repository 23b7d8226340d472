#include "vm/runtime/resolve.h"

#include "vm/interp/interp.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/loader.h"
#include "vm/runtime/method_handles.h"
#include "vm/runtime/scheduler.h"
#include "vm/runtime/strings.h"

typedef const void *Resolver(Thread *thread, Class *from, unsigned index);

// The first outcome stands, whichever thread reached it. Only a LinkageError is final.
static void *resolve_once(Thread *thread, Class *from, unsigned index, Resolver *resolver) {
    Constant *constant = &from->file.constants[index];
    const void *result = __atomic_load_n(&constant->resolved, __ATOMIC_ACQUIRE), *first = NULL;
    if (result) return (void *)result;
    uint32_t failure = __atomic_load_n(&constant->failure, __ATOMIC_ACQUIRE);
    if (failure) {
        thread->exception = class_kept(from, failure);
        return NULL;
    }
    if (!thread_check_native_stack(thread)) return NULL;
    if ((result = resolver(thread, from, index)))
        return (void *)(__atomic_compare_exchange_n(&constant->resolved, &first, result, false,
                                                    __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)
                            ? result
                            : first);
    if (object_is(thread->exception, known.LinkageError) &&
        (failure = class_keep(thread, from, exception_take(thread)))) {
        __atomic_store_n(&constant->failure, failure, __ATOMIC_RELEASE);
        thread->exception = class_kept(from, failure);
    }
    return NULL;
}

static Object *module_object(const Class *class) {
    vm_lock();
    const Module *module = class_module(class);
    vm_unlock();
    return module ? module->object : ref_load(class->loader->object, offsets.ClassLoader_unnamedModule);
}

// The class library keeps the module graph, so it is asked instead of being mirrored here.
static bool check_module_access(Thread *thread, const Class *from, const Class *class) {
    Object *target = ref_load(class->mirror, offsets.Class_module);
    if (class->package == known.Object->package || target == module_object(from)) return true;
    bool reads = CALL(thread, known.Module, "canRead", NULL, of_ref(module_object(from)), of_ref(target)).i;
    Object *package = reads ? string_new(thread, name_dotted(class->package).text) : NULL;
    if (thread->exception) return false;
    if (reads && CALL(thread, known.Module, "isExported", "(Ljava/lang/String;Ljava/lang/Module;)Z",
                      of_ref(ref_load(class->mirror, offsets.Class_module)), of_ref(package),
                      of_ref(module_object(from)))
                     .i)
        return true;
    return !thread->exception &&
           throw_new(thread, "IllegalAccessError", "class %s cannot access class %s because %s",
                     class_name(from).text, class_name(class).text,
                     reads ? "its module does not export the package" : "it does not read its module");
}

bool resolve_check_class_access(Thread *thread, Class *from, Class *class) {
    class = class_innermost(class);
    if (from->trusted || class->primitive || class_same_package(from, class)) return true;
    if (class->flags & ACC_PUBLIC) return check_module_access(thread, from, class);
    return throw_new(thread, "IllegalAccessError", "failed to access class %s from class %s",
                     class_name(class).text, class_name(from).text);
}

static const void *find_class(Thread *thread, Class *from, unsigned index) {
    Class *class = loader_require(thread, from->loader, classfile_class_name(&from->file, index));
    return class && resolve_check_class_access(thread, from, class) ? class : NULL;
}

Class *resolve_class(Thread *thread, Class *from, unsigned index) {
    return resolve_once(thread, from, index, find_class);
}

bool resolve_lists_class(const Class *class, const char *attribute, const Class *member) {
    Bytes list = classfile_attribute(&class->file, class->file.attributes, attribute);
    for (unsigned count = bytes_u2(&list); count; count--)
        if (classfile_class_name(&class->file, bytes_u2(&list)) == member->name) return true;
    return false;
}

Class *resolve_nest_host(Thread *thread, Class *class) {
    Class *host = __atomic_load_n(&class->nest_host, __ATOMIC_ACQUIRE);
    if (host) return host;
    Bytes attribute = classfile_attribute(&class->file, class->file.attributes, "NestHost");
    if (attribute.at && class->file.major >= 55 && !class->hidden)
        host = resolve_class(thread, class, be16(attribute.at));
    // A class whose claim does not hold is its own host.
    if (object_is(thread->exception, known.LinkageError)) exception_take(thread);
    if (thread->exception) return NULL;
    if (!host || !class_same_package(host, class) || host->file.major < 55 ||
        !resolve_lists_class(host, "NestMembers", class))
        host = class;
    __atomic_store_n(&class->nest_host, host, __ATOMIC_RELEASE);
    return host;
}

static bool can_access(Thread *thread, Class *from, Class *named, Class *owner, unsigned flags) {
    if (from->trusted || from == owner || flags & ACC_PUBLIC) return true;
    if (flags & ACC_PRIVATE) {
        const Class *host = resolve_nest_host(thread, from);
        return host && host == resolve_nest_host(thread, owner);
    }
    if (class_same_package(from, owner)) return true;
    return flags & ACC_PROTECTED && class_is_subtype(from, owner) &&
           (flags & ACC_STATIC || class_is_array(named) || class_is_subtype(from, named) ||
            class_is_subtype(named, from));
}

static const char *visibility(unsigned flags) {
    return flags & ACC_PRIVATE ? "private " : flags & ACC_PROTECTED ? "protected " : "";
}

Field *resolve_field_in(Thread *thread, Class *from, Class *class, Symbol name, Symbol descriptor) {
    Field *field = class_find_field(class, name, descriptor);
    if (!field) return THROW_NULL(thread, "NoSuchFieldError", "%s", name);
    if (!from) return field;
    if (can_access(thread, from, class, field->owner, field->flags))
        return loader_constrain(thread, from->loader, field->owner->loader, descriptor) ? field : NULL;
    if (thread->exception) return NULL;
    return THROW_NULL(thread, "IllegalAccessError", "class %s tried to access %sfield %s.%s",
                      class_name(from).text, visibility(field->flags), class_name(field->owner).text, name);
}

static const void *find_field(Thread *thread, Class *from, unsigned index) {
    Class *class = resolve_class(thread, from, from->file.constants[index].first);
    return class ? resolve_field_in(thread, from, class, classfile_member_name(&from->file, index),
                                    classfile_member_descriptor(&from->file, index))
                 : NULL;
}

Field *resolve_field(Thread *thread, Class *from, unsigned index) {
    return resolve_once(thread, from, index, find_field);
}

Method *resolve_method_in(Thread *thread, Class *from, Class *class, Symbol name, Symbol descriptor) {
    Method *method = class == known.MethodHandle || class == known.VarHandle
                         ? class_declared_method(class, name, NULL)
                         : NULL;
    if (!method || !method_handles_is_polymorphic(method))
        method = class_find_method(class, name, descriptor);
    if (!method || (name == known.init && method->owner != class))
        return THROW_NULL(thread, "NoSuchMethodError", "'%s'",
                          name_of_method(class->name, name, descriptor).text);
    if (!from) return method;
    if (can_access(thread, from, class, method->owner, method->flags))
        return loader_constrain(thread, from->loader, method->owner->loader, method->descriptor) ? method
                                                                                                 : NULL;
    if (thread->exception) return NULL;
    return THROW_NULL(thread, "IllegalAccessError", "class %s tried to access %smethod '%s'",
                      class_name(from).text, visibility(method->flags), method_name(method).text);
}

static const void *find_method(Thread *thread, Class *from, unsigned index) {
    const Constant *constant = &from->file.constants[index];
    Class *class = resolve_class(thread, from, constant->first);
    if (!class) return NULL;
    if (class_is_interface(class) != (constant->tag == CONSTANT_INTERFACE_METHOD) && !from->trusted)
        return THROW_NULL(thread, "IncompatibleClassChangeError",
                          class_is_interface(class) ? "Found interface %s, but class was expected"
                                                    : "Found class %s, but interface was expected",
                          class_name(class).text);
    return resolve_method_in(thread, from, class, classfile_member_name(&from->file, index),
                             classfile_member_descriptor(&from->file, index));
}

Method *resolve_method(Thread *thread, Class *from, unsigned index) {
    return resolve_once(thread, from, index, find_method);
}

Method *resolve_special(Thread *thread, Class *from, Class *named, Method *method) {
    if (method->name == known.init || method->flags & ACC_PRIVATE) return method;
    bool super_call = from && from != named && !class_is_interface(named) && class_is_subtype(from, named);
    return class_select_special(thread, super_call ? from->super : named, method);
}

static const void *make_constant(Thread *thread, Class *from, unsigned index) {
    const Constant *constant = &from->file.constants[index];
    Object *object;
    switch (constant->tag) {
    case CONSTANT_STRING: {
        const Constant *text = &from->file.constants[constant->first];
        if ((object = string_new_of(thread, text->text, text->first))) object = string_intern(object);
        break;
    }
    case CONSTANT_METHOD_TYPE:
        object = method_handles_type(thread, from, classfile_utf8(&from->file, constant->first));
        break;
    case CONSTANT_METHOD_HANDLE: object = method_handles_constant(thread, from, index); break;
    default: object = method_handles_dynamic_constant(thread, from, index);
    }
    return thread->exception ? NULL : (const void *)(uintptr_t)class_keep(thread, from, object);
}

uint32_t resolve_kept_constant(Thread *thread, Class *from, unsigned index) {
    return (uint32_t)(uintptr_t)resolve_once(thread, from, index, make_constant);
}

Object *resolve_boxed_constant(Thread *thread, Class *from, unsigned index) {
    const Constant *constant = &from->file.constants[index];
    if (constant_number_type(constant))
        return box_new(thread, constant_number_type(constant), of_int(constant->bits));
    if (constant->tag == CONSTANT_CLASS) {
        const Class *class = resolve_class(thread, from, index);
        return class ? class->mirror : NULL;
    }
    uint32_t place = resolve_kept_constant(thread, from, index);
    return place ? class_kept(from, place) : NULL;
}
