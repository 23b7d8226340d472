// Contiguous spaces, and the side tables that describe the heap's addresses.
#pragma once

#include "vm/gc/heap.h"

#include <string.h>

// Spaces are made of whole chunks, and a chunk's flags say what a reference into it points at.
enum { CHUNK_SHIFT = 16, CHUNK_SIZE = 1 << CHUNK_SHIFT };
enum {
    CHUNK_YOUNG = 1,
    CHUNK_OLD = 2,       // Its cards count, and its objects are listed in object_starts.
    CHUNK_CONDEMNED = 4, // It is being evacuated.
};

extern uint8_t chunk_table[HEAP_LIMIT >> CHUNK_SHIFT];

static inline unsigned chunk_flags(const void *address) {
    return chunk_table[(uintptr_t)address >> CHUNK_SHIFT];
}

void chunks_set(const char *start, const char *end, unsigned flags);

// A bit for each 8 bytes of the heap.
typedef struct {
    uint64_t *words;
} Bitmap;

enum { BITMAP_SPAN = 64 * OBJECT_ALIGNMENT }; // The bytes that one word covers.

extern Bitmap object_marks, object_starts;

static inline uint64_t *bitmap_word(Bitmap bitmap, const void *address) {
    return &bitmap.words[((uintptr_t)address - HEAP_START) / BITMAP_SPAN];
}

static inline uint64_t bitmap_bit(const void *address) {
    return (uint64_t)1 << (uintptr_t)address / OBJECT_ALIGNMENT % 64;
}

static inline bool bitmap_has(Bitmap bitmap, const void *address) {
    return __atomic_load_n(bitmap_word(bitmap, address), __ATOMIC_RELAXED) & bitmap_bit(address);
}

// False if the bit was set already. `shared` if other threads may be setting bits too.
static inline bool bitmap_set(Bitmap bitmap, const void *address, bool shared) {
    uint64_t *word = bitmap_word(bitmap, address), bit = bitmap_bit(address);
    if (bitmap_has(bitmap, address)) return false;
    if (shared) return !(__atomic_fetch_or(word, bit, __ATOMIC_RELAXED) & bit);
    *word |= bit;
    return true;
}

// The first set address in the range, or `end`.
static inline char *bitmap_next(Bitmap bitmap, char *start, char *end) {
    if (start >= end) return end;
    const uint64_t *word = bitmap_word(bitmap, start);
    uint64_t bits = __atomic_load_n(word, __ATOMIC_RELAXED) & ~(bitmap_bit(start) - 1);
    char *span = start - (uintptr_t)start % BITMAP_SPAN;
    for (; !bits; bits = __atomic_load_n(++word, __ATOMIC_RELAXED))
        if ((span += BITMAP_SPAN) >= end) return end;
    return MIN(span + (size_t)__builtin_ctzll(bits) * OBJECT_ALIGNMENT, end);
}

// The last set address from `floor` up to `address`, or NULL. The floor starts a chunk.
char *bitmap_previous(Bitmap bitmap, const char *floor, char *address);
// The range starts a chunk, and is rounded up to whole words.
void bitmap_clear(Bitmap bitmap, const char *start, const char *end);

#define FOR_EACH_IN_BITMAP(object, bitmap, start, end)                                                       \
    for (Object * (object) = (Object *)bitmap_next(bitmap, start, end); (char *)(object) < (end);            \
         (object) = (Object *)bitmap_next(bitmap, (char *)(object) + object_size(object), end))

// Objects lie from start to top. The space ends at `end`, and may grow to `limit`.
typedef struct {
    char *start, *top, *end, *limit;
} Space;

Space space_new(char *start, size_t size, size_t max_size);
// As Collector.allocate, within `end`, which is the space's end or its limit.
char *space_allocate(Space *space, const char *end, size_t size, size_t *buffer_size);
// Takes back the unused end of a buffer if it can, and otherwise leaves it as a hole.
void space_give_back(Space *space, char *start, char *end);
// Sets the size, within what is used and the limit.
void space_resize(Space *space, size_t size);
// After a collection: grows the space until `used` bytes leave 40% of it free.
void space_grow_for(Space *space, size_t used);
void space_walk(const Space *space, ObjectVisitor *visit, void *context);
// Empties an evacuated space. With verification on, it is spoiled, so that a stale pointer fails at once.
void space_clear(Space *space);

static inline Usage space_usage(const Space *space) {
    return (Usage){(size_t)(__atomic_load_n(&space->top, __ATOMIC_RELAXED) - space->start),
                   (size_t)(space->end - space->start)};
}

// A hole between objects starts with its size plus one, which no mark word can be outside a collection.
static inline void hole_make(void *start, size_t size) {
    if (size) *(uint64_t *)start = size | MARK_FORWARDED;
}

static inline size_t hole_size(const void *start) {
    uint64_t word = *(const uint64_t *)start;
    return word & MARK_FORWARDED ? word - MARK_FORWARDED : 0;
}
