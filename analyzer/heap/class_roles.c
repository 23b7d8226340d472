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

static void assign_slot(ClassRoles *roles, Slot slot, Role role) {
    if (role_of_slot(roles, slot) != ROLE_PLAIN) return;
    roles->roles[slot - SLOT_FIRST] = (uint8_t)role;
    if ((role == ROLE_PART || role == ROLE_ELEMENT) && roles->in_order_count < MOST_PARTS)
        roles->in_order[roles->in_order_count++] = slot;
    if (role == ROLE_KEY && roles->key_count < MOST_PAIRS) roles->keys[roles->key_count++] = slot;
    if (role == ROLE_VALUE && roles->value_count < MOST_PAIRS) roles->values[roles->value_count++] = slot;
}

// For the fields of the set that the traits' class has, the inherited ones first, as an instance of `klass`
// has them. It recurses as deep as the superclasses go, which is limited.
static void assign_role(const Heap *heap, ClassRoles *roles, ClassIndex klass, const Traits *traits,
                        FieldSet set, Role role) {
    if (!traits || set == NO_FIELDS) return;
    assign_role(heap, roles, klass, traits->inherited, set, role);
    for (const BoundField *field = traits->fields; field < traits->fields + traits->field_count; field++)
        if (field->set == set && field->handle.type == HPROF_OBJECT && !field->handle.is_static)
            assign_slot(roles, binding_slot(&heap->binding, klass, &field->handle), role);
}

static void add_markers(const Heap *heap, ClassRoles *roles, FieldSet set) {
    ClassIndex declarer = binding_declarer(&heap->binding, set);
    if (declarer == NO_CLASS) return;
    const Traits *traits = heap->binding.of_class[declarer].traits;
    for (const BoundField *field = traits->fields; field < traits->fields + traits->field_count; field++) {
        ObjectIndex marker = field->set == set && field->handle.is_static
                                 ? heap_follow(heap, declarer, &field->handle)
                                 : NO_OBJECT;
        if (marker != NO_OBJECT && roles->marker_count < MOST_MARKERS)
            roles->markers[roles->marker_count++] = marker;
    }
}

// What a subclass's row has said already stands.
static void inherit(ClassRoles *roles, const CollectionLayout *layout) {
    if (!roles->kind) roles->kind = layout->kind;
    if (!roles->size) {
        roles->size = layout->size;
        roles->fill = layout->fill;
    }
    if (!roles->backing) {
        roles->backing = layout->backing;
        roles->view = layout->view;
    }
    if (!roles->key_array) roles->key_array = layout->key_array;
    if (!roles->start) roles->start = layout->start;
    if (!roles->end) roles->end = layout->end;
    if (!roles->bits) roles->bits = layout->bits;
    roles->has_pairs |= layout->has_pairs;
    roles->is_nested |= layout->is_nested;
    roles->is_reversed |= layout->is_reversed;
    roles->is_between |= layout->is_between;
    roles->needs_key |= layout->needs_key;
}

static const ClassRoles *gather_roles(const Heap *heap, ClassIndex index) {
    const Class *classes = heap->classes.items;
    ClassRoles *roles = arena_new(&heap->cache->arena, 1, sizeof *roles);
    roles->field_count = heap->binding.of_class[index].references;
    roles->roles = arena_new(&heap->cache->arena, roles->field_count, 1);
    SlotOrder slots = SLOTS_DEFAULT;
    for (ClassIndex at = index; at != NO_CLASS; at = classes[at].super) {
        const CollectionLayout *layout = find_layout(heap, at);
        if (!layout) continue;
        inherit(roles, layout);
        roles->is_unreadable |= layout->parts || layout->elements || layout->keys;
        if (slots == SLOTS_DEFAULT) slots = layout->slots;
        add_markers(heap, roles, layout->absent);
        const Traits *traits = heap->binding.of_class[at].traits;
        assign_role(heap, roles, index, traits, layout->elements, ROLE_ELEMENT);
        assign_role(heap, roles, index, traits, layout->parts, ROLE_PART);
        assign_role(heap, roles, index, traits, layout->back_parts, ROLE_BACK_PART);
        assign_role(heap, roles, index, traits, layout->keys, ROLE_KEY);
        assign_role(heap, roles, index, traits, layout->values, ROLE_VALUE);
    }
    roles->is_unreadable &= roles->in_order_count + roles->key_count == 0 && !roles->backing;
    roles->has_order =
        slots == SLOTS_DEFAULT ? roles->kind == COLLECTION_LIST || roles->start : slots == SLOTS_ORDERED;
    return roles;
}

// It recurses as deep as the superclasses go, which is limited.
static const ClassRoles *make_roles(const Heap *heap, ClassIndex index) {
    static const ClassRoles NONE = {0};
    const ClassRoles *roles = atomic_load(&heap->cache->roles[index]);
    if (roles) return roles;
    const Class *klass = &heap->classes.items[index];
    bool has_roles =
        find_layout(heap, index) || (klass->super != NO_CLASS && make_roles(heap, klass->super) != &NONE);
    roles = has_roles ? gather_roles(heap, index) : &NONE;
    atomic_store_explicit(&heap->cache->roles[index], roles, memory_order_release);
    return roles;
}

const ClassRoles *roles_of(const Heap *heap, ClassIndex index) {
    const ClassRoles *roles = atomic_load_explicit(&heap->cache->roles[index], memory_order_acquire);
    if (roles) return roles;
    store_lock(heap->store);
    roles = make_roles(heap, index);
    store_unlock(heap->store);
    return roles;
}
