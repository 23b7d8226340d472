#include "analyzer/heap/class_roles.h"

// The last row that names the class itself.
static const CollectionLayout *find_layout(const Heap *heap, ClassIndex index) {
    const Traits *traits = heap->binding.of_class[index].traits;
    const Knowledge *knowledge = heap->knowledge;
    for (size_t i = traits && traits->klass == index ? knowledge->collections.count : 0; i-- > 0;)
        for (uint32_t k = 0; k < traits->set_count; k++)
            if (traits->sets[k] == knowledge->collections.items[i].classes)
                return &knowledge->collections.items[i];
    return NULL;
}

// For the fields of the set that `declarer` itself declares, as an instance of `klass` has them.
static void assign_role(const Heap *heap, ClassRoles *roles, ClassIndex klass, ClassIndex declarer,
                        FieldSet set, Role role) {
    const Traits *traits = heap->binding.of_class[declarer].traits;
    for (const BoundField *field = traits->fields; field < traits->fields + traits->field_count; field++) {
        if (field->set != set || field->handle.type != HPROF_OBJECT || field->handle.is_static) continue;
        Slot slot = binding_slot(&heap->binding, klass, &field->handle);
        roles->roles[slot - SLOT_FIRST] = (uint8_t)role;
        if ((role == ROLE_PART || role == ROLE_ELEMENT) && roles->in_order_count < MOST_PARTS)
            roles->in_order[roles->in_order_count++] = slot;
    }
}

static const ClassRoles *gather_roles(Heap *heap, ClassIndex index) {
    const Class *classes = heap->classes.items;
    ClassRoles *roles = arena_new(&heap->arena, 1, sizeof *roles);
    roles->filler = heap_static_reference(heap, FIELD_ABSENT_ELEMENT);
    roles->field_count = heap->binding.of_class[index].references;
    roles->roles = arena_new(&heap->arena, roles->field_count, 1);
    for (ClassIndex at = index; at != NO_CLASS; at = classes[at].super) {
        const CollectionLayout *layout = find_layout(heap, at);
        if (!layout) continue;
        if (!roles->kind) roles->kind = layout->kind;
        if (!roles->size) {
            roles->size = layout->size;
            roles->fill = layout->fill;
        }
        if (!roles->key_array) roles->key_array = layout->key_array;
        if (!roles->start) roles->start = layout->start;
        roles->has_pairs |= layout->has_pairs;
        roles->is_between |= layout->is_between;
        roles->needs_key |= layout->needs_key;
        assign_role(heap, roles, index, at, layout->elements, ROLE_ELEMENT);
        assign_role(heap, roles, index, at, layout->parts, ROLE_PART);
        assign_role(heap, roles, index, at, layout->back_parts, ROLE_BACK_PART);
        assign_role(heap, roles, index, at, layout->keys, ROLE_KEY);
        assign_role(heap, roles, index, at, layout->values, ROLE_VALUE);
    }
    return roles;
}

// It recurses as deep as the superclasses go, which is limited.
const ClassRoles *roles_of(Heap *heap, ClassIndex index) {
    static const ClassRoles NONE = {.filler = NO_OBJECT};
    if (!heap->roles) heap->roles = arena_new(&heap->arena, heap->classes.count, sizeof *heap->roles);
    if (heap->roles[index]) return heap->roles[index];
    const Class *klass = &heap->classes.items[index];
    bool has_roles =
        find_layout(heap, index) || (klass->super != NO_CLASS && roles_of(heap, klass->super) != &NONE);
    return heap->roles[index] = has_roles ? gather_roles(heap, index) : &NONE;
}
