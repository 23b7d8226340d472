#include "analyzer/heap/values.h"

#include "hprof/items.h"
#include "hprof/names.h"

bool values_available(Query *query) {
    return query_dump(query);
}

static bool read_item(Query *query, ObjectIndex object, HprofCursor *cursor, HprofItem *item) {
    const Heap *heap = query->heap;
    uint64_t offset = heap_get(heap, COLUMN_OFFSET, object);
    if (offset == 0 || !values_available(query)) return false;
    *cursor = (HprofCursor){.window = &query->window, .offset = offset, .end = query_dump(query)->size};
    if (hprof_next(cursor, query_dump(query)->id_bytes, item) &&
        item->id == heap_get(heap, COLUMN_ADDRESS, object))
        return true;
    store_damaged(heap->store, "it does not match its dump");
    return false;
}

static FieldValues read_statics(const Heap *heap, ClassIndex index, HprofCursor *cursor,
                                const HprofItem *item, Arena *arena) {
    HprofClass record = hprof_item_class(cursor, item, arena);
    Fields names = heap->classes.items[index].statics;
    FieldValues values = {.count = MIN(names.count, record.static_count)};
    values.items = arena_new(arena, values.count, sizeof *values.items);
    for (size_t i = 0; i < values.count; i++)
        values.items[i] = (FieldValue){names.items[i].name, index, record.statics[i].type,
                                       record.statics[i].value, &names.items[i]};
    return values;
}

// Steps through the fields of an instance's record.
typedef struct {
    Query *query;
    const uint8_t *bytes;
    size_t left;
    ClassIndex declarer;
    uint32_t next;
} FieldWalk;

static FieldWalk walk_fields(Query *query, ObjectIndex object, const HprofItem *item) {
    const uint8_t *bytes =
        item->tag == HPROF_INSTANCE ? hprof_window_at(&query->window, item->contents, item->length) : NULL;
    return (FieldWalk){query, bytes, bytes ? item->length : 0, heap_class_index(query->heap, object), 0};
}

static bool next_field(FieldWalk *walk, FieldValue *value) {
    const Class *classes = walk->query->heap->classes.items;
    for (; walk->declarer != NO_CLASS && walk->next == classes[walk->declarer].fields.count; walk->next = 0)
        walk->declarer = classes[walk->declarer].super;
    if (walk->declarer == NO_CLASS) return false;
    const Field *field = &classes[walk->declarer].fields.items[walk->next++];
    unsigned size = hprof_type_bytes(field->type, query_dump(walk->query)->id_bytes);
    if (size > walk->left) return false;
    *value = (FieldValue){field->name, walk->declarer, field->type, hprof_value(walk->bytes, size), field};
    walk->bytes += size;
    walk->left -= size;
    return true;
}

FieldValues values_fields(Query *query, ObjectIndex object, Arena *arena) {
    HprofCursor cursor;
    HprofItem item;
    FieldValues values = {0};
    if (!read_item(query, object, &cursor, &item)) return values;
    if (item.tag == HPROF_CLASS)
        return heap_is_class(query->heap, object) ? read_statics(query->heap, object, &cursor, &item, arena)
                                                  : values;
    FieldWalk walk = walk_fields(query, object, &item), counting = walk;
    for (FieldValue value; next_field(&counting, &value);) values.count++;
    values.items = arena_new(arena, values.count, sizeof *values.items);
    for (size_t i = 0; i < values.count; i++) next_field(&walk, &values.items[i]);
    return values;
}

int64_t values_integer(HprofType type, uint64_t bits) {
    switch (type) {
    case HPROF_BYTE: return (int64_t)(bits ^ 0x80) - 0x80;
    case HPROF_SHORT: return (int16_t)bits;
    case HPROF_INT: return (int32_t)bits;
    default: return (int64_t)bits;
    }
}

bool values_read(Query *query, ObjectIndex object, const FieldHandle *field, uint64_t *bits) {
    if (!field) return false;
    if (field->is_static) {
        Arena arena = {0};
        FieldValues statics = values_fields(query, object, &arena);
        if (field->index < statics.count) *bits = statics.items[field->index].bits;
        arena_destroy(&arena);
        return field->index < statics.count;
    }
    RecentValue *recent = &query->recent[object % RECENT_VALUES];
    if (recent->object == object && recent->bytes_from_end == field->bytes_from_end) {
        *bits = recent->bits;
        return true;
    }
    HprofCursor cursor;
    HprofItem item;
    if (!read_item(query, object, &cursor, &item) || item.tag != HPROF_INSTANCE) return false;
    unsigned size = hprof_type_bytes(field->type, query_dump(query)->id_bytes);
    uint64_t start =
        query->heap->binding.of_class[heap_class_index(query->heap, object)].bytes - field->bytes_from_end;
    const uint8_t *bytes =
        start + size <= item.length ? hprof_window_at(&query->window, item.contents + start, size) : NULL;
    if (!bytes) return false;
    *bits = hprof_value(bytes, size);
    *recent = (RecentValue){object, field->bytes_from_end, *bits};
    return true;
}

int64_t values_number_at(Query *query, ObjectIndex object, const FieldHandle *field, int64_t fallback) {
    if (field && field->type == HPROF_OBJECT) {
        object = heap_follow(query->heap, object, field);
        field = heap_field(query->heap, object, FIELD_BOX_VALUE);
    }
    uint64_t bits;
    bool is_whole =
        field && field->type != HPROF_OBJECT && field->type != HPROF_FLOAT && field->type != HPROF_DOUBLE;
    return is_whole && values_read(query, object, field, &bits) ? values_integer(field->type, bits)
                                                                : fallback;
}

int64_t values_number(Query *query, ObjectIndex object, FieldSet set, int64_t fallback) {
    return values_number_at(query, object, heap_field(query->heap, object, set), fallback);
}

int64_t values_static_number(Query *query, FieldSet set, int64_t fallback) {
    return values_number(query, binding_declarer(&query->heap->binding, set), set, fallback);
}

const uint8_t *values_elements(Query *query, ObjectIndex array, uint64_t first, uint64_t count) {
    HprofCursor cursor;
    HprofItem item;
    if (!read_item(query, array, &cursor, &item) ||
        (item.tag != HPROF_PRIMITIVE_ARRAY && item.tag != HPROF_OBJECT_ARRAY) || first > item.length ||
        count > item.length - first)
        return NULL;
    HprofType type = item.type ? item.type : HPROF_OBJECT;
    uint64_t size = hprof_type_bytes(type, query_dump(query)->id_bytes);
    return type == heap_class(query->heap, array)->element_type
               ? hprof_window_at(&query->window, item.contents + first * size, count * size)
               : NULL;
}

// UTF-16 inside a byte[] keeps the order of the machine that the JVM ran on.
static bool is_big_endian(Query *query) {
    if (!query->knows_byte_order)
        query->is_big_endian = values_static_number(query, FIELD_BIG_ENDIAN_FLAG, 0);
    query->knows_byte_order = true;
    return query->is_big_endian;
}

Span values_span(Query *query, ObjectIndex object) {
    const Heap *heap = query->heap;
    bool is_builder = heap_is(heap, object, CLASSES_STRING_BUILDER);
    bool is_string = is_builder || heap_is(heap, object, CLASSES_STRING);
    ObjectIndex array = is_string ? heap_reference(heap, object, FIELD_STRING_VALUE) : object;
    HprofType type = array == NO_OBJECT ? 0 : heap_class(heap, array)->element_type;
    Span span = {.array = array, .is_text = type == HPROF_CHAR || (type == HPROF_BYTE && is_string)};
    if (!type || type == HPROF_OBJECT || (is_string && !span.is_text)) return (Span){.array = NO_OBJECT};
    span.is_paired =
        type == HPROF_BYTE && is_string && values_number(query, object, FIELD_STRING_CODER, 0) == 1;
    span.count = heap_get(heap, COLUMN_LENGTH, array) >> span.is_paired;
    // Up to JDK 6 and on Dalvik, strings share arrays. Later Android has a count but no offset, with a flag
    // in it.
    int64_t offset =
        is_string && type == HPROF_CHAR ? values_number(query, object, FIELD_STRING_OFFSET, -1) : -1;
    if (is_builder) offset = 0;
    if (offset >= 0) {
        span.first = MIN((uint64_t)offset, span.count);
        span.count =
            MIN((uint64_t)values_number(query, object, FIELD_STRING_COUNT, 0), span.count - span.first);
    }
    return span;
}

uint16_t *values_units(Query *query, Span span) {
    bool is_little = span.is_paired && !is_big_endian(query);
    bool is_wide = span.is_paired || heap_class(query->heap, span.array)->element_type == HPROF_CHAR;
    const uint8_t *bytes =
        values_elements(query, span.array, span.first << span.is_paired, span.count << span.is_paired);
    if (!bytes) return NULL;
    uint16_t *units = memory_new(span.count, sizeof *units);
    for (size_t i = 0; i < span.count; i++) {
        units[i] = is_wide ? hprof_u16(bytes + 2 * i) : bytes[i];
        if (is_little) units[i] = __builtin_bswap16(units[i]);
    }
    return units;
}

const char *values_text(Query *query, Span span, Arena *arena) {
    if (span.count == 0) return values_available(query) ? "" : NULL;
    uint16_t *units = values_units(query, span);
    const char *text = units ? hprof_decode_units(arena, units, span.count) : NULL;
    free(units);
    return text;
}

const char *values_string(Query *query, ObjectIndex string, size_t most, Arena *arena) {
    Span span = values_span(query, string);
    span.count = MIN(span.count, most);
    return span.is_text ? values_text(query, span, arena) : NULL;
}
