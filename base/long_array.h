// Growable arrays that may get an item for each object, and so must stay within the limit on memory. They are
// like those of base/memory.h, but pages_free(array.items) releases them.
#pragma once

#include "base/memory.h"
#include "base/pages.h"

#define LONG_ARRAY(Type) ARRAY(Type)

#define LONG_ARRAY_PUSH(array, ...)                                                                          \
    ((array)->count == (array)->capacity                                                                     \
         ? (void)((array)->items =                                                                           \
                      long_array_grow((array)->items, &(array)->capacity, sizeof *(array)->items))           \
         : (void)0,                                                                                          \
     (void)((array)->items[(array)->count++] = __VA_ARGS__))

// qsort() would take a copy of the whole array from the C heap.
#define LONG_ARRAY_SORT(array, compare)                                                                      \
    long_array_sort((array)->items, (array)->count, sizeof *(array)->items, compare)

void long_array_sort(void *items, size_t count, size_t item_size, int (*compare)(const void *, const void *));
void *long_array_grow(void *items, size_t *capacity, size_t item_size) __attribute__((returns_nonnull));
