#include "analyzer/diagnose/like_arrays.h"

enum { LEAST_LENGTH = 256, MOST_CHOSEN = 512, MOST_GROUPS = 256 };

static uint64_t key_of(const char *class_name, uint64_t length) {
    return map_mix(map_text_key(class_name), length);
}

uint64_t like_arrays_group(const LikeArraysTable *table, const OldObject *sample) {
    return map_get(&table->positions, key_of(sample->class_name, sample->length));
}

static void offer(LikeArrays *group, ObjectIndex array) {
    if (group->count++ % ((uint64_t)1 << group->halvings) != 0) return;
    if (group->chosen.count == MOST_CHOSEN) {
        group->chosen.count /= 2;
        for (size_t i = 0; i < group->chosen.count; i++) group->chosen.items[i] = group->chosen.items[2 * i];
        group->halvings++;
    }
    ARRAY_PUSH(&group->chosen, array);
}

LikeArraysTable like_arrays_find(Query *query, OldObjects samples) {
    const Heap *heap = query->heap;
    LikeArraysTable table = {0};
    for (size_t i = 0; i < samples.count && table.groups.count < MOST_GROUPS; i++) {
        const OldObject *sample = samples.items[i];
        if (sample->length < LEAST_LENGTH || sample->referrer_count > 0 || sample->stack.count == 0) continue;
        uint64_t key = key_of(sample->class_name, sample->length);
        if (map_put_first(&table.positions, key, table.groups.count) == table.groups.count)
            ARRAY_PUSH(&table.groups, (LikeArrays){0});
    }
    const Column *column = &heap->columns[COLUMN_LENGTH];
    for (uint64_t chunk = 0; table.groups.count > 0 && chunk < column->chunk_count; chunk++) {
        if (query_is_cancelled(query) || !column_may_hold(column, chunk, LEAST_LENGTH, UINT64_MAX)) continue;
        uint64_t lengths[CHUNK_VALUES];
        size_t count = column_read(column, chunk, lengths);
        for (size_t i = 0; i < count; i++) {
            ObjectIndex array = (ObjectIndex)(chunk * CHUNK_VALUES + i);
            if (lengths[i] < LEAST_LENGTH) continue;
            uint64_t position = map_get(&table.positions, key_of(heap_class(heap, array)->name, lengths[i]));
            if (position < table.groups.count && heap_reachability(heap, array) != REACH_NONE)
                offer(&table.groups.items[position], array);
        }
    }
    return table;
}

void like_arrays_destroy(LikeArraysTable *table) {
    for (size_t i = 0; i < table->groups.count; i++) free(table->groups.items[i].chosen.items);
    free(table->groups.items);
    map_destroy(&table->positions);
}
