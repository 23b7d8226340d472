#include "vm/gc/space.h"

#include "vm/runtime/options.h"

uint8_t chunk_table[HEAP_LIMIT >> CHUNK_SHIFT];
Bitmap object_marks, object_starts;

void chunks_set(const char *start, const char *end, unsigned flags) {
    memset(&chunk_table[(uintptr_t)start >> CHUNK_SHIFT], (int)flags,
           round_up((size_t)(end - start), CHUNK_SIZE) >> CHUNK_SHIFT);
}

char *bitmap_previous(Bitmap bitmap, const char *floor, char *address) {
    const uint64_t *word = bitmap_word(bitmap, address);
    uint64_t bits = *word & (bitmap_bit(address) * 2 - 1);
    char *span = address - (uintptr_t)address % BITMAP_SPAN;
    for (; !bits; bits = *--word)
        if ((span -= BITMAP_SPAN) < floor) return NULL;
    return span + (size_t)(63 - __builtin_clzll(bits)) * OBJECT_ALIGNMENT;
}

void bitmap_clear(Bitmap bitmap, const char *start, const char *end) {
    memset(bitmap_word(bitmap, start), 0,
           round_up((size_t)(end - start), BITMAP_SPAN) / BITMAP_SPAN * sizeof(uint64_t));
}

Space space_new(char *start, size_t size, size_t max_size) {
    Space space = {.limit = start + max_size};
    space.start = space.top = start;
    space_resize(&space, size);
    return space;
}

char *space_allocate(Space *space, const char *end, size_t size, size_t *buffer_size) {
    char *top = __atomic_load_n(&space->top, __ATOMIC_RELAXED);
    size_t taken;
    do {
        if (end < top || (size_t)(end - top) < size) return NULL;
        taken = buffer_size ? MIN(MAX(*buffer_size, size), (size_t)(end - top)) : size;
    } while (!__atomic_compare_exchange_n(&space->top, &top, top + taken, true, __ATOMIC_ACQ_REL,
                                          __ATOMIC_RELAXED));
    if (buffer_size) *buffer_size = taken;
    return top;
}

void space_give_back(Space *space, char *start, char *end) {
    char *top = end;
    if (!__atomic_compare_exchange_n(&space->top, &top, start, false, __ATOMIC_ACQ_REL, __ATOMIC_RELAXED))
        hole_make(start, (size_t)(end - start));
}

void space_resize(Space *space, size_t size) {
    size = round_up(MAX(size, MAX(space_usage(space).used, 1)), CHUNK_SIZE);
    space->end = space->start + MIN(size, (size_t)(space->limit - space->start));
}

void space_grow_for(Space *space, size_t used) {
    space_resize(space, MAX(space_usage(space).capacity, used / 3 * 5));
}

void space_walk(const Space *space, ObjectVisitor *visit, void *context) {
    if (chunk_flags(space->start) & CHUNK_OLD) {
        FOR_EACH_IN_BITMAP (object, object_starts, space->start, space->top) visit(object, context);
        return;
    }
    for (char *at = space->start; at < space->top;) {
        size_t hole = hole_size(at);
        if (!hole) visit((Object *)at, context);
        at += hole ? hole : object_size((Object *)at);
    }
}

void space_clear(Space *space) {
    if (vm_options.verify_heap) memset(space->start, 0xdd, space_usage(space).used);
    space->top = space->start;
}
