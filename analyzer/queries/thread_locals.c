#include "analyzer/queries/thread_locals.h"

#include "analyzer/heap/threads.h"
#include "analyzer/ownership/links.h"

#include <assert.h>

typedef ARRAY(HeldObject) HeldList;

static int compare_held(const void *left_item, const void *right_item) {
    const HeldObject *left = left_item, *right = right_item;
    return left->retained != right->retained ? COMPARE(right->retained, left->retained)
                                             : COMPARE(left->object, right->object);
}

// Releases the list.
static HeldObjects take_page(HeldList list, Page page, Arena *arena) {
    HeldObjects held;
    ARRAY_SORT(&list, compare_held);
    PAGE_TAKE(&held, list, page, arena);
    free(list.items);
    return held;
}

HeldObjects thread_frame_locals(const Heap *heap, uint32_t thread, uint32_t depth, Page page, Arena *arena) {
    const Stacks *stacks = threads_stacks(heap);
    assert(thread < stacks->threads.count);
    const Local *locals = stacks->locals.items;
    // A thread's locals are in the order of their depths.
    size_t low = stacks->threads.items[thread].first_local,
           end = low + stacks->threads.items[thread].local_count;
    for (size_t high = end; low < high;) {
        size_t middle = (low + high) / 2;
        if (locals[middle].depth < depth)
            low = middle + 1;
        else
            high = middle;
    }
    HeldList list = {0};
    for (; low < end && locals[low].depth == depth; low++)
        ARRAY_PUSH(&list, (HeldObject){locals[low].object,
                                       heap_get(heap, COLUMN_RETAINED, locals[low].object), NULL});
    return take_page(list, page, arena);
}

static const char *field_of(Query *query, ObjectIndex map, const Entry *entry, Arena *arena) {
    if (entry->key == NO_OBJECT) return "(collected)";
    const char *name =
        link_of_edge(query, entry->node, SLOT_FIRST, entry->value, ROLE_VALUE, map, arena).name;
    return *name ? name : "(in no field)";
}

HeldObjects thread_local_values(Query *query, uint32_t thread, Page page, Arena *arena) {
    const Heap *heap = query->heap;
    static const FieldSet MAPS[] = {FIELD_THREAD_LOCALS, FIELD_INHERITABLE_THREAD_LOCALS};
    assert(thread < threads_list(heap)->count);
    HeldList list = {0};
    for (size_t i = 0; i < COUNT_OF(MAPS); i++) {
        ObjectIndex map = heap_reference(heap, threads_list(heap)->items[thread].object, MAPS[i]);
        Entries entries = collection_entries(query, map, UINT64_MAX);
        for (size_t k = 0; k < entries.count; k++) {
            const Entry *entry = &entries.items[k];
            if (entry->value != NO_OBJECT)
                ARRAY_PUSH(&list, (HeldObject){entry->value, heap_get(heap, COLUMN_RETAINED, entry->value),
                                               field_of(query, map, entry, arena)});
        }
        free(entries.items);
    }
    return take_page(list, page, arena);
}
