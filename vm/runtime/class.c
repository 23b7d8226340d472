// Questions about classes: subtypes, members and names.
#include "vm/runtime/class.h"

#include "vm/runtime/scheduler.h"

#include <string.h>

static bool lists(Class *const *classes, size_t count, const Class *wanted) {
    for (size_t i = 0; i < count; i++)
        if (classes[i] == wanted) return true;
    return false;
}

void class_prepare_supertypes(Class *class) {
    ARRAY(Class *) all = {0};
    Map seen = {0};
    size_t declared = class->interface_count;
    for (size_t i = 0; i < declared; i++) {
        ARRAY_PUSH(&all, class->interfaces[i]);
        class_is_first_seen(&seen, class->interfaces[i]);
    }
    for (size_t i = 0; i <= declared; i++) {
        const Class *parent = i < declared ? class->interfaces[i] : class->super;
        for (size_t k = 0; parent && k < parent->interface_count; k++)
            if (class_is_first_seen(&seen, parent->interfaces[k])) ARRAY_PUSH(&all, parent->interfaces[k]);
    }
    map_destroy(&seen);
    class->interfaces = pool_copy(&class->pool, all.items, all.count, sizeof(Class *));
    class->interface_count = (uint32_t)all.count;
    free(all.items);

    if (class->super) memcpy(class->display, class->super->display, sizeof class->display);
    unsigned depth = class->super ? class->super->display_index + 1U : 0;
    bool listed = depth < DISPLAY_SIZE && !class_is_interface(class) && !class_is_array(class);
    class->display_index = listed ? (uint8_t)depth : DISPLAY_SIZE;
    if (listed) class->display[depth] = class;
}

bool class_search_supertypes(Class *class, const Class *super) {
    bool found = false;
    if (class_is_array(super))
        found = class_is_array(class) && class_is_subtype(class->element, super->element);
    else if (class_is_interface(super))
        found = lists(class->interfaces, class->interface_count, super);
    else
        for (const Class *ancestor = class; ancestor && !found; ancestor = ancestor->super)
            found = ancestor == super;
    if (found) __atomic_store_n(&class->last_supertype, super, __ATOMIC_RELAXED);
    return found;
}

uint32_t class_keep(Thread *thread, Class *class, Object *object) {
    Handle kept = handle_new(thread, object);
    uint32_t place = __atomic_add_fetch(&class->constants_used, 1, __ATOMIC_RELAXED);
    Object *array = ref_load(class->mirror, offsets.Class_vmConstants), *larger = NULL;
    if (!array || place >= (uint32_t)array->length) larger = array_new(thread, known.objects, place * 2 + 2);
    object = handle_close(thread, kept);
    if (thread->exception) return 0;

    vm_lock();
    array = ref_load(class->mirror, offsets.Class_vmConstants);
    if (larger && (!array || array->length < larger->length)) {
        if (array)
            object_copy_range(larger, ARRAY_HEADER, array, ARRAY_HEADER, (size_t)array->length * sizeof(Ref));
        ref_store(class->mirror, offsets.Class_vmConstants, array = larger);
    }
    element_store(array, place, object);
    vm_unlock();
    return place;
}

Field *class_declared_field(const Class *class, Symbol name, Symbol descriptor) {
    const Member *member = classfile_field(&class->file, name, descriptor);
    return member ? &class->fields[member - class->file.fields] : NULL;
}

Method *class_declared_method(const Class *class, Symbol name, Symbol descriptor) {
    const Member *member = classfile_method(&class->file, name, descriptor);
    return member ? &class->methods[member - class->file.methods] : NULL;
}

// Depth first, with a class's interfaces before its superclass.
Field *class_find_field(const Class *class, Symbol name, Symbol descriptor) {
    ARRAY(const Class *) pending = {0};
    Map seen = {0};
    Field *field;
    while (!(field = class_declared_field(class, name, descriptor))) {
        if (class_is_first_seen(&seen, class)) {
            if (class->super) ARRAY_PUSH(&pending, class->super);
            for (uint32_t i = class->file.interface_count; i--;) ARRAY_PUSH(&pending, class->interfaces[i]);
        }
        if (!pending.count) break;
        class = pending.items[--pending.count];
    }
    free(pending.items);
    map_destroy(&seen);
    return field;
}

Field *class_library_field(const Class *class, const char *name) {
    for (const Class *owner = class; owner; owner = owner->super)
        for (uint32_t i = 0; i < owner->field_count; i++)
            if (strcmp(owner->fields[i].name, name) == 0) return &owner->fields[i];
    vm_fatal("this JDK is not supported: %s has no field %s", class_name(class).text, name);
}

unsigned class_modifiers(const Class *class) {
    if (class_is_array(class))
        return (class_modifiers(class_innermost(class)) & ACC_VISIBILITY) | ACC_ABSTRACT | ACC_FINAL;
    InnerClass row;
    return (classfile_own_inner_class(&class->file, &row) ? row.flags : class->flags) &
           ~(ACC_SUPER | ACC_MODULE);
}

bool class_same_package(const Class *a, const Class *b) {
    return a->loader == b->loader && a->package == b->package;
}

char *class_full_name(const Class *class) {
    char *name = memory_copy_text(class->name);
    for (char *at = name; (at = strchr(at, '/'));) *at = '.';
    if (class_innermost(class)->hidden) *strrchr(name, '+') = '/';
    return name;
}

Name class_name(const Class *class) {
    Name name = {""};
    char *whole = class_full_name(class);
    name_append(&name, "%s", whole);
    free(whole);
    return name;
}

Name method_name(const Method *method) {
    return name_of_method(method->owner->name, method->name, method->descriptor);
}

bool method_is_library(const Method *method, const char *class, const char *name) {
    return strcmp(method->name, name) == 0 && method->owner->trusted &&
           strcmp(method->owner->name, class) == 0;
}

bool method_has_annotation(const Method *method, const char *descriptor) {
    return method->owner->trusted &&
           classfile_annotation(&method->owner->file, method->member->attributes, descriptor).at;
}
