// Natives that ask who is calling, for access control.
#include "vm/natives/natives.h"

static bool is_reflective(const Method *method) {
    Class *owner = method->owner;
    return (owner == known.Method && strcmp(method->name, "invoke") == 0) ||
           (method->hidden && owner->package == known.MethodHandle->package) ||
           class_is_subtype(owner, known.Accessor);
}

NATIVE(caller_class) {
    unsigned depth = 0;
    FOR_EACH_FRAME (frame, thread) {
        if (depth++ >= 2 && !is_reflective(frame->method)) return of_class(frame->method->owner);
    }
    return NOTHING;
}

NATIVE(latest_user_loader) {
    FOR_EACH_FRAME (frame, thread) {
        const Class *class = frame->method->owner;
        if (!class->trusted && strcmp(object_class(class->loader->object)->name,
                                      "jdk/internal/loader/ClassLoaders$PlatformClassLoader") != 0)
            return of_ref(class->loader->object);
    }
    return NOTHING;
}

NATIVE(class_context) {
    size_t count = 0;
    FOR_EACH_FRAME (frame, thread)
        count += !is_reflective(frame->method) && !(frame->method->flags & ACC_NATIVE);
    Object *classes = array_new_of(thread, known.Class, (int64_t)count);
    count = 0;
    FOR_EACH_FRAME (frame, thread) {
        if (classes && !is_reflective(frame->method) && !(frame->method->flags & ACC_NATIVE))
            element_store(classes, count++, frame->method->owner->mirror);
    }
    return of_ref(classes);
}

static void add_domain(Thread *thread, Handle first, const Object *mirror) {
    Object *domain = ref_load(mirror, offsets.Class_vmDomain);
    for (Handle known_domain = first; domain && known_domain < thread->handles_top; known_domain++)
        if (*known_domain == domain) return;
    if (domain) handle_new(thread, domain);
}

// The protection domains of the callers, up to the nearest doPrivileged.
NATIVE(stack_access_context) {
    Handle privileged_context = handle_new(thread, NULL), first = thread->handles_top;
    bool privileged = false;
    FOR_EACH_FRAME (frame, thread) {
        privileged = method_is_library(frame->method, "java/security/AccessController", "executePrivileged");
        add_domain(thread, first, privileged ? frame->slots[2].ref : frame->method->owner->mirror);
        if (!privileged) continue;
        *privileged_context = frame->slots[1].ref;
        break;
    }
    bool any = thread->handles_top > first;
    if (!any && privileged && !*privileged_context) return NOTHING;
    Class *domain_class = any ? loader_library_class(thread, "java/security/ProtectionDomain") : NULL;
    Handle domains = handle_new(
        thread,
        domain_class ? native_array_of_handles(thread, domain_class, first, thread->handles_top) : NULL);
    Handle context = thread->exception ? NULL : native_instance(thread, "java/security/AccessControlContext");
    if (!context) return NOTHING;
    native_set(*context, "context", of_ref(*domains));
    native_set(*context, "privilegedContext", of_ref(*privileged_context));
    native_set(*context, "isPrivileged", of_int(privileged));
    native_set(*context, "isAuthorized", of_int(true));
    return of_ref(*context);
}

NATIVE(inherited_access_context) {
    return value_load(thread->current,
                      class_library_field(known.Thread, "inheritedAccessControlContext")->offset, 'L');
}

const Native CALLER_NATIVES[] = {
    {.name = "jdk/internal/reflect/Reflection"},
    {"getCallerClass", caller_class},
    {.name = "jdk/internal/misc/VM"},
    {"latestUserDefinedLoader0", latest_user_loader},
    {.name = "java/lang/SecurityManager"},
    {"getClassContext", class_context},
    {.name = "java/security/AccessController"},
    {"getStackAccessControlContext", stack_access_context},
    {"getInheritedAccessControlContext", inherited_access_context},
    {"ensureMaterializedForStackWalk", native_nothing},
    {0},
};
