#include "analyzer/heap/collections.h"

#include "analyzer/heap/collection_views.h"

CollectionKind collection_kind(const Heap *heap, ClassIndex klass) {
    return roles_of(heap, klass)->kind;
}

CollectionShape collection_shape(const Heap *heap, ClassIndex klass) {
    const ClassRoles *roles = roles_of(heap, klass);
    return (CollectionShape){roles->kind, roles->size,      roles->start,     roles->key_array,
                             roles->fill, roles->has_pairs, roles->is_nested, roles->has_order};
}

static bool is_node(const Heap *heap, ObjectIndex object) {
    return collection_kind(heap, heap_class_index(heap, object)) == COLLECTION_NODE;
}

Role collection_role(const Heap *heap, ObjectIndex source, bool is_inside, Slot slot, ObjectIndex target) {
    if (heap_is_class(heap, source) || slot < SLOT_FIRST) return ROLE_PLAIN;
    if (heap_class(heap, source)->element_type)
        return is_inside && (is_node(heap, target) || is_node(heap, source)) ? ROLE_PART : ROLE_ELEMENT;
    Role role = role_of_slot(roles_of(heap, heap_class_index(heap, source)), slot);
    if (!role_leads_inside(role)) return role;
    // A wrapper may be around a collection that the table does not know.
    bool is_known =
        heap_class(heap, target)->element_type || collection_kind(heap, heap_class_index(heap, target));
    return is_known ? role : ROLE_PLAIN;
}

uint64_t collection_visit(Query *query, ObjectIndex collection, EntryVisitor *visit, void *context) {
    return collection_walk(query, collection,
                           (EntryRequest){.most = UINT64_MAX, .visit = visit, .context = context},
                           collection_view_walk);
}

Entries collection_entries(Query *query, ObjectIndex collection, uint64_t most) {
    return collection_gather(query, collection, (EntryRequest){.most = most}, collection_view_walk);
}

Entries collection_sample(Query *query, ObjectIndex collection, uint64_t most) {
    return collection_gather(query, collection, (EntryRequest){.most = most, .is_sample = true},
                             collection_view_walk);
}

ObjectIndex collection_wrapped(const Heap *heap, ObjectIndex collection) {
    ObjectIndex part = collection_first_part(heap, collection);
    return part != NO_OBJECT && is_collection(roles_of_object(heap, part)->kind) ? part : NO_OBJECT;
}

int64_t collection_size(Query *query, ObjectIndex collection) {
    return collection_measure(query, collection, NULL);
}

int64_t collection_size_in_passing(Query *query, ObjectIndex collection) {
    return collection_measure(query, collection, &query->passing_steps);
}
