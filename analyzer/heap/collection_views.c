#include "analyzer/heap/collection_views.h"

#include "analyzer/heap/values.h"
#include "hprof/redacted.h"

#include <string.h>

typedef struct {
    Query *query;
    ObjectIndex object, backing;
    const ClassRoles *roles;
    EntryRequest request; // its `most` counts down
    ObjectIndex group_key;
} View;

// The number that the collection keeps of its size, or -1.
// A concurrent map has a base count, and a cell for each thread that collided on it.
static int64_t collection_counter(Query *query, ObjectIndex collection) {
    const Heap *heap = query->heap;
    const ClassRoles *roles = roles_of_object(heap, collection);
    if (roles->end) {
        int64_t start = values_number(query, collection, roles->start, -1),
                end = values_number(query, collection, roles->end, -1);
        if (start >= 0 && end >= start) return end - start;
    }
    int64_t size = roles->size ? values_number(query, collection, roles->size, INT64_MIN) : INT64_MIN;
    ObjectIndex cells = size == INT64_MIN ? NO_OBJECT : heap_reference(heap, collection, FIELD_SIZE_CELLS);
    Edges edges = cells == NO_OBJECT ? (Edges){0} : heap_edges(heap, cells);
    for (uint64_t edge = edges.first; edge < edges.end; edge++)
        size = (int64_t)((uint64_t)size +
                         (uint64_t)values_number(query, heap_target(heap, edge), FIELD_SIZE_CELL_VALUE, 0));
    return MAX(size, -1);
}

static View view_of(Query *query, ObjectIndex object, EntryRequest request) {
    const ClassRoles *roles = roles_of_object(query->heap, object);
    return (View){query, object,  heap_reference(query->heap, object, roles->backing),
                  roles, request, NO_OBJECT};
}

static void show(void *context, Entry entry) {
    View *view = context;
    if (view->roles->view == VIEW_KEYS) entry.value = entry.key;
    if (view->roles->view == VIEW_KEYS || view->roles->view == VIEW_VALUES) entry.key = NO_OBJECT;
    if (view->roles->view == VIEW_GROUPS) entry.key = view->group_key;
    if (view->request.most == 0 || (entry.key == NO_OBJECT && entry.value == NO_OBJECT)) return;
    view->request.most--;
    view->request.visit(view->request.context, entry);
}

static void show_all_of(View *view, ObjectIndex collection) {
    EntryRequest request = view->request;
    request.visit = show;
    request.context = view;
    collection_walk(view->query, collection, request, collection_view_walk);
}

static Entries all_entries(const View *view, ObjectIndex collection) {
    return collection_gather(view->query, collection,
                             (EntryRequest){.most = UINT64_MAX, .depth = view->request.depth},
                             collection_view_walk);
}

static bool is_reversed(const View *view) {
    return view->roles->is_reversed || values_number(view->query, view->object, FIELD_DESCENDING, 0);
}

// Releases the entries.
static void show_entries(View *view, Entries entries) {
    bool goes_back = is_reversed(view);
    for (size_t i = 0; i < entries.count; i++)
        show(view, entries.items[goes_back ? entries.count - 1 - i : i]);
    free(entries.items);
}

static void show_group(void *context, Entry entry) {
    View *view = context;
    view->group_key = entry.key;
    show_all_of(view, entry.value);
}

// Nulls are no entries, so where a list has some, only its array tells the positions of the others.
static Entries slice(const View *view) {
    Query *query = view->query;
    const Heap *heap = query->heap;
    int64_t start = values_number(query, view->object, view->roles->start, -1),
            size = collection_counter(query, view->object);
    if (start < 0 || size <= 0 || view->backing == NO_OBJECT) return (Entries){0};
    Entries entries = all_entries(view, view->backing);
    bool has_nulls = (int64_t)entries.count != collection_measure(query, view->backing, NULL);
    ObjectIndex array = entries.count > 0 ? entries.items[0].node : NO_OBJECT;
    Edges slots = has_nulls && array != NO_OBJECT && heap_class(heap, array)->element_type
                      ? collection_array_edges(heap, array)
                      : (Edges){0};
    size_t known = has_nulls && slots.end - slots.first != entries.count ? 0 : entries.count;
    entries.count = 0;
    for (size_t i = 0; i < known; i++) {
        int64_t position = has_nulls ? heap_slot(heap, slots.first + i) - SLOT_FIRST : (int64_t)i;
        if (position >= start && position - start < size) entries.items[entries.count++] = entries.items[i];
    }
    return entries;
}

// The natural order of strings and of whole numbers. Returns false for other keys.
static bool compare_keys(Query *query, ObjectIndex left, ObjectIndex right, int *order) {
    if (heap_is(query->heap, left, CLASSES_BOXED_NUMBER)) {
        int64_t first = values_number(query, left, FIELD_BOX_VALUE, INT64_MIN),
                second = values_number(query, right, FIELD_BOX_VALUE, INT64_MIN);
        *order = COMPARE(first, second);
        return first != INT64_MIN && second != INT64_MIN;
    }
    Arena arena = {0};
    const char *first = heap_is(query->heap, left, CLASSES_STRING)
                            ? values_string(query, left, SIZE_MAX, &arena)
                            : NULL,
               *second = first ? values_string(query, right, SIZE_MAX, &arena) : NULL;
    if (second) *order = strcmp(first, second);
    arena_destroy(&arena);
    return second;
}

// How many of the entries come before the bound, or SIZE_MAX if that cannot be told. The bound is often one
// of the map's own keys, which settles it under any comparator.
static size_t place_of_bound(const View *view, Entries entries, ObjectIndex bound, bool counts_equal) {
    for (size_t i = 0; i < entries.count; i++)
        if (entries.items[i].key == bound) return i + counts_equal;
    if (heap_reference(view->query->heap, view->backing, FIELD_COMPARATOR) != NO_OBJECT) return SIZE_MAX;
    size_t low = 0, high = entries.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        int order = 0;
        if (!compare_keys(view->query, entries.items[middle].key, bound, &order)) return SIZE_MAX;
        if (order < 0 || (order == 0 && counts_equal))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// Returns false, and no entries, if a bound cannot be placed. A redacted copy has lost the order of the keys.
static bool find_range(const View *view, Entries *entries) {
    Query *query = view->query;
    const Heap *heap = query->heap;
    *entries = all_entries(view, view->backing);
    ObjectIndex low = heap_reference(heap, view->object, FIELD_RANGE_LOW),
                high = heap_reference(heap, view->object, FIELD_RANGE_HIGH);
    if (low == NO_OBJECT && high == NO_OBJECT) return view->backing != NO_OBJECT;
    bool has_low = values_number(query, view->object, FIELD_RANGE_HAS_LOW, 0),
         has_high = values_number(query, view->object, FIELD_RANGE_HAS_HIGH, 0);
    size_t first = low == NO_OBJECT ? 0 : place_of_bound(view, *entries, low, !has_low),
           end = high == NO_OBJECT ? entries->count : place_of_bound(view, *entries, high, has_high);
    bool is_known = first != SIZE_MAX && end != SIZE_MAX && values_available(query) &&
                    !hprof_has_redacted_mark(&query->window);
    entries->count = is_known && end > first ? end - first : 0;
    if (entries->count > 0) memmove(entries->items, entries->items + first, entries->count * sizeof(Entry));
    return is_known;
}

static Entries zip(const View *view) {
    Entries entries = all_entries(view, view->backing),
            keys = all_entries(view, heap_reference(view->query->heap, view->object, view->roles->key_array));
    if (keys.count != entries.count) entries.count = 0;
    for (size_t i = 0; i < entries.count; i++) entries.items[i].key = keys.items[i].value;
    free(keys.items);
    return entries;
}

// Returns false if the bits cannot be read.
static bool find_members(const View *view, Entries *members) {
    enum { WORD_BITS = 64 };
    Query *query = view->query;
    const Heap *heap = query->heap;
    const FieldHandle *field = heap_field(heap, view->object, view->roles->bits);
    ObjectIndex words = heap_follow(heap, view->object, field),
                universe = heap_reference(heap, view->object, view->roles->key_array);
    uint64_t word;
    if (universe == NO_OBJECT || !values_read(query, view->object, field, &word)) return false;
    if (words != NO_OBJECT && heap_class(heap, words)->element_type != HPROF_LONG) return false;
    Edges edges = collection_array_edges(heap, universe);
    for (uint64_t edge = edges.first; edge < edges.end; edge++) {
        uint64_t place = heap_slot(heap, edge) - SLOT_FIRST;
        const uint8_t *bytes =
            words == NO_OBJECT ? NULL : values_elements(query, words, place / WORD_BITS, 1);
        if (words != NO_OBJECT || place >= WORD_BITS) word = bytes ? hprof_value(bytes, sizeof word) : 0;
        if (word >> place % WORD_BITS & 1)
            ARRAY_PUSH(members, (Entry){NO_OBJECT, heap_target(heap, edge), universe});
    }
    return true;
}

static bool find_entries(const View *view, Entries *entries) {
    return view->roles->bits ? find_members(view, entries) : find_range(view, entries);
}

void collection_view_walk(Query *query, ObjectIndex object, EntryRequest request) {
    View view = view_of(query, object, request);
    Entries entries = {0};
    switch (view.roles->bits ? VIEW_RANGE : view.roles->view) {
    case VIEW_RANGE: find_entries(&view, &entries); break;
    case VIEW_SLICE: entries = slice(&view); break;
    case VIEW_ZIPPED: entries = zip(&view); break;
    case VIEW_GROUPS:
        collection_walk(
            query, view.backing,
            (EntryRequest){request.most, request.is_sample, request.depth, show_group, &view, NULL},
            collection_view_walk);
        break;
    case VIEW_COPIES:
        for (int64_t left = collection_counter(query, object);
             left > 0 && view.request.most > 0 && view.backing != NO_OBJECT; left--)
            show(&view, (Entry){NO_OBJECT, view.backing, object});
        break;
    default:
        if (is_reversed(&view))
            entries = all_entries(&view, view.backing);
        else
            show_all_of(&view, view.backing);
    }
    show_entries(&view, entries);
}

// The collection that has as many entries as the view, or NO_OBJECT.
static ObjectIndex collection_view_same_size(Query *query, ObjectIndex object) {
    View view = view_of(query, object, (EntryRequest){0});
    switch (view.roles->view) {
    case VIEW_RANGE:
        return heap_reference(query->heap, object, FIELD_RANGE_LOW) == NO_OBJECT &&
                       heap_reference(query->heap, object, FIELD_RANGE_HIGH) == NO_OBJECT
                   ? view.backing
                   : NO_OBJECT;
    case VIEW_SLICE:
    case VIEW_GROUPS:
    case VIEW_COPIES: return NO_OBJECT;
    default: return view.backing;
    }
}

// Counts the entries of a range or a set of bits. -1 for other views, and if the dump does not tell.
static int64_t collection_view_count(Query *query, ObjectIndex object) {
    View view = view_of(query, object, (EntryRequest){0});
    Entries entries = {0};
    bool is_known = (view.roles->bits || view.roles->view == VIEW_RANGE) && find_entries(&view, &entries);
    free(entries.items);
    return is_known ? (int64_t)entries.count : -1;
}

int64_t collection_measure(Query *query, ObjectIndex collection, uint64_t *steps_left) {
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
        ObjectIndex next = roles_are_a_view(roles) ? collection_view_same_size(query, inner)
                                                   : collection_first_part(heap, inner);
        if (roles_are_a_view(roles) && next == NO_OBJECT) return collection_view_count(query, inner);
        inner = next;
        if (inner == NO_OBJECT || !heap_class(heap, inner)->element_type) continue;
        // A list that keeps no count fills its array, perhaps with nulls.
        if (roles->kind == COLLECTION_LIST && !roles->is_nested && !roles->size)
            return (int64_t)heap_get(heap, COLUMN_LENGTH, inner);
        break;
    }
    uint64_t count =
        collection_walk(query, collection, (EntryRequest){.most = UINT64_MAX, .steps_left = steps_left},
                        collection_view_walk);
    return steps_left && *steps_left == 0 ? -1 : (int64_t)count;
}
