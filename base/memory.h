// Allocation that cannot fail: when memory runs out, it does not return (recovery.h).
#pragma once

#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

_Noreturn void memory_exhausted(size_t bytes);

// Zeroed memory for `count` items; release it with free().
void *memory_new(size_t count, size_t item_size) __attribute__((malloc, returns_nonnull));
void *memory_resize(void *memory, size_t count, size_t item_size) __attribute__((returns_nonnull));
char *memory_copy_text(const char *text) __attribute__((malloc, returns_nonnull));

// A growable array. `{0}` is an empty one, and free(array.items) releases it.
#define ARRAY(Type)                                                                                          \
    struct {                                                                                                 \
        Type *items;                                                                                         \
        size_t count, capacity;                                                                              \
    }

// Makes room for `more` items after the last. The items may move.
#define ARRAY_RESERVE(array, more)                                                                           \
    ((array)->count + (more) > (array)->capacity                                                             \
         ? (void)((array)->items = memory_grow((array)->items, &(array)->capacity, (array)->count + (more),  \
                                               sizeof *(array)->items))                                      \
         : (void)0)

#define ARRAY_PUSH(array, ...)                                                                               \
    (ARRAY_RESERVE(array, 1), (void)((array)->items[(array)->count++] = __VA_ARGS__))

// qsort must not be given the null pointer of an empty array.
#define ARRAY_SORT(array, compare)                                                                           \
    ((array)->count > 1 ? qsort((array)->items, (array)->count, sizeof *(array)->items, compare) : (void)0)

// The result of a qsort comparison that puts the smaller number first.
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

void *memory_grow(void *items, size_t *capacity, size_t needed, size_t item_size)
    __attribute__((returns_nonnull));
