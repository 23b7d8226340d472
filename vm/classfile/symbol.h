// Symbols are interned names in modified UTF-8: equal text means an equal pointer. They are never freed.
#pragma once

#include "base/map.h"

typedef const char *Symbol;

Symbol symbol_of(const char *text, size_t length);
Symbol symbol(const char *text);
Symbol symbol_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

// A Map from symbols to pointers, where a missing key gives NULL.
static inline void *symbol_map_get(const Map *map, Symbol key) {
    uint64_t value = map_get(map, (uintptr_t)key);
    return value == MAP_MISSING ? NULL : (void *)(uintptr_t)value;
}

static inline void symbol_map_put(Map *map, Symbol key, const void *value) {
    map_put(map, (uintptr_t)key, (uintptr_t)value);
}

// The value of one of the map's `capacity` entries, or NULL.
static inline void *symbol_map_at(const Map *map, size_t index) {
    return map->entries[index].value_plus_one ? (void *)(uintptr_t)(map->entries[index].value_plus_one - 1)
                                              : NULL;
}
