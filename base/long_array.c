#include "base/long_array.h"

#include <string.h>

void *long_array_grow(void *items, size_t *capacity, size_t item_size) {
    // Untouched pages cost nothing, so large steps save copying.
    size_t room = MAX(*capacity * 4, 16);
    void *grown = pages_new(room, item_size);
    if (items) memcpy(grown, items, *capacity * item_size);
    pages_free(items);
    *capacity = room;
    return grown;
}

// A merge sort, which reads and writes in order.
void long_array_sort(void *items, size_t count, size_t item_size,
                     int (*compare)(const void *, const void *)) {
    enum { FEW_ITEMS = 1 << 14 };
    if (count <= FEW_ITEMS) {
        size_t sorted = 1;
        for (const char *item = items; sorted < count && compare(item, item + item_size) <= 0;
             item += item_size)
            sorted++;
        if (sorted < count) qsort(items, count, item_size, compare);
        return;
    }
    size_t half = count / 2;
    char *next = items, *right = next + half * item_size, *end = next + count * item_size;
    long_array_sort(next, half, item_size, compare);
    long_array_sort(right, count - half, item_size, compare);
    if (compare(right - item_size, right) <= 0) return;
    char *copy = memcpy(pages_new_in_order(half, item_size), items, half * item_size);
    for (char *left = copy; left < copy + half * item_size; next += item_size) {
        char **least = right < end && compare(right, left) < 0 ? &right : &left;
        memcpy(next, *least, item_size);
        *least += item_size;
    }
    pages_free(copy);
}
