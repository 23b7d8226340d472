#include "base/memory.h"

#include "base/recovery.h"

#include <string.h>

void memory_exhausted(size_t bytes) {
    Error cause;
    error_environment(&cause, "out of memory: the system refused %zu more bytes", bytes);
    recovery_fail(&cause);
}

void *memory_new(size_t count, size_t item_size) {
    void *memory = calloc(MAX(count, 1), item_size);
    if (!memory) memory_exhausted(count * item_size);
    return memory;
}

void *memory_resize(void *memory, size_t count, size_t item_size) {
    void *resized = reallocarray(memory, MAX(count, 1), item_size);
    if (!resized) memory_exhausted(count * item_size);
    return resized;
}

char *memory_copy_text(const char *text) {
    size_t size = strlen(text) + 1;
    return memcpy(memory_new(size, 1), text, size);
}

void *memory_grow(void *items, size_t *capacity, size_t needed, size_t item_size) {
    size_t doubled = MAX(*capacity * 2, 8), room = MAX(doubled, needed);
    items = memory_resize(items, room, item_size);
    *capacity = room;
    return items;
}
