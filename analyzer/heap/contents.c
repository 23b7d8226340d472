#include "analyzer/heap/contents.h"

#include "analyzer/heap/conditions.h"
#include "hprof/names.h"

#include <string.h>

enum { MOST_WRAPPERS = 6, ELEMENTS_AT_ONCE = 1 << 16, HIGH_SURROGATE = 0xD800, SURROGATE_MASK = 0xFC00 };

static const Span NO_SPAN = {.array = NO_OBJECT};

// Negative if the row has a path and the object lacks its field.
static int64_t number_at(Query *query, ObjectIndex object, FieldPath path, int64_t otherwise) {
    return path.count ? path_number(query, path_follow(query->heap, object, path), -1) : otherwise;
}

static Span narrow(Query *query, ObjectIndex buffer, const BufferLayout *layout, Span span) {
    int64_t count = (int64_t)span.count, offset = number_at(query, buffer, layout->offset, 0);
    if (offset < 0 || offset > count) return NO_SPAN;
    int64_t start = number_at(query, buffer, layout->start, layout->skip),
            end = number_at(query, buffer, layout->end, count - offset);
    if (start < 0 || start > end || end > count - offset) return NO_SPAN;
    span.first += (uint64_t)(offset + start);
    span.count = (uint64_t)(end - start);
    return span;
}

// It recurses through at most `wrappers` buffers.
static Span find(Query *query, ObjectIndex object, unsigned wrappers) {
    const Heap *heap = query->heap;
    Span span = values_span(query, object);
    for (size_t i = heap->knowledge->buffers.count; span.array == NO_OBJECT && wrappers > 0 && i-- > 0;) {
        const BufferLayout *layout = &heap->knowledge->buffers.items[i];
        if (!heap_is(heap, object, layout->classes) ||
            conditions_test(query, object, layout->when) != TRUTH_TRUE)
            continue;
        PathEnd data = path_follow(heap, object, layout->data);
        span = find(query, heap_follow(heap, data.object, data.field), wrappers - 1);
        return span.array == NO_OBJECT ? NO_SPAN : narrow(query, object, layout, span);
    }
    return span;
}

Span contents_find(Query *query, ObjectIndex object) {
    return find(query, object, MOST_WRAPPERS);
}

const char *contents_text(Query *query, ObjectIndex object, size_t most, Arena *arena) {
    Span span = contents_find(query, object);
    if (span.array == NO_OBJECT) return NULL;
    span.count = MIN(span.count, most);
    if (span.is_text) return values_text(query, span, arena);
    if (heap_class(query->heap, span.array)->element_type != HPROF_BYTE) return NULL;
    if (span.count == 0) return "";
    const uint8_t *bytes = values_elements(query, span.array, span.first, span.count);
    if (!bytes) return NULL;
    while (span.count > 0 && bytes[span.count - 1] == 0) span.count--;
    return hprof_decode_text(arena, bytes, span.count);
}

// Decoding would replace a NUL, so the runs between them are decoded one by one.
static uint64_t write_units(const uint16_t *units, size_t count, FILE *stream) {
    Arena arena = {0};
    uint64_t written = 0;
    for (size_t start = 0, end = 0; start < count; start = ++end) {
        while (end < count && units[end]) end++;
        const char *text = hprof_decode_units(&arena, units + start, end - start);
        written += fwrite(text, 1, strlen(text) + (end < count), stream);
    }
    arena_destroy(&arena);
    return written;
}

// Shortens the part if it would end inside a character. Returns false if the dump lacks it.
static bool write_part(Query *query, Span *part, FILE *stream, uint64_t *written) {
    if (!part->is_text) {
        const uint8_t *bytes = values_elements(query, part->array, part->first, part->count);
        size_t size = hprof_type_bytes(heap_class(query->heap, part->array)->element_type, 0);
        if (bytes) *written += fwrite(bytes, 1, part->count * size, stream);
        return bytes;
    }
    uint16_t *units = values_units(query, *part);
    if (!units) return false;
    part->count -= part->count > 1 && (units[part->count - 1] & SURROGATE_MASK) == HIGH_SURROGATE;
    *written += write_units(units, part->count, stream);
    free(units);
    return true;
}

uint64_t contents_write(Query *query, Span span, FILE *stream) {
    uint64_t written = 0;
    query_begin_step(query, "Writing", span.count);
    while (span.count > 0 && !ferror(stream)) {
        Span part = span;
        part.count = MIN(span.count, ELEMENTS_AT_ONCE);
        if (!write_part(query, &part, stream, &written)) {
            Error error;
            error_input(&error, "the dump does not have the elements of that array");
            query_fail(query, &error);
            break;
        }
        if (!query_advance(query, part.count)) break;
        span.first += part.count;
        span.count -= part.count;
    }
    return written;
}
