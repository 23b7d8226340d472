#include "vm/classfile/symbol.h"

#include "base/arena.h"
#include "base/memory.h"

#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

typedef struct {
    Symbol text;
    uint32_t hash, length;
} Interned;

static struct {
    pthread_mutex_t lock;
    Arena texts;
    Interned *slots;
    size_t count, capacity;
} symbols = {.lock = PTHREAD_MUTEX_INITIALIZER};

static Interned *find_interned(const char *text, size_t length, uint32_t hash) {
    for (size_t i = hash;; i++) {
        Interned *slot = &symbols.slots[i & (symbols.capacity - 1)];
        if (!slot->text ||
            (slot->hash == hash && slot->length == length && memcmp(slot->text, text, length) == 0))
            return slot;
    }
}

static void grow_symbols(void) {
    Interned *old = symbols.slots;
    size_t old_capacity = symbols.capacity;
    symbols.capacity = MAX(old_capacity * 2, 1 << 15);
    symbols.slots = memory_new(symbols.capacity, sizeof *old);
    for (size_t i = 0; i < old_capacity; i++)
        if (old[i].text) *find_interned(old[i].text, old[i].length, old[i].hash) = old[i];
    free(old);
}

Symbol symbol_of(const char *text, size_t length) {
    uint32_t hash = (uint32_t)XXH3_64bits(text, length);
    pthread_mutex_lock(&symbols.lock);
    if (symbols.count * 3 >= symbols.capacity * 2) grow_symbols();
    Interned *slot = find_interned(text, length, hash);
    if (!slot->text) {
        *slot = (Interned){arena_text_of(&symbols.texts, text, length), hash, (uint32_t)length};
        symbols.count++;
    }
    Symbol found = slot->text;
    pthread_mutex_unlock(&symbols.lock);
    return found;
}

Symbol symbol(const char *text) {
    return symbol_of(text, strlen(text));
}

Symbol symbol_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text;
    if (vasprintf(&text, format, arguments) < 0) memory_exhausted(strlen(format));
    va_end(arguments);
    Symbol result = symbol(text);
    free(text);
    return result;
}
