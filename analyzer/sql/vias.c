// The keys are the indexes of arrays, then one for no name, and then the names in the order of first use.
#include "analyzer/sql/vias.h"

#include "analyzer/heap/threads.h"
#include "analyzer/ownership/links.h"

#include <string.h>

struct Vias {
    Query *query;
    uint32_t index_count;
    ARRAY(const char *) names;
    Map by_name, by_slot, by_link;
    uint32_t count; // 0 until all names are known
    Arena arena;
};

Vias *vias_create(Query *query) {
    Vias *vias = memory_new(1, sizeof *vias);
    vias->query = query;
    const Column *slots = &query->heap->columns[COLUMN_SLOT];
    // No array is longer than its dump, whatever a damaged index says.
    uint64_t longest = MIN(query->heap->summary.dump_bytes, INT32_MAX);
    for (uint64_t chunk = 0; chunk < slots->chunk_count; chunk++)
        vias->index_count = (uint32_t)MAX(vias->index_count, MIN(slots->entries[chunk].highest, longest));
    ARRAY_PUSH(&vias->names, NULL);
    return vias;
}

void vias_destroy(Vias *vias) {
    free(vias->names.items);
    map_destroy(&vias->by_name);
    map_destroy(&vias->by_slot);
    map_destroy(&vias->by_link);
    arena_destroy(&vias->arena);
    free(vias);
}

static bool is_index(const Vias *vias, const char *text, uint32_t *index) {
    ShortText room;
    *index = text[0] == '[' ? (uint32_t)strtoul(text + 1, NULL, 10) : UINT32_MAX;
    return *index < vias->index_count && strcmp(vias_text(vias, *index, &room), text) == 0;
}

// The name must last as long as the keys.
static uint32_t key_of_name(Vias *vias, const char *name) {
    uint32_t index;
    if (name && is_index(vias, name, &index)) return index;
    uint64_t place = name ? map_put_first(&vias->by_name, map_text_key(name), vias->names.count) : 0;
    if (place == vias->names.count) ARRAY_PUSH(&vias->names, name);
    return vias->index_count + (uint32_t)place;
}

static uint32_t key_of_link(Vias *vias, Link link) {
    uint64_t id = map_text_key(link.name) + link.kind;
    if (!map_has(&vias->by_link, id))
        map_put(&vias->by_link, id, key_of_name(vias, link_text(link, &vias->arena)));
    return (uint32_t)map_get(&vias->by_link, id);
}

static uint32_t find_key(Vias *vias, ObjectIndex source, Slot slot, ObjectIndex target) {
    if (slot < SLOT_FIRST && !slot_is_referent(slot))
        return key_of_link(vias,
                           link_of_edge(vias->query, source, slot, target, ROLE_PLAIN, source, &vias->arena));
    const Field *field = heap_slot_field(vias->query->heap, source, slot).field;
    return key_of_name(vias, field ? field->name : NULL);
}

static inline uint32_t key_in_class(Vias *vias, ObjectIndex source, ClassIndex klass, Slot slot,
                                    ObjectIndex target) {
    if (slot >= SLOT_FIRST && vias->query->heap->classes.items[klass].element_type)
        return MIN(slot - SLOT_FIRST, vias->index_count);
    if (slot == SLOT_LOCAL || heap_is_class(vias->query->heap, source))
        return find_key(vias, source, slot, target);
    uint64_t id = (uint64_t)klass << 32 | slot, key = map_get(&vias->by_slot, id);
    return (uint32_t)(key != MAP_MISSING
                          ? key
                          : map_put_first(&vias->by_slot, id, find_key(vias, source, slot, target)));
}

uint32_t vias_key(Vias *vias, ObjectIndex source, Slot slot, ObjectIndex target) {
    return key_in_class(vias, source, heap_class_index(vias->query->heap, source), slot, target);
}

const char *vias_text(const Vias *vias, uint32_t key, ShortText *room) {
    if (key >= vias->index_count) return vias->names.items[key - vias->index_count];
    char *first = room->text + sizeof room->text;
    *--first = '\0';
    *--first = ']';
    for (; key > 0 || *first == ']'; key /= 10) *--first = (char)('0' + key % 10);
    *--first = '[';
    return first;
}

static void add_fields(Vias *vias, Fields fields) {
    for (uint32_t i = 0; i < fields.count; i++) key_of_name(vias, fields.items[i].name);
}

uint32_t vias_count(Vias *vias) {
    if (vias->count) return vias->count;
    const Heap *heap = vias->query->heap;
    for (ClassIndex i = 0; i < heap->classes.count; i++) {
        add_fields(vias, heap->classes.items[i].fields);
        add_fields(vias, heap->classes.items[i].statics);
    }
    for (Slot slot = 0; slot < SLOT_FIRST; slot++) find_key(vias, 0, slot, 0);
    const Stacks *stacks = threads_stacks(heap);
    for (size_t i = 0; i < stacks->frames.count; i++)
        key_of_link(vias, (Link){LINK_LOCAL, threads_method(vias->query, &stacks->frames.items[i])});
    return vias->count = vias->index_count + (uint32_t)vias->names.count;
}

uint32_t vias_find(Vias *vias, const char *text) {
    uint32_t index, count = vias_count(vias);
    if (is_index(vias, text, &index)) return index;
    uint64_t place = map_get(&vias->by_name, map_text_key(text));
    return place < count - vias->index_count ? vias->index_count + (uint32_t)place : UINT32_MAX;
}

size_t vias_read(Vias *vias, uint64_t chunk, uint64_t keys[CHUNK_VALUES]) {
    const Heap *heap = vias->query->heap;
    uint64_t first = chunk * CHUNK_VALUES, last_key = vias_count(vias) - 1;
    size_t count = column_read(&heap->columns[COLUMN_SLOT], chunk, keys), at = 0;
    for (ObjectIndex source = heap_edge_source(heap, first); at < count; source++) {
        uint64_t end =
            source + 1 < heap->object_count ? heap_get(heap, COLUMN_FIRST_EDGE, source + 1) - first : count;
        ClassIndex klass = end > at ? heap_class_index(heap, source) : 0;
        for (; at < MIN(end, count); at++) {
            ObjectIndex target = keys[at] == SLOT_LOCAL ? heap_target(heap, first + at) : NO_OBJECT;
            uint32_t key = key_in_class(vias, source, klass, (Slot)keys[at], target);
            keys[at] = MIN(key, last_key);
        }
    }
    return count;
}

static int compare_names(const void *left, const void *right, void *vias) {
    return strcmp(vias_text(vias, *(const uint32_t *)left, NULL),
                  vias_text(vias, *(const uint32_t *)right, NULL));
}

typedef struct {
    const Vias *vias;
    uint32_t *out;
    const uint32_t *names, *names_end; // those still to come
} Merge;

static void put_index(Merge *merge, uint32_t index) {
    for (ShortText room; merge->names < merge->names_end; *merge->out++ = *merge->names++) {
        const unsigned char *name = (const unsigned char *)vias_text(merge->vias, *merge->names, NULL);
        if (name[0] > '[' || strcmp((const char *)name, vias_text(merge->vias, index, &room)) > 0) break;
    }
    *merge->out++ = index;
}

// As text, "[10]" comes before "[1]". It recurses once for each digit.
static void put_indexes(Merge *merge, uint64_t index) {
    for (uint64_t longer = index * 10; index > 0 && longer < MIN(index * 10 + 10, merge->vias->index_count);
         longer++)
        put_indexes(merge, longer);
    put_index(merge, (uint32_t)index);
}

void vias_order(Vias *vias, uint32_t *keys) {
    uint32_t count = vias_count(vias) - vias->index_count - 1, *names = memory_new(count, sizeof *names);
    for (uint32_t i = 0; i < count; i++) names[i] = vias->index_count + 1 + i;
    qsort_r(names, count, sizeof *names, compare_names, vias);
    *keys = vias->index_count;
    Merge merge = {vias, keys + 1, names, names + count};
    for (uint32_t digit = 0; digit < MIN(10, vias->index_count); digit++) put_indexes(&merge, digit);
    while (merge.names < merge.names_end) *merge.out++ = *merge.names++;
    free(names);
}
