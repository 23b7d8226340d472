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
