#include "analyzer/heap/class_roles.h"

#include "base/text.h"

#include <string.h>

static bool names_class(const char *names, const char *name) {
    for (size_t length; *names; names += length + (names[length] == ' ')) {
        length = strcspn(names, " ");
        bool is_prefix = names[length - 1] == '*';
        if (strncmp(names, name, length - is_prefix) == 0 && (is_prefix || !name[length])) return true;
    }
    return false;
}

static const CollectionLayout *find_layout(const Class *klass) {
    for (size_t i = 0; !klass->element_type && i < COLLECTION_LAYOUT_COUNT; i++)
        if (COLLECTION_LAYOUTS[i].class_names[0] == klass->name[0] &&
            names_class(COLLECTION_LAYOUTS[i].class_names, klass->name))
            return &COLLECTION_LAYOUTS[i];
    return NULL;
}

static void assign_role(ClassRoles *roles, Fields fields, const char *names, Role role) {
    for (size_t length; names && *names; names += length + (names[length] == ' ')) {
        length = strcspn(names, " ");
        uint32_t place = roles->field_count;
        for (const Field *field = fields.items; field < fields.items + fields.count; field++) {
            if (field->type != HPROF_OBJECT) continue;
            if (strncmp(field->name, names, length) == 0 && !field->name[length]) {
                roles->roles[place] = (uint8_t)role;
                if ((role == ROLE_PART || role == ROLE_ELEMENT) && roles->in_order_count < MOST_PARTS)
                    roles->in_order[roles->in_order_count++] = SLOT_FIRST + place;
            }
            place++;
        }
    }
}

static const ClassRoles *gather_roles(Heap *heap, ClassIndex index) {
    const Class *classes = heap->classes.items;
    ClassRoles *roles = arena_new(&heap->arena, 1, sizeof *roles);
    roles->filler =
        text_starts_with(classes[index].name, "java.util.ImmutableCollections$")
            ? heap_reference(heap, classes_find(&heap->classes, "java.util.ImmutableCollections"), "EMPTY")
            : NO_OBJECT;
    size_t most_fields = 0;
    for (ClassIndex at = index; at != NO_CLASS; at = classes[at].super)
        most_fields += classes[at].fields.count;
    for (ClassIndex at = index; at != NO_CLASS; at = classes[at].super) {
        const CollectionLayout *layout = find_layout(&classes[at]);
        Fields fields = classes[at].fields;
        if (layout) {
            if (!roles->roles) roles->roles = arena_new(&heap->arena, most_fields, 1);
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
            assign_role(roles, fields, layout->elements, ROLE_ELEMENT);
            assign_role(roles, fields, layout->parts, ROLE_PART);
            assign_role(roles, fields, layout->back_parts, ROLE_BACK_PART);
            assign_role(roles, fields, layout->keys, ROLE_KEY);
            assign_role(roles, fields, layout->values, ROLE_VALUE);
        }
        for (uint32_t i = 0; i < fields.count; i++)
            roles->field_count += fields.items[i].type == HPROF_OBJECT;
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
        find_layout(klass) || (klass->super != NO_CLASS && roles_of(heap, klass->super) != &NONE);
    return heap->roles[index] = has_roles ? gather_roles(heap, index) : &NONE;
}
