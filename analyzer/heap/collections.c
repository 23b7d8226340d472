#include "analyzer/heap/collections.h"

#include "analyzer/heap/class_roles.h"
#include "analyzer/heap/values.h"
#include "base/bits.h"
#include "base/pages.h"

CollectionKind collection_kind(Heap *heap, ClassIndex klass) {
    return roles_of(heap, klass)->kind;
}

CollectionShape collection_shape(Heap *heap, ClassIndex klass) {
    const ClassRoles *roles = roles_of(heap, klass);
    return (CollectionShape){roles->kind, roles->size, roles->start, roles->fill};
}

static bool is_node(Heap *heap, ObjectIndex object) {
    return collection_kind(heap, heap_class_index(heap, object)) == COLLECTION_NODE;
}

Role collection_role(Heap *heap, ObjectIndex source, bool is_inside, Slot slot, ObjectIndex target) {
    if (heap_is_class(heap, source) || slot < SLOT_FIRST) return ROLE_PLAIN;
    if (heap_class(heap, source)->element_type)
        return is_inside && is_node(heap, target) ? ROLE_PART : ROLE_ELEMENT;
    Role role = role_of_slot(roles_of(heap, heap_class_index(heap, source)), slot);
    if (!role_leads_inside(role)) return role;
    // A wrapper may be around a collection that the table does not know.
    bool is_known =
        heap_class(heap, target)->element_type || collection_kind(heap, heap_class_index(heap, target));
    return is_known ? role : ROLE_PLAIN;
}

// Work that waits on the walk's stack: a part to enter, the rest of an array, or a finished entry.
typedef struct {
    ObjectIndex part;
    const ClassRoles *container; // the nearest collection above it
    ObjectIndex container_object;
    Edges rest;
    Entry entry;
} Task;

typedef struct {
    Heap *heap;
    bool is_map, is_sample;
    uint64_t most, count;
    ARRAY(Task) stack;
    // The parts that were entered: in the map while they are few, and then a bit for each object.
    Map entered;
    uint64_t *entered_bits;
} Walk;

static bool enter_once(Walk *walk, ObjectIndex part) {
    enum { FEW_PARTS = 256, OBJECTS_PER_PART = 1024 };
    if (!walk->entered_bits) {
        if (walk->entered.count < FEW_PARTS + walk->heap->object_count / OBJECTS_PER_PART)
            return map_add(&walk->entered, part, 1) == 1;
        walk->entered_bits = pages_new(bits_words(walk->heap->object_count), sizeof(uint64_t));
        for (const MapEntry *entry = walk->entered.entries;
             entry < walk->entered.entries + walk->entered.capacity; entry++)
            if (entry->value_plus_one) bits_add(walk->entered_bits, entry->key);
    }
    bool is_new = !bits_has(walk->entered_bits, part);
    bits_add(walk->entered_bits, part);
    return is_new;
}

// A set that is built on a map has the keys as its elements.
static void push_entry(Walk *walk, Task from, Entry entry) {
    if (!walk->is_map && from.container && from.container->kind == COLLECTION_MAP)
        entry = (Entry){NO_OBJECT, entry.key, entry.node};
    if (entry.key != NO_OBJECT || entry.value != NO_OBJECT)
        ARRAY_PUSH(&walk->stack, (Task){.part = NO_OBJECT, .entry = entry});
}

static void push_part(Walk *walk, Task from, ObjectIndex part) {
    ARRAY_PUSH(&walk->stack,
               (Task){.part = part, .container = from.container, .container_object = from.container_object});
}

Edges collection_array_edges(Heap *heap, ObjectIndex array) {
    Edges edges = heap_edges(heap, array);
    while (edges.first < edges.end && heap_slot(heap, edges.first) < SLOT_FIRST) edges.first++;
    return edges;
}

// A ring buffer's elements before its start come last.
static void enter_array(Walk *walk, Task task) {
    Edges edges = collection_array_edges(walk->heap, task.part);
    uint64_t split = edges.first;
    if (task.container && task.container->start) {
        int64_t start = values_number(walk->heap, task.container_object, task.container->start, 0);
        while (split < edges.end && heap_slot(walk->heap, split) < SLOT_FIRST + start) split++;
    }
    Edges halves[] = {{edges.first, split}, {split, edges.end}};
    for (size_t i = 0; i < COUNT_OF(halves); i++) {
        task.rest = halves[i];
        if (task.rest.first < task.rest.end) ARRAY_PUSH(&walk->stack, task);
    }
}

static ObjectIndex target_of_slot(Heap *heap, ObjectIndex object, Slot slot) {
    Edges edges = object == NO_OBJECT ? (Edges){0} : heap_edges(heap, object);
    for (uint64_t edge = edges.first; edge < edges.end; edge++)
        if (heap_slot(heap, edge) == slot) return heap_target(heap, edge);
    return NO_OBJECT;
}

static void continue_array(Walk *walk, Task task) {
    Heap *heap = walk->heap;
    uint64_t edge = task.rest.first, step = 1;
    Entry entry = {NO_OBJECT, heap_target(heap, edge), task.part};
    Slot slot = heap_slot(heap, edge);
    bool has_pairs = task.container && task.container->has_pairs;
    if (has_pairs && (slot - SLOT_FIRST) % 2 == 0) {
        step += edge + 1 < task.rest.end && heap_slot(heap, edge + 1) == slot + 1;
        entry = (Entry){entry.value, step == 2 ? heap_target(heap, edge + 1) : NO_OBJECT, task.part};
    }
    if (task.container && task.container->key_array)
        entry.key = target_of_slot(
            heap, heap_reference(heap, task.container_object, task.container->key_array), slot);
    if (walk->is_sample && !has_pairs) step = MAX((task.rest.end - edge) / (walk->most - walk->count), 1);
    task.rest.first += step;
    if (task.rest.first < task.rest.end) ARRAY_PUSH(&walk->stack, task);
    if (task.container && !has_pairs && is_node(heap, entry.value))
        push_part(walk, task, entry.value);
    else
        push_entry(walk, task, entry);
}

// A node's key and value, which may lie in a weak reference or in a node of their own.
static Entry entry_of(Heap *heap, ObjectIndex node, const ClassRoles *roles) {
    Entry entry = {NO_OBJECT, NO_OBJECT, node};
    Edges edges = heap_edges(heap, node);
    for (uint64_t edge = edges.first; edge < edges.end; edge++) {
        Slot slot = heap_slot(heap, edge);
        if (slot_is_referent(slot) || role_of_slot(roles, slot) == ROLE_KEY)
            entry.key = heap_target(heap, edge);
        if (role_of_slot(roles, slot) == ROLE_VALUE) entry.value = heap_target(heap, edge);
    }
    return entry;
}

static void enter_instance(Walk *walk, Task task) {
    Heap *heap = walk->heap;
    const ClassRoles *roles = roles_of(heap, heap_class_index(heap, task.part));
    if (is_collection(roles->kind)) {
        task.container = roles;
        task.container_object = task.part;
    }
    Entry entry = entry_of(heap, task.part, roles);
    // Guava keeps a cache's value one step further on.
    ObjectIndex value_part = entry.value == NO_OBJECT && entry.key != NO_OBJECT
                                 ? heap_reference(heap, task.part, FIELD_VALUE_REFERENCE)
                                 : NO_OBJECT;
    entry.value =
        value_part == NO_OBJECT ? entry.value : heap_reference(heap, value_part, FIELD_REFERENCED_VALUE);
    // Caffeine's map leads to nodes of its own.
    if (heap_is(heap, entry.value, CLASSES_CACHE_NODE))
        entry.value = heap_reference(heap, entry.value, FIELD_CACHE_NODE_VALUE);
    if (roles->needs_key && entry.key == NO_OBJECT) entry.value = NO_OBJECT;
    // The stack gives these back in reverse. Elements are listed before parts.
    size_t first_part = SIZE_MAX;
    for (unsigned i = roles->in_order_count; i-- > 0;) {
        ObjectIndex target = target_of_slot(heap, task.part, roles->in_order[i]);
        bool is_part = role_of_slot(roles, roles->in_order[i]) == ROLE_PART;
        bool is_there = target != NO_OBJECT && target != value_part && target != roles->filler;
        if (is_part) first_part = is_there ? walk->stack.count : SIZE_MAX;
        if (is_there && is_part) push_part(walk, task, target);
        if (is_there && !is_part) push_entry(walk, task, (Entry){NO_OBJECT, target, task.part});
    }
    push_entry(walk, task, entry);
    if (roles->is_between && first_part != SIZE_MAX) {
        Task *top = &walk->stack.items[walk->stack.count - 1], earlier = walk->stack.items[first_part];
        walk->stack.items[first_part] = *top;
        *top = earlier;
    }
}

static uint64_t walk_entries(Heap *heap, ObjectIndex collection, uint64_t most, bool is_sample,
                             EntryVisitor *visit, void *context) {
    CollectionKind kind = collection_kind(heap, heap_class_index(heap, collection));
    Walk walk = {.heap = heap, .is_map = kind == COLLECTION_MAP, .is_sample = is_sample, .most = most};
    if (is_collection(kind) || heap_class(heap, collection)->element_type)
        push_part(&walk, (Task){0}, collection);
    while (walk.stack.count > 0 && walk.count < most) {
        Task task = walk.stack.items[--walk.stack.count];
        if (task.part == NO_OBJECT) {
            walk.count++;
            if (visit) visit(context, task.entry);
        } else if (task.rest.first < task.rest.end) {
            continue_array(&walk, task);
        } else if (enter_once(&walk, task.part)) {
            (heap_class(heap, task.part)->element_type ? enter_array : enter_instance)(&walk, task);
        }
    }
    free(walk.stack.items);
    map_destroy(&walk.entered);
    pages_free(walk.entered_bits);
    return walk.count;
}

uint64_t collection_visit(Heap *heap, ObjectIndex collection, EntryVisitor *visit, void *context) {
    return walk_entries(heap, collection, UINT64_MAX, false, visit, context);
}

static void keep_entry(void *entries, Entry entry) {
    ARRAY_PUSH((Entries *)entries, entry);
}

Entries collection_entries(Heap *heap, ObjectIndex collection, uint64_t most) {
    Entries entries = {0};
    walk_entries(heap, collection, most, false, keep_entry, &entries);
    return entries;
}

Entries collection_sample(Heap *heap, ObjectIndex collection, uint64_t most) {
    Entries entries = {0};
    walk_entries(heap, collection, most, true, keep_entry, &entries);
    return entries;
}

// Negative if it has not counted. A concurrent map has a base, and a cell for each thread that collided on
// it.
static int64_t counted_size(Heap *heap, ObjectIndex collection, const ClassRoles *roles) {
    int64_t size = roles->size ? values_number(heap, collection, roles->size, INT64_MIN) : INT64_MIN;
    ObjectIndex cells = size == INT64_MIN ? NO_OBJECT : heap_reference(heap, collection, FIELD_SIZE_CELLS);
    Edges edges = cells == NO_OBJECT ? (Edges){0} : heap_edges(heap, cells);
    for (uint64_t edge = edges.first; edge < edges.end; edge++)
        size = (int64_t)((uint64_t)size +
                         (uint64_t)values_number(heap, heap_target(heap, edge), FIELD_SIZE_CELL_VALUE, 0));
    return size;
}

ObjectIndex collection_wrapped(Heap *heap, ObjectIndex collection) {
    const ClassRoles *roles = roles_of(heap, heap_class_index(heap, collection));
    bool has_part = roles->in_order_count && role_of_slot(roles, roles->in_order[0]) == ROLE_PART;
    ObjectIndex part = has_part ? target_of_slot(heap, collection, roles->in_order[0]) : NO_OBJECT;
    return part != NO_OBJECT && is_collection(collection_kind(heap, heap_class_index(heap, part)))
               ? part
               : NO_OBJECT;
}

int64_t collection_size(Heap *heap, ObjectIndex collection) {
    enum { MOST_WRAPPERS = 8 };
    if (heap_class(heap, collection)->element_type) return (int64_t)heap_get(heap, COLUMN_LENGTH, collection);
    if (!is_collection(collection_kind(heap, heap_class_index(heap, collection)))) return -1;
    ObjectIndex inner = collection;
    for (unsigned depth = 0; depth < MOST_WRAPPERS && inner != NO_OBJECT; depth++) {
        const ClassRoles *roles = roles_of(heap, heap_class_index(heap, inner));
        if (roles->kind == COLLECTION_NONE) return -1;
        if (roles->kind == COLLECTION_NODE) break;
        int64_t size = counted_size(heap, inner, roles);
        if (size >= 0) return size;
        inner = roles->in_order_count && role_of_slot(roles, roles->in_order[0]) == ROLE_PART
                    ? target_of_slot(heap, inner, roles->in_order[0])
                    : NO_OBJECT;
        if (inner == NO_OBJECT || !heap_class(heap, inner)->element_type) continue;
        // A list that keeps no count fills its array, perhaps with nulls.
        if (roles->kind == COLLECTION_LIST && !roles->size)
            return (int64_t)heap_get(heap, COLUMN_LENGTH, inner);
        break;
    }
    return (int64_t)collection_visit(heap, collection, NULL, NULL);
}
