// Linking (JVMS 5.4) and initialization (JVMS 5.5).
#include "vm/runtime/class.h"

#include "vm/interp/interp.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/loader.h"
#include "vm/runtime/resolve.h"
#include "vm/runtime/scheduler.h"
#include "vm/runtime/strings.h"
#include "vm/verify/verify.h"

static bool constrain_overriding(Thread *thread, const Class *class) {
    for (uint32_t i = 0; i < class->super->vtable_length; i++) {
        const Method *method = class->vtable[i], *inherited = class->super->vtable[i];
        if (!loader_constrain(thread, method->owner->loader, inherited->owner->loader, method->descriptor))
            return false;
    }
    return true;
}

bool class_link(Thread *thread, Class *class) {
    if (__atomic_load_n(&class->state, __ATOMIC_ACQUIRE) != CLASS_LOADED) return true;
    if (!thread_check_native_stack(thread) || (class->super && !class_link(thread, class->super)))
        return false;
    for (uint32_t i = 0; i < class->file.interface_count; i++)
        if (!class_link(thread, class->interfaces[i])) return false;
    // Threads that race here each verify the class, which is harmless.
    if (!class->trusted && !(verify_class(thread, class) && constrain_overriding(thread, class)))
        return false;
    vm_lock();
    if (class->state == CLASS_LOADED) __atomic_store_n(&class->state, CLASS_LINKED, __ATOMIC_RELEASE);
    vm_unlock();
    return true;
}

static bool assign_constant_values(Thread *thread, Class *class) {
    for (const Field *field = class->fields; field < class->fields + class->file.field_count; field++) {
        if (!(field->flags & ACC_STATIC)) continue;
        Bytes attribute = classfile_attribute(&class->file, field->member->attributes, "ConstantValue");
        if (!attribute.at) continue;
        const Constant *constant = &class->file.constants[be16(attribute.at)];
        Value value = field->type == 'L'
                          ? of_ref(string_new_interned(thread, classfile_utf8(&class->file, constant->first)))
                          : of_int(constant->bits);
        if (thread->exception) return false;
        value_store(class->mirror, field->offset, field->type, value);
    }
    return true;
}

static bool has_default_methods(const Class *interface) {
    for (uint32_t i = 0; i < interface->method_count; i++)
        if (!(interface->methods[i].flags & (ACC_ABSTRACT | ACC_STATIC))) return true;
    return false;
}

static bool initialize_interfaces(Thread *thread, const Class *class, Map *seen) {
    for (uint32_t i = 0; i < class->file.interface_count; i++) {
        Class *interface = class->interfaces[i];
        if (!class_is_first_seen(seen, interface)) continue;
        if (!thread_check_native_reserve(thread) || !initialize_interfaces(thread, interface, seen) ||
            (has_default_methods(interface) && !class_initialize(thread, interface)))
            return false;
    }
    return true;
}

static bool initialize_supertypes(Thread *thread, const Class *class) {
    if (class_is_interface(class) || !class->super) return true;
    Map seen = {0};
    bool done = thread_check_native_reserve(thread) && class_initialize(thread, class->super) &&
                initialize_interfaces(thread, class, &seen);
    map_destroy(&seen);
    return done;
}

// Later users get a description of the failure, not the exception itself, which might hold on to much.
static void remember_failure(Thread *thread, Class *class) {
    Handle original = handle_new(thread, exception_take(thread));
    Object *message = ref_load(*original, offsets.Throwable_detailMessage);
    throw_new(thread, "ExceptionInInitializerError", "Exception %s%s%s [in thread \"%s\"]",
              class_name(object_class(*original)).text, message ? ": " : "",
              message ? string_to_name(message).text : "", thread_name(thread).text);
    class->initialization_error = class_keep(thread, class, exception_take(thread));
    thread->exception = handle_close(thread, original);
}

static bool run_initializer(Thread *thread, Class *class) {
    bool ready = assign_constant_values(thread, class) && initialize_supertypes(thread, class);
    Method *initializer = class_declared_method(class, known.clinit, symbol("()V"));
    if (ready && initializer) interp_call(thread, initializer, NULL);
    if (!thread->exception) return true;
    remember_failure(thread, class);
    if (!object_is(thread->exception, known.Error))
        throw_wrapped(thread, "ExceptionInInitializerError", NULL);
    return false;
}

bool class_initialize(Thread *thread, Class *class) {
    if (class_is_initialized(class)) return true;
    if (!class_link(thread, class)) return false;

    vm_lock();
    while (class->state == CLASS_INITIALIZING && class->initializer != thread) {
        class->awaited = true;
        scheduler_await(thread, class);
    }
    ClassState state = class->state;
    if (state == CLASS_LINKED) {
        __atomic_store_n(&class->state, CLASS_INITIALIZING, __ATOMIC_RELAXED);
        class->initializer = thread;
    }
    vm_unlock();

    if (state == CLASS_FAILED) {
        Name message = {""};
        name_append(&message, "Could not initialize class %s", class_name(class).text);
        if (class->initialization_error) thread->exception = class_kept(class, class->initialization_error);
        return throw_wrapped(thread, "NoClassDefFoundError", message.text);
    }
    if (state != CLASS_LINKED) return true;

    bool done = run_initializer(thread, class);
    vm_lock();
    __atomic_store_n(&class->state, done ? CLASS_INITIALIZED : CLASS_FAILED, __ATOMIC_RELEASE);
    if (class->awaited) scheduler_announce(class);
    vm_unlock();
    return done;
}
