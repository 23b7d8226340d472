// Walks the items of a span of heap data. The common items are decoded inline: this is the parser's hot path.
#pragma once

#include "base/arena.h"
#include "hprof/file.h"

typedef struct {
    HprofItemTag tag;
    HprofId id;
    uint64_t offset;
    // Objects only.
    HprofId class_id;  // of an instance or an object array
    HprofType type;    // of a primitive array's elements
    uint32_t length;   // an array's elements, or the bytes of an instance's fields
    uint64_t contents; // the offset of those
} HprofItem;

typedef enum {
    HPROF_AT_END,
    HPROF_CUT,     // the item at `offset` goes past the span
    HPROF_DAMAGED, // the item at `offset` has an unknown tag or value type
} HprofStop;

// Start with `{.window = window, .offset = start, .end = end}`.
typedef struct {
    HprofWindow *window;
    uint64_t offset, end;
    HprofStop stop;
} HprofCursor;

// Decodes any item, wherever it lies. Callers use hprof_next().
bool hprof_next_with_care(HprofCursor *cursor, HprofItem *item);
// Describes why the cursor stopped before the end of its span, and returns false.
bool hprof_cursor_error(HprofCursor *cursor, Error *error);

// These decode an item that hprof_next() has just returned.
HprofRoot hprof_item_root(HprofCursor *cursor, const HprofItem *item);
HprofClass hprof_item_class(HprofCursor *cursor, const HprofItem *item, Arena *arena);

static inline bool hprof_is_object(HprofItemTag tag) {
    return (tag >= HPROF_INSTANCE && tag <= HPROF_PRIMITIVE_ARRAY) || tag == HPROF_EMPTIED_ARRAY;
}

// The bytes before an object's contents. Primitive arrays have a type where the others have a class.
static inline unsigned hprof_object_head_bytes(HprofItemTag tag, unsigned id_bytes) {
    return 9 + id_bytes + (tag == HPROF_INSTANCE || tag == HPROF_OBJECT_ARRAY ? id_bytes : 1);
}

// Decodes the head of the object at `offset`. Returns the offset after the object, or UINT64_MAX if it is
// damaged.
__attribute__((always_inline)) static inline uint64_t
hprof_decode_object(const uint8_t *head, uint64_t offset, unsigned id_bytes, HprofItem *item) {
    const uint8_t *rest = head + 5 + id_bytes;
    *item = (HprofItem){.tag = head[0], .id = hprof_id(head + 1, id_bytes), .offset = offset};
    item->contents = offset + hprof_object_head_bytes(item->tag, id_bytes);
    if (item->tag == HPROF_INSTANCE) {
        item->class_id = hprof_id(rest, id_bytes);
        item->length = hprof_u32(rest + id_bytes);
        return item->contents + item->length;
    }
    item->length = hprof_u32(rest);
    if (item->tag == HPROF_OBJECT_ARRAY) {
        item->class_id = hprof_id(rest + 4, id_bytes);
        return item->contents + (uint64_t)item->length * id_bytes;
    }
    item->type = rest[4];
    uint64_t element_bytes = hprof_type_bytes(item->type, 0);
    if (element_bytes == 0) return UINT64_MAX;
    return item->contents + (item->tag == HPROF_EMPTIED_ARRAY ? 0 : item->length * element_bytes);
}

// Steps over the next whole item, or returns false and sets `stop`. An array in which a truncated file ends
// is given too: one of references has the elements that are there, and a primitive one keeps its length.
// `id_bytes` is the file's; it is a parameter so that a hot loop can be compiled once for each size.
__attribute__((always_inline)) static inline bool hprof_next(HprofCursor *cursor, unsigned id_bytes,
                                                             HprofItem *item) {
    const HprofWindow *window = cursor->window;
    uint64_t at = cursor->offset - window->offset;
    if (at < window->filled && at + hprof_object_head_bytes(HPROF_INSTANCE, id_bytes) <= window->filled &&
        hprof_is_object(window->bytes[at])) {
        uint64_t next = hprof_decode_object(window->bytes + at, cursor->offset, id_bytes, item);
        if (next <= cursor->end) {
            cursor->offset = next;
            return true;
        }
    }
    // Copies keep the caller's own cursor and item in registers.
    HprofCursor careful = *cursor;
    HprofItem found = {0};
    bool more = hprof_next_with_care(&careful, &found);
    *cursor = careful;
    *item = found;
    return more;
}
