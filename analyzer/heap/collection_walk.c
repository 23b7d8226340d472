#include "analyzer/heap/collection_walk.h"

#include "analyzer/heap/values.h"
#include "base/bits.h"
#include "base/pages.h"

// Where a part lies.
typedef struct {
    const ClassRoles *owner;  // of the nearest instance above it, or NULL
    const ClassRoles *marked; // of the nearest one that has markers, or NULL
    ObjectIndex owner_object;
    bool is_in_map;
} Place;

// Work that waits on the walk's stack: a part to enter, the rest of an array, or a finished entry.
typedef struct {
    ObjectIndex part;
    Place place;
    Edges rest;
    Entry entry;
} Task;

typedef struct {
    Query *query;
    EntryRequest request;
    ViewWalker *walk_view;
    bool is_map;
    uint64_t count;
    ARRAY(Task) stack;
    // The parts that were entered: in the map while they are few, and then a bit for each object.
    Map entered;
    uint64_t *entered_bits;
} Walk;

static bool enter_once(Walk *walk, ObjectIndex part) {
    enum { FEW_PARTS = 256, OBJECTS_PER_PART = 1024 };
    if (!walk->entered_bits) {
        if (walk->entered.count < FEW_PARTS + walk->query->heap->object_count / OBJECTS_PER_PART)
            return map_add(&walk->entered, part, 1) == 1;
        walk->entered_bits = pages_new(bits_words(walk->query->heap->object_count), sizeof(uint64_t));
        for (const MapEntry *entry = walk->entered.entries;
             entry < walk->entered.entries + walk->entered.capacity; entry++)
            if (entry->value_plus_one) bits_add(walk->entered_bits, entry->key);
    }
    bool is_new = !bits_has(walk->entered_bits, part);
    bits_add(walk->entered_bits, part);
    return is_new;
}

static ObjectIndex unmask(const Place *place, ObjectIndex object) {
    for (unsigned i = 0; place->marked && i < place->marked->marker_count; i++)
        if (object == place->marked->markers[i]) return NO_OBJECT;
    return object;
}

// A set that is built on a map has the keys as its elements.
static Entry as_seen(const Walk *walk, const Place *place, Entry entry) {
    entry.key = unmask(place, entry.key);
    entry.value = unmask(place, entry.value);
    bool has_keys = place->is_in_map || (entry.key != NO_OBJECT && place->owner->kind == COLLECTION_NODE);
    return has_keys && !walk->is_map ? (Entry){NO_OBJECT, entry.key, entry.node} : entry;
}

static bool is_empty(Entry entry) {
    return entry.key == NO_OBJECT && entry.value == NO_OBJECT;
}

static void push_entry(Walk *walk, const Place *place, Entry entry) {
    entry = as_seen(walk, place, entry);
    if (!is_empty(entry)) ARRAY_PUSH(&walk->stack, (Task){.part = NO_OBJECT, .entry = entry});
}

static void push_part(Walk *walk, const Place *place, ObjectIndex part) {
    ARRAY_PUSH(&walk->stack, (Task){.part = part, .place = *place});
}

static void hand_over(Walk *walk, Entry entry) {
    walk->count++;
    if (walk->request.visit) walk->request.visit(walk->request.context, entry);
}

// An array's edges are in the order of their slots.
static uint64_t first_edge_from(const Heap *heap, Edges edges, uint64_t slot) {
    while (edges.first < edges.end) {
        uint64_t middle = (edges.first + edges.end) / 2;
        if (heap_slot(heap, middle) < slot)
            edges.first = middle + 1;
        else
            edges.end = middle;
    }
    return edges.first;
}

// The object in that slot, or NO_OBJECT, which it also accepts.
static ObjectIndex collection_slot(const Heap *heap, ObjectIndex object, Slot slot) {
    if (object == NO_OBJECT) return NO_OBJECT;
    Edges edges = heap_edges(heap, object);
    if (heap_class(heap, object)->element_type) {
        edges.first = first_edge_from(heap, edges, slot);
        edges.end = MIN(edges.end, edges.first + 1);
    }
    for (uint64_t edge = edges.first; edge < edges.end; edge++)
        if (heap_slot(heap, edge) == slot) return heap_target(heap, edge);
    return NO_OBJECT;
}

// A ring buffer's elements before its start come last.
static void enter_array(Walk *walk, Task task) {
    const Heap *heap = walk->query->heap;
    Edges edges = collection_array_edges(heap, task.part);
    uint64_t split = edges.first;
    const ClassRoles *owner = task.place.owner;
    if (owner && owner->start && !owner->is_nested) {
        uint64_t start = (uint64_t)values_number(walk->query, task.place.owner_object, owner->start, 0);
        split = first_edge_from(heap, edges,
                                SLOT_FIRST + start % MAX(heap_get(heap, COLUMN_LENGTH, task.part), 1));
    }
    Edges halves[] = {{edges.first, split}, {split, edges.end}};
    for (size_t i = 0; i < COUNT_OF(halves); i++) {
        task.rest = halves[i];
        if (task.rest.first < task.rest.end) ARRAY_PUSH(&walk->stack, task);
    }
}

// A list's own array has elements only, even if those are another map's nodes.
static bool leads_on(const Heap *heap, const Task *task, ObjectIndex element) {
    const ClassRoles *owner = task->place.owner;
    if (!owner) return false;
    if (roles_of_object(heap, task->part)->kind == COLLECTION_NODE) return true;
    if (owner->is_nested && collection_is_level(heap, task->part, element)) return true;
    return (owner->kind == COLLECTION_NODE || !owner->has_order) &&
           roles_of_object(heap, element)->kind == COLLECTION_NODE;
}

// A hash table's nodes lie all over the heap, and each read of one needs the read before it. So the next
// buckets are loaded side by side, and wait for memory only once a step.
static void scout_buckets(const Walk *walk, Edges rest) {
    enum { BUCKETS = 64, LINKS = 3 };
    if (rest.first % BUCKETS != 0 || rest.end - rest.first < BUCKETS) return;
    const Heap *heap = walk->query->heap;
    const Column *columns = heap->columns;
    ObjectIndex nodes[BUCKETS];
    Edges edges[BUCKETS];
    for (size_t i = 0; i < BUCKETS; i++) nodes[i] = heap_target(heap, rest.first + i);
    for (size_t link = 0, count = BUCKETS; link < LINKS; link++) {
        for (size_t i = 0; i < count; i++) {
            column_prefetch(&columns[COLUMN_CLASS], nodes[i]);
            column_prefetch(&columns[COLUMN_FIRST_EDGE], nodes[i]);
            if (walk->entered_bits) __builtin_prefetch(&walk->entered_bits[nodes[i] / 64]);
        }
        for (size_t i = 0; i < count; i++) {
            edges[i] = heap_edges(heap, nodes[i]);
            if (edges[i].first >= MIN(edges[i].end, columns[COLUMN_SLOT].count)) continue;
            column_prefetch(&columns[COLUMN_TARGET], edges[i].first);
            column_prefetch(&columns[COLUMN_SLOT], edges[i].first);
        }
        size_t linked = 0;
        for (size_t i = 0; i < count; i++) {
            const ClassRoles *roles = roles_of_object(heap, nodes[i]);
            ObjectIndex next = NO_OBJECT;
            for (uint64_t edge = edges[i].first; edge < MIN(edges[i].end, edges[i].first + MOST_PARTS);
                 edge++) {
                column_prefetch(&columns[COLUMN_CLASS], heap_target(heap, edge));
                if (role_of_slot(roles, heap_slot(heap, edge)) == ROLE_PART) next = heap_target(heap, edge);
            }
            if (next != NO_OBJECT) nodes[linked++] = next;
        }
        count = linked;
    }
}

static void continue_array(Walk *walk, Task task) {
    const Heap *heap = walk->query->heap;
    const ClassRoles *owner = task.place.owner;
    uint64_t edge = task.rest.first, step = 1;
    Entry entry = {NO_OBJECT, heap_target(heap, edge), task.part};
    Slot slot = heap_slot(heap, edge);
    bool has_pairs = owner && owner->has_pairs, is_part = leads_on(heap, &task, entry.value);
    if (is_part && !walk->request.is_sample) scout_buckets(walk, task.rest);
    if (has_pairs && !is_part && (slot - SLOT_FIRST) % 2 == 0) {
        step += edge + 1 < task.rest.end && heap_slot(heap, edge + 1) == slot + 1;
        entry = (Entry){entry.value, step == 2 ? heap_target(heap, edge + 1) : NO_OBJECT, task.part};
    }
    if (owner && owner->key_array)
        entry.key =
            collection_slot(heap, heap_reference(heap, task.place.owner_object, owner->key_array), slot);
    if (walk->request.is_sample && !has_pairs)
        step = MAX((task.rest.end - edge) / (walk->request.most - walk->count), 1);
    task.rest.first += step;
    if (task.rest.first < task.rest.end) ARRAY_PUSH(&walk->stack, task);
    if (is_part)
        push_part(walk, &task.place, entry.value);
    else
        push_entry(walk, &task.place, entry);
}

// A cache may keep a key or a value in a node of its own, and that in a weak or soft reference.
static ObjectIndex unwrap(const Heap *heap, ObjectIndex object) {
    for (unsigned depth = 0; depth < MOST_LAYERS && heap_is(heap, object, CLASSES_CACHE_NODE); depth++)
        object = heap_reference(heap, object, FIELD_CACHE_NODE_VALUE);
    return object;
}

// A node that is itself a weak reference has its key there.
static Entry entry_of(const Heap *heap, ObjectIndex node, const ClassRoles *roles,
                      ObjectIndex value_reference) {
    Entry entry = {NO_OBJECT, heap_reference(heap, value_reference, FIELD_REFERENCED_VALUE), node};
    Edges edges = heap_edges(heap, node);
    for (uint64_t edge = edges.first; edge < edges.end; edge++) {
        Slot slot = heap_slot(heap, edge);
        if (slot_is_referent(slot) || role_of_slot(roles, slot) == ROLE_KEY)
            entry.key = unwrap(heap, heap_target(heap, edge));
        if (role_of_slot(roles, slot) == ROLE_VALUE) entry.value = unwrap(heap, heap_target(heap, edge));
    }
    if (roles->needs_key && entry.key == NO_OBJECT) entry.value = NO_OBJECT;
    return entry;
}

typedef struct {
    Walk *walk;
    Place place;
} Relay;

static void relay_entry(void *context, Entry entry) {
    Relay *relay = context;
    entry = as_seen(relay->walk, &relay->place, entry);
    if (!is_empty(entry)) hand_over(relay->walk, entry);
}

// A view's entries are next in the order, so they need not wait on the stack.
static void enter_view(Walk *walk, Task task) {
    Relay relay = {walk, task.place};
    relay.place.is_in_map &= task.place.owner->view != VIEW_ENTRIES;
    walk->walk_view(walk->query, task.part,
                    (EntryRequest){walk->request.most - walk->count, walk->request.is_sample,
                                   walk->request.depth + 1, relay_entry, &relay, NULL});
}

static void enter_instance(Walk *walk, Task task) {
    const Heap *heap = walk->query->heap;
    const ClassRoles *roles = roles_of_object(heap, task.part);
    Place *place = &task.place;
    *place = (Place){roles, roles->marker_count ? roles : place->marked, task.part,
                     place->is_in_map || roles->kind == COLLECTION_MAP};
    if (roles_are_a_view(roles)) {
        enter_view(walk, task);
        return;
    }
    ObjectIndex value_reference = heap_reference(heap, task.part, FIELD_VALUE_REFERENCE);
    // The stack gives these back in reverse. Elements are listed before parts.
    size_t first_part = SIZE_MAX;
    for (unsigned i = roles->in_order_count; i-- > 0;) {
        ObjectIndex target = collection_slot(heap, task.part, roles->in_order[i]);
        bool is_part = role_of_slot(roles, roles->in_order[i]) == ROLE_PART;
        bool is_there = target != NO_OBJECT && target != value_reference;
        if (is_part) first_part = is_there ? walk->stack.count : SIZE_MAX;
        if (is_there && is_part) push_part(walk, place, target);
        if (is_there && !is_part) push_entry(walk, place, (Entry){NO_OBJECT, target, task.part});
    }
    if (roles->key_count <= 1) push_entry(walk, place, entry_of(heap, task.part, roles, value_reference));
    for (unsigned i = roles->key_count > 1 ? MIN(roles->key_count, roles->value_count) : 0; i-- > 0;)
        push_entry(walk, place,
                   (Entry){collection_slot(heap, task.part, roles->keys[i]),
                           collection_slot(heap, task.part, roles->values[i]), task.part});
    if (roles->is_between && first_part != SIZE_MAX) {
        Task *top = &walk->stack.items[walk->stack.count - 1], earlier = walk->stack.items[first_part];
        walk->stack.items[first_part] = *top;
        *top = earlier;
    }
}

uint64_t collection_walk(Query *query, ObjectIndex collection, EntryRequest request, ViewWalker *walk_view) {
    const Heap *heap = query->heap;
    if (collection == NO_OBJECT || request.depth > MOST_LAYERS) return 0;
    CollectionKind kind = roles_of_object(heap, collection)->kind;
    Walk walk = {
        .query = query, .request = request, .walk_view = walk_view, .is_map = kind == COLLECTION_MAP};
    if (is_collection(kind) || heap_class(heap, collection)->element_type)
        push_part(&walk, &(Place){0}, collection);
    while (walk.stack.count > 0 && walk.count < request.most && !query_is_cancelled(query)) {
        Task task = walk.stack.items[--walk.stack.count];
        if (request.steps_left && (*request.steps_left == 0 || --*request.steps_left == 0)) break;
        if (task.part == NO_OBJECT)
            hand_over(&walk, task.entry);
        else if (task.rest.first < task.rest.end)
            continue_array(&walk, task);
        else if (enter_once(&walk, task.part))
            (heap_class(heap, task.part)->element_type ? enter_array : enter_instance)(&walk, task);
    }
    free(walk.stack.items);
    map_destroy(&walk.entered);
    pages_free(walk.entered_bits);
    return walk.count;
}

static void keep_entry(void *entries, Entry entry) {
    ARRAY_PUSH((Entries *)entries, entry);
}

Entries collection_gather(Query *query, ObjectIndex collection, EntryRequest request, ViewWalker *walk_view) {
    Entries entries = {0};
    request.visit = keep_entry;
    request.context = &entries;
    collection_walk(query, collection, request, walk_view);
    return entries;
}

ObjectIndex collection_first_part(const Heap *heap, ObjectIndex collection) {
    const ClassRoles *roles = roles_of_object(heap, collection);
    bool has_part = roles->in_order_count && role_of_slot(roles, roles->in_order[0]) == ROLE_PART;
    return has_part ? collection_slot(heap, collection, roles->in_order[0]) : NO_OBJECT;
}
