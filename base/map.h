// A hash map from 64-bit keys to 64-bit values. `{0}` is an empty one. Entries cannot be removed.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The one value that cannot be stored: map_get() returns it for a missing key.
#define MAP_MISSING UINT64_MAX

typedef struct {
    uint64_t key;
    uint64_t value_plus_one; // 0 marks a free entry
} MapEntry;

typedef struct {
    MapEntry *entries;
    size_t count, capacity;
} Map;

static inline MapEntry *map_probe(const Map *map, uint64_t key) {
    __extension__ unsigned __int128 product = (unsigned __int128)key * 0x9E3779B97F4A7C15U;
    for (size_t at = (size_t)(product >> 64) ^ (size_t)((uint64_t)product >> 32);; at++) {
        MapEntry *entry = &map->entries[at & (map->capacity - 1)];
        if (entry->key == key || !entry->value_plus_one) return entry;
    }
}

static inline uint64_t map_get(const Map *map, uint64_t key) {
    return map->count ? map_probe(map, key)->value_plus_one - 1 : MAP_MISSING;
}

static inline bool map_has(const Map *map, uint64_t key) {
    return map_get(map, key) != MAP_MISSING;
}

// An empty map that holds 65,536 entries without growing.
Map map_create_large(void);
void map_put(Map *map, uint64_t key, uint64_t value);
// Stores the value only if the key is new, and returns the value that the key then has.
uint64_t map_put_first(Map *map, uint64_t key, uint64_t value);
// Adds to the key's value, which starts at 0, and returns the sum.
uint64_t map_add(Map *map, uint64_t key, uint64_t amount);
void map_destroy(Map *map);

// A key for a text. With 64 bits of hash, equal keys are taken to mean equal texts.
uint64_t map_text_key(const char *text);

// One key from a key and something more.
static inline uint64_t map_mix(uint64_t key, uint64_t more) {
    key = (key ^ more) * 0x9E3779B97F4A7C15U;
    return key ^ key >> 29;
}
