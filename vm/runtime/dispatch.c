// Methods: their preparation, lookup, overriding and selection.
#include "vm/runtime/class.h"

#include "vm/interp/interp.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/loader.h"
#include "vm/runtime/scheduler.h"

#include <string.h>

void method_prepare(Method *method, Class *owner, const Member *member) {
    method->owner = owner;
    method->member = member;
    method->name = member->name;
    method->descriptor = member->descriptor;
    method->flags = member->name == known.clinit ? ACC_STATIC : member->flags;
    method->argument_slots =
        (uint16_t)(descriptor_parameter_slots(member->descriptor) + !(method->flags & ACC_STATIC));
    method->result_type = descriptor_type(descriptor_result(member->descriptor));
    method->vtable_index = -1;
    method->dispatch_bucket =
        (uint8_t)(((uintptr_t)owner / sizeof *owner + method->index) % DISPATCH_BUCKETS);
    method->hidden = owner->hidden || method_has_annotation(method, "Ljdk/internal/vm/annotation/Hidden;");
    interp_prepare(method);
}

static bool is_virtual(const Method *method) {
    return !(method->flags & (ACC_STATIC | ACC_PRIVATE)) && method->name != known.init;
}

// The method of the class that overrides an inherited one, or NULL.
static Method *overrider(const Class *class, const Method *inherited) {
    Method *method = class_declared_method(class, inherited->name, inherited->descriptor);
    return method && is_virtual(method) &&
                   (inherited->flags & (ACC_PUBLIC | ACC_PROTECTED) ||
                    class_same_package(class, inherited->owner))
               ? method
               : NULL;
}

static bool override_inherited(Class *class, Refusal *refusal) {
    for (uint32_t i = 0; i < class->vtable_length; i++) {
        const Method *inherited = class->vtable[i];
        Method *method = overrider(class, inherited);
        if (!method) continue;
        if (inherited->flags & ACC_FINAL)
            return refuse(refusal, "IncompatibleClassChangeError", "class %s overrides final method %s.%s%s",
                          class_name(class).text, class_name(inherited->owner).text, method->name,
                          method->descriptor);
        class->vtable[i] = method;
        method->vtable_index = (int32_t)i;
    }
    return true;
}

static void enter_in_vtable(Class *class, Method *method) {
    if (method->vtable_index < 0) {
        method->vtable_index = (int32_t) class->vtable_length;
        class->vtable[class->vtable_length++] = method;
    }
    if (method->flags & ACC_FINAL || class->flags & ACC_FINAL) method->vtable_index = -1;
    // An empty finalizer, such as Object's, is not worth a Finalizer.
    if (strcmp(method->name, "finalize") == 0 && strcmp(method->descriptor, "()V") == 0)
        class->finalizable = method->member->code.length != 1;
}

bool class_prepare_methods(Class *class, Refusal *refusal) {
    class->method_count = class->file.method_count;
    class->methods = pool_new(&class->pool, class->method_count, sizeof(Method));
    class->vtable_length = class->super ? class->super->vtable_length : 0;
    class->vtable = pool_new(&class->pool, class->vtable_length + class->method_count, sizeof(Method *));
    if (class->super) {
        memcpy(class->vtable, class->super->vtable, class->vtable_length * sizeof(Method *));
        class->finalizable = class->super->finalizable;
    }
    for (uint32_t i = 0; i < class->method_count; i++) {
        Method *method = &class->methods[i];
        method->index = (uint16_t)i;
        method_prepare(method, class, &class->file.methods[i]);
    }
    if (class_is_interface(class)) return true;
    if (!override_inherited(class, refusal)) return false;
    for (uint32_t i = 0; i < class->method_count; i++)
        if (is_virtual(&class->methods[i])) enter_in_vtable(class, &class->methods[i]);
    return true;
}

static Method *interface_method(const Class *interface, Symbol name, Symbol descriptor) {
    Method *method = class_declared_method(interface, name, descriptor);
    return method && is_virtual(method) ? method : NULL;
}

// A maximally specific method among the superinterfaces, with code if one has any. A second one with code
// is left in `rival`.
static Method *most_specific(const Class *class, Symbol name, Symbol descriptor, Method **rival) {
    Method *best = NULL;
    for (uint32_t i = 0; i < class->interface_count; i++) {
        Method *method = interface_method(class->interfaces[i], name, descriptor);
        for (uint32_t k = 0; method && k < class->interface_count; k++) {
            Class *other = class->interfaces[k];
            if (other != method->owner && class_is_subtype(other, method->owner) &&
                interface_method(other, name, descriptor))
                method = NULL;
        }
        if (!method) continue;
        if (!best || best->flags & ACC_ABSTRACT)
            best = method;
        else if (!(method->flags & ACC_ABSTRACT))
            *rival = method;
    }
    return best;
}

Method *class_find_method(const Class *class, Symbol name, Symbol descriptor) {
    for (const Class *owner = class; owner; owner = owner->super) {
        Method *method = class_declared_method(owner, name, descriptor);
        // An interface has only the public instance methods of Object.
        if (method && (owner == class || !class_is_interface(class) ||
                       (method->flags & (ACC_PUBLIC | ACC_STATIC)) == ACC_PUBLIC))
            return method;
    }
    Method *rival;
    return most_specific(class, name, descriptor, &rival);
}

static Method *select_upward(Thread *thread, const Class *class, const Method *declared,
                             unsigned skipped_flags) {
    Method *method = NULL, *rival = NULL;
    for (const Class *owner = class; owner && !method; owner = owner->super) {
        method = class_declared_method(owner, declared->name, declared->descriptor);
        if (method && method->flags & skipped_flags) method = NULL;
    }
    if (!method) method = most_specific(class, declared->name, declared->descriptor, &rival);
    if (rival)
        return THROW_NULL(thread, "IncompatibleClassChangeError", "Conflicting default methods: %s.%s %s.%s",
                          method->owner->name, method->name, rival->owner->name, rival->name);
    if (method && !(method->flags & ACC_ABSTRACT)) return method;
    return THROW_NULL(thread, "AbstractMethodError",
                      "Receiver class %s does not define or inherit an implementation of the resolved method "
                      "'abstract %s' of %s %s.",
                      class_name(class).text, name_of_method(NULL, declared->name, declared->descriptor).text,
                      class_is_interface(declared->owner) ? "interface" : "abstract class",
                      class_name(declared->owner).text);
}

Method *class_select_special(Thread *thread, Class *class, const Method *declared) {
    return select_upward(thread, class, declared, ACC_STATIC);
}

static Method *select_by_interface(Thread *thread, Class *class, Method *declared) {
    if (!class_is_subtype(class, declared->owner))
        return THROW_NULL(thread, "IncompatibleClassChangeError",
                          "Class %s does not implement the requested interface %s", class_name(class).text,
                          class_name(declared->owner).text);
    bool is_private = declared->flags & ACC_PRIVATE;
    Method *method = is_private ? declared : select_upward(thread, class, declared, ACC_STATIC | ACC_PRIVATE);
    if (!method ||
        !loader_constrain(thread, declared->owner->loader, method->owner->loader, method->descriptor))
        return NULL;
    if (!is_private && !(method->flags & ACC_PUBLIC))
        return THROW_NULL(thread, "IllegalAccessError", "'%s'", method_name(method).text);
    Dispatch *entry = pool_new(&class->pool, 1, sizeof *entry),
             **bucket = &class->dispatch[declared->dispatch_bucket];
    vm_lock();
    *entry = (Dispatch){declared, method, *bucket};
    __atomic_store_n(bucket, entry, __ATOMIC_RELEASE);
    vm_unlock();
    return method;
}

Method *class_select(Thread *thread, Class *class, Method *declared) {
    if (declared->vtable_index >= 0) return class->vtable[declared->vtable_index];
    if (!class_is_interface(declared->owner)) return declared;
    Method *method = class_selected_before(class, declared);
    return method ? method : select_by_interface(thread, class, declared);
}
