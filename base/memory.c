#include "base/memory.h"

#include "base/error.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

void memory_exhausted(size_t bytes) {
    fprintf(stderr, "%s: out of memory: the system refused %zu more bytes\n", program_invocation_short_name,
            bytes);
    _exit(ERROR_ENVIRONMENT);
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
    size_t doubled = MAX(*capacity * 2, 8);
    *capacity = MAX(doubled, needed);
    return memory_resize(items, *capacity, item_size);
}
