#include "analyzer/heap/collections.h"

#include "analyzer/heap/collection_views.h"
#include "base/text.h"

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

Edges collection_array_edges(const Heap *heap, ObjectIndex array) {
    Edges edges = heap_edges(heap, array);
    while (edges.first < edges.end && heap_slot(heap, edges.first) < SLOT_FIRST) edges.first++;
    return edges;
}

bool collection_is_level(const Heap *heap, ObjectIndex array, ObjectIndex element) {
    const Class *klass = heap_class(heap, array);
    return heap_class(heap, element) == klass || text_ends_with(klass->name, "[][]");
}

uint64_t collection_visit(Query *query, ObjectIndex collection, EntryVisitor *visit, void *context) {
    return collection_walk(query, collection,
                           (EntryRequest){.most = UINT64_MAX, .visit = visit, .context = context});
}

Entries collection_entries(Query *query, ObjectIndex collection, uint64_t most) {
    return collection_gather(query, collection, (EntryRequest){.most = most});
}

Entries collection_sample(Query *query, ObjectIndex collection, uint64_t most) {
    return collection_gather(query, collection, (EntryRequest){.most = most, .is_sample = true});
}

// The part that has all of the collection's entries, if its row begins with one.
static ObjectIndex first_part(const Heap *heap, ObjectIndex collection) {
    const ClassRoles *roles = roles_of_object(heap, collection);
    bool has_part = roles->in_order_count && role_of_slot(roles, roles->in_order[0]) == ROLE_PART;
    return has_part ? collection_slot(heap, collection, roles->in_order[0]) : NO_OBJECT;
}

ObjectIndex collection_wrapped(const Heap *heap, ObjectIndex collection) {
    ObjectIndex part = first_part(heap, collection);
    return part != NO_OBJECT && is_collection(roles_of_object(heap, part)->kind) ? part : NO_OBJECT;
}

int64_t collection_size(Query *query, ObjectIndex collection) {
    const Heap *heap = query->heap;
    if (heap_class(heap, collection)->element_type) return (int64_t)heap_get(heap, COLUMN_LENGTH, collection);
    if (!is_collection(roles_of_object(heap, collection)->kind)) return -1;
    ObjectIndex inner = collection;
    for (unsigned depth = 0; depth < MOST_LAYERS && inner != NO_OBJECT; depth++) {
        const ClassRoles *roles = roles_of_object(heap, inner);
        if (roles->kind == COLLECTION_NONE) return -1;
        if (roles->kind == COLLECTION_NODE) break;
        int64_t size = collection_counter(query, inner);
        if (size >= 0 || roles->is_unreadable) return size;
        ObjectIndex next =
            roles_are_a_view(roles) ? collection_view_same_size(query, inner) : first_part(heap, inner);
        if (roles_are_a_view(roles) && next == NO_OBJECT) return collection_view_count(query, inner);
        inner = next;
        if (inner == NO_OBJECT || !heap_class(heap, inner)->element_type) continue;
        // A list that keeps no count fills its array, perhaps with nulls.
        if (roles->kind == COLLECTION_LIST && !roles->is_nested && !roles->size)
            return (int64_t)heap_get(heap, COLUMN_LENGTH, inner);
        break;
    }
    return (int64_t)collection_visit(query, collection, NULL, NULL);
}
