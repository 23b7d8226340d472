#include "hprof/condensed.h"

#include <stdatomic.h>
#include <string.h>

enum { MOST_SPAN_BYTES = 256 * 1024, LONGEST_PIECE = 4096, LEAST_SHRINKING = 8 };

struct Condensed {
    HprofFile file;
    atomic_uint_fast64_t size;
};

Condensed *condensed_create(const HprofFile *dump) {
    Error ignored;
    Condensed *condensed = memory_new(1, sizeof *condensed);
    condensed->file = (HprofFile){.name = dump->name,
                                  .id_bytes = dump->id_bytes,
                                  .copy = plain_copy_create(dump->name, dump->scratch_folder, &ignored)};
    return condensed;
}

const HprofFile *condensed_file(Condensed *condensed) {
    condensed->file.size = condensed->size;
    return &condensed->file;
}

void condensed_destroy(Condensed *condensed) {
    if (condensed) plain_copy_destroy(condensed->file.copy);
    free(condensed);
}

// Copies what is new in the span, which is mostly still in the window.
static bool copy_piece(Condenser *condenser, HprofWindow *window, HprofSpan span) {
    uint64_t start = MAX(condenser->next, span.start), size = span.end - start;
    const uint8_t *bytes =
        condenser->is_abandoned || size > MIN(LONGEST_PIECE, MOST_SPAN_BYTES - condenser->size)
            ? NULL
            : hprof_window_at(window, start, size);
    condenser->is_abandoned = !bytes;
    if (!bytes) return false;
    if (!condenser->bytes) condenser->bytes = memory_resize(NULL, MOST_SPAN_BYTES, 1);
    memcpy(condenser->bytes + condenser->size, bytes, size);
    condenser->size += size;
    return true;
}

void condenser_empty(Condenser *condenser, HprofCursor cursor, uint64_t start, HprofItem array) {
    // A reader of the copy could not tell such an array from one that was emptied here.
    condenser->is_abandoned |= array.tag == HPROF_EMPTIED_ARRAY;
    if (copy_piece(condenser, cursor.window, (HprofSpan){start, array.contents}))
        condenser->bytes[condenser->size - (array.contents - array.offset)] = HPROF_EMPTIED_ARRAY;
    condenser->next = cursor.offset;
}

HprofSpan condenser_finish(Condenser *condenser, HprofWindow *window, HprofSpan span, Condensed *condensed) {
    HprofSpan kept = {0};
    Error ignored;
    // An array in which the file is cut could not be read in the copy.
    condenser->is_abandoned |= span.end == window->file->size;
    if (condensed->file.copy && condenser->size > 0 && !condenser->is_abandoned &&
        (condenser->next == span.end || copy_piece(condenser, window, span)) &&
        condenser->size <= (span.end - span.start) / LEAST_SHRINKING) {
        uint64_t start = atomic_fetch_add(&condensed->size, condenser->size);
        if (plain_copy_write(condensed->file.copy, condenser->bytes, condenser->size, start, &ignored))
            kept = (HprofSpan){start, start + condenser->size};
    }
    *condenser = (Condenser){.bytes = condenser->bytes};
    return kept;
}
