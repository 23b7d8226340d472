#include "vm/runtime/method_handles.h"

#include "vm/interp/interp.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/loader.h"
#include "vm/runtime/release.h"
#include "vm/runtime/resolve.h"
#include "vm/runtime/scheduler.h"
#include "vm/runtime/strings.h"

#include <string.h>

bool method_handles_is_polymorphic(const Method *method) {
    return (method->owner == known.MethodHandle || method->owner == known.VarHandle) &&
           (method->flags & (ACC_NATIVE | ACC_VARARGS)) == (ACC_NATIVE | ACC_VARARGS);
}

bool method_handles_is_primitive(const Method *method) {
    return !(method->flags & ACC_PUBLIC);
}

Method *method_handles_primitive(const Method *declared, Symbol descriptor) {
    static Map made;
    Symbol key = symbol_format("%s%s", declared->name, descriptor);
    vm_lock();
    Method *method = symbol_map_get(&made, key);
    if (!method) {
        Pool *pool = &known.MethodHandle->pool;
        Member *member = pool_copy(pool, declared->member, 1, sizeof *member);
        member->descriptor = descriptor;
        member->flags &= ~ACC_VARARGS;
        method = pool_new(pool, 1, sizeof *method);
        method->index = declared->index;
        method_prepare(method, known.MethodHandle, member);
        method->hidden = true;
        interp_prepare_primitive(method);
        symbol_map_put(&made, key, method);
    }
    vm_unlock();
    return method;
}

Object *method_handles_parameter_types(Thread *thread, Class *from, const char *descriptor) {
    Handle types =
        handle_new(thread, array_new_of(thread, known.Class, descriptor_parameter_count(descriptor)));
    size_t count = 0;
    FOR_EACH_PARAMETER (parameter, descriptor) {
        const Class *type = *types ? loader_require_type(thread, from->loader, parameter) : NULL;
        if (type)
            element_store(*types, count++, type->mirror);
        else
            *types = NULL;
    }
    return handle_close(thread, types);
}

Object *method_handles_type(Thread *thread, Class *from, const char *descriptor) {
    const Class *result = loader_require_type(thread, from->loader, descriptor_result(descriptor));
    Object *parameters = result ? method_handles_parameter_types(thread, from, descriptor) : NULL;
    if (!parameters) return NULL;
    return CALL(thread, known.MethodHandleNatives, "findMethodHandleType", NULL, of_ref(result->mirror),
                of_ref(parameters))
        .ref;
}

typedef struct {
    Handle name, type; // The type is a MethodType or a Class. `name` opens the scope of both.
} NameAndType;

static bool name_and_type(Thread *thread, Class *from, unsigned index, NameAndType *member) {
    Symbol descriptor = classfile_member_descriptor(&from->file, index);
    member->name = handle_new(thread, string_new_interned(thread, classfile_member_name(&from->file, index)));
    member->type = handle_new(thread, NULL);
    if (!*member->name) return false;
    if (*descriptor == '(') {
        *member->type = method_handles_type(thread, from, descriptor);
    } else {
        const Class *type = loader_require_type(thread, from->loader, descriptor);
        if (type) *member->type = type->mirror;
    }
    return *member->type;
}

Object *method_handles_constant(Thread *thread, Class *from, unsigned index) {
    const Constant *constant = &from->file.constants[index];
    const Class *owner = resolve_class(thread, from, from->file.constants[constant->second].first);
    if (!owner) return NULL;
    NameAndType member;
    Object *handle = NULL;
    if (name_and_type(thread, from, constant->second, &member))
        handle =
            CALL(thread, known.MethodHandleNatives, "linkMethodHandleConstant", NULL, of_ref(from->mirror),
                 of_int(constant->first), of_ref(owner->mirror), of_ref(*member.name), of_ref(*member.type))
                .ref;
    handle_close(thread, member.name);
    return handle;
}

// Resolves the bootstrap method and its arguments, and hands them to the named linker of the class library.
static Object *bootstrap(Thread *thread, Class *from, unsigned index, const char *linker, Handle appendix) {
    Bytes entry = classfile_bootstrap_method(&from->file, from->file.constants[index].first);
    Handle method = handle_new(thread, resolve_boxed_constant(thread, from, bytes_u2(&entry)));
    unsigned count = bytes_u2(&entry);
    Handle arguments = handle_new(thread, *method && count ? array_new(thread, known.objects, count) : NULL);
    for (unsigned i = 0; i < count && !thread->exception; i++) {
        Object *argument = resolve_boxed_constant(thread, from, bytes_u2(&entry));
        element_store(*arguments, i, argument);
    }
    NameAndType member;
    Object *result = NULL;
    if (!thread->exception && name_and_type(thread, from, index, &member)) {
        Value values[] = {of_ref(from->mirror),
                          of_int(index),
                          of_ref(*method),
                          of_ref(*member.name),
                          of_ref(*member.type),
                          of_ref(*arguments),
                          of_ref(appendix ? *appendix : NULL)};
        if (!release->links_by_index) values[1] = values[0];
        result = interp_call_named(thread, known.MethodHandleNatives, linker, NULL,
                                   values + !release->links_by_index)
                     .ref;
    }
    handle_close(thread, method);
    return result;
}

Object *method_handles_dynamic_constant(Thread *thread, Class *from, unsigned index) {
    return bootstrap(thread, from, index, "linkDynamicConstant", NULL);
}

// The adapter's MemberName is kept as well, since it is what keeps the adapter's class loaded.
static bool keep_link(Thread *thread, Class *from, Object *adapter, Handle appendix, CallLink *link) {
    if (adapter) {
        *link = (CallLink){.adapter = member_name_method(adapter), .owner = from};
        if (class_keep(thread, from, adapter) && element_load(*appendix, 0))
            link->appendix = class_keep(thread, from, element_load(*appendix, 0));
    }
    handle_close(thread, appendix);
    return !thread->exception;
}

bool method_handles_link_call_site(Thread *thread, Class *from, unsigned index, CallLink *link) {
    Handle appendix = handle_new(thread, array_new(thread, known.objects, 1));
    return keep_link(thread, from,
                     *appendix ? bootstrap(thread, from, index, "linkCallSite", appendix) : NULL, appendix,
                     link);
}

bool method_handles_link_invoker(Thread *thread, Class *from, unsigned index, const Method *declared,
                                 CallLink *link) {
    Handle appendix = handle_new(thread, array_new(thread, known.objects, 1));
    NameAndType member;
    Object *adapter = NULL;
    if (*appendix && name_and_type(thread, from, index, &member))
        adapter = CALL(thread, known.MethodHandleNatives, "linkMethod", NULL, of_ref(from->mirror),
                       of_int(REF_INVOKE_VIRTUAL), of_ref(declared->owner->mirror), of_ref(*member.name),
                       of_ref(*member.type), of_ref(*appendix))
                      .ref;
    return keep_link(thread, from, adapter, appendix, link);
}
