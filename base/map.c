#include "base/map.h"

#include "base/memory.h"
#include "base/pages.h"

#include <string.h>
#include <xxhash.h>

static void grow(Map *map) {
    Map grown = {.count = map->count, .capacity = MAX(map->capacity * 2, 16)};
    grown.entries = pages_new_on_heap(grown.capacity, sizeof *grown.entries);
    for (size_t i = 0; i < map->capacity; i++)
        if (map->entries[i].value_plus_one) *map_probe(&grown, map->entries[i].key) = map->entries[i];
    pages_free(map->entries);
    *map = grown;
}

Map map_create_large(void) {
    enum { HUGE_PAGE_ENTRIES = 1 << 17 };
    return (Map){.entries = pages_new(HUGE_PAGE_ENTRIES, sizeof(MapEntry)), .capacity = HUGE_PAGE_ENTRIES};
}

static MapEntry *claim(Map *map, uint64_t key, uint64_t first_value) {
    if (map->count * 2 >= map->capacity) grow(map);
    MapEntry *entry = map_probe(map, key);
    if (!entry->value_plus_one) {
        *entry = (MapEntry){key, first_value + 1};
        map->count++;
    }
    return entry;
}

void map_put(Map *map, uint64_t key, uint64_t value) {
    claim(map, key, value)->value_plus_one = value + 1;
}

uint64_t map_put_first(Map *map, uint64_t key, uint64_t value) {
    return claim(map, key, value)->value_plus_one - 1;
}

uint64_t map_add(Map *map, uint64_t key, uint64_t amount) {
    MapEntry *entry = claim(map, key, 0);
    entry->value_plus_one += amount;
    return entry->value_plus_one - 1;
}

void map_destroy(Map *map) {
    pages_free(map->entries);
    *map = (Map){0};
}

uint64_t map_text_key(const char *text) {
    return XXH3_64bits(text, strlen(text));
}
