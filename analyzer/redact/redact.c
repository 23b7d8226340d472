#include "analyzer/redact/redact.h"

#include "analyzer/heap/names.h"
#include "base/progress.h"
#include "base/text.h"
#include "hprof/items.h"
#include "hprof/outline.h"
#include "hprof/redacted.h"

#include <string.h>

enum { BLOCK_BYTES = 256 * 1024, LENGTH_AT = 5, PLACEHOLDER_TRACE = 1 };

// A byte of 0xFF for each byte of an instance's fields that is kept.
typedef struct {
    uint8_t *usual, *near_suspects;
    size_t size;
    bool is_wrapper, has_cited;
} Masks;

typedef ARRAY(MapEntry) MapEntries;

typedef struct {
    Heap *heap;
    Keep keep;
    HprofOutline outline;
    HprofWindow window;
    unsigned id_bytes;
    Map masks; // by class id
    Map listed_fields;
    ARRAY(uint8_t) pending; // output
    FILE *stream;
    Redaction *redaction;
    Arena arena;
} Copier;

static void flush(Copier *copier) {
    fwrite(copier->pending.items, 1, copier->pending.count, copier->stream);
    copier->redaction->bytes += copier->pending.count;
    progress_advance(copier->pending.count);
    copier->pending.count = 0;
}

// Room in the output, valid until the next call.
static uint8_t *append(Copier *copier, size_t size) {
    if (copier->pending.count >= BLOCK_BYTES) flush(copier);
    ARRAY_RESERVE(&copier->pending, size + 1);
    copier->pending.count += size;
    return copier->pending.items + copier->pending.count - size;
}

static void append_number(Copier *copier, uint64_t number, unsigned size) {
    for (uint8_t *bytes = append(copier, size); size-- > 0; number >>= 8) bytes[size] = (uint8_t)number;
}

// A failed read gives zeros, and stays on the window.
static uint8_t *append_original(Copier *copier, uint64_t offset, size_t size) {
    const uint8_t *bytes = hprof_window_at(&copier->window, offset, size);
    return bytes ? memcpy(append(copier, size), bytes, size) : memset(append(copier, size), 0, size);
}

static void append_span(Copier *copier, uint64_t start, uint64_t end, bool is_kept) {
    for (uint64_t size; start < end; start += size) {
        size = MIN(end - start, BLOCK_BYTES);
        if (is_kept)
            append_original(copier, start, size);
        else
            memset(append(copier, size), 0, size);
    }
}

static void append_record_header(Copier *copier, HprofRecordTag tag, uint32_t length) {
    append_number(copier, tag, 1);
    append_number(copier, 0, 4);
    append_number(copier, length, 4);
}

static int compare_keys(const void *left, const void *right) {
    return COMPARE(((const MapEntry *)left)->key, ((const MapEntry *)right)->key);
}

static int compare_values(const void *left, const void *right) {
    return COMPARE(((const MapEntry *)left)->value_plus_one, ((const MapEntry *)right)->value_plus_one);
}

static MapEntries sorted_entries(const Map *map, int (*compare)(const void *, const void *)) {
    MapEntries entries = {0};
    for (size_t i = 0; i < map->capacity; i++)
        if (map->entries[i].value_plus_one) ARRAY_PUSH(&entries, map->entries[i]);
    ARRAY_SORT(&entries, compare);
    return entries;
}

// Copies the records at the map's offsets, in the file's order: all, or those whose keys are `wanted`.
static uint64_t append_records(Copier *copier, const Map *offsets, const Map *wanted) {
    MapEntries entries = sorted_entries(offsets, compare_values);
    uint64_t count = 0;
    for (const MapEntry *entry = entries.items; entry < entries.items + entries.count; entry++) {
        uint64_t offset = entry->value_plus_one - 1;
        const uint8_t *header = !wanted || map_has(wanted, entry->key)
                                    ? hprof_window_at(&copier->window, offset, HPROF_RECORD_HEADER_BYTES)
                                    : NULL;
        if (header)
            append_span(copier, offset, offset + HPROF_RECORD_HEADER_BYTES + hprof_u32(header + LENGTH_AT),
                        true);
        count += header != NULL;
    }
    free(entries.items);
    return count;
}

static void want_field_names(Copier *copier, Map *wanted, uint64_t offset) {
    HprofCursor cursor = {.window = &copier->window, .offset = offset, .end = copier->heap->dump->size};
    HprofItem item;
    if (offset == 0 || !hprof_next(&cursor, copier->id_bytes, &item) || item.tag != HPROF_CLASS) return;
    Arena arena = {0};
    HprofClass klass = hprof_item_class(&cursor, &item, &arena);
    for (unsigned i = 0; i < klass.static_count; i++) map_put(wanted, klass.statics[i].name, 1);
    for (unsigned i = 0; i < klass.field_count; i++) map_put(wanted, klass.fields[i].name, 1);
    arena_destroy(&arena);
}

// The symbol table has every string literal too, so only the names of classes, fields and frames are kept.
static Map find_wanted_symbols(Copier *copier) {
    HprofOutline *outline = &copier->outline;
    Map wanted = {0};
    for (size_t i = 0; i < outline->class_names.capacity; i++)
        if (outline->class_names.entries[i].value_plus_one)
            map_put(&wanted, outline->class_names.entries[i].value_plus_one - 1, 1);
    for (ClassIndex i = 0; i < copier->heap->classes.count; i++)
        want_field_names(copier, &wanted, heap_get(copier->heap, COLUMN_OFFSET, i));
    MapEntries frames = sorted_entries(&outline->frames, compare_values);
    for (size_t i = 0; i < frames.count; i++) {
        // After its own id come the method, the signature and the source file.
        const uint8_t *body =
            hprof_window_at(&copier->window, frames.items[i].value_plus_one - 1 + HPROF_RECORD_HEADER_BYTES,
                            4 * copier->id_bytes);
        for (unsigned k = 1; body && k < 4; k++)
            map_put(&wanted, hprof_id(body + k * copier->id_bytes, copier->id_bytes), 1);
    }
    free(frames.items);
    // Android names its heaps.
    for (size_t i = 0; copier->heap->dump->is_android && i < outline->symbols.capacity; i++) {
        const MapEntry *entry = &outline->symbols.entries[i];
        const char *text =
            entry->value_plus_one ? hprof_outline_symbol(outline, entry->key, &copier->arena) : NULL;
        if (text && text_has_word("default app zygote image", text)) map_put(&wanted, entry->key, 1);
    }
    return wanted;
}

static void append_names(Copier *copier) {
    const HprofOutline *outline = &copier->outline;
    Map wanted = find_wanted_symbols(copier);
    copier->redaction->symbols_kept = append_records(copier, &outline->symbols, &wanted);
    copier->redaction->symbols_dropped = outline->symbols.count - copier->redaction->symbols_kept;
    map_destroy(&wanted);
    MapEntries serials = sorted_entries(&outline->class_ids, compare_keys);
    for (const MapEntry *entry = serials.items; entry < serials.items + serials.count; entry++) {
        append_record_header(copier, HPROF_LOAD_CLASS, 8 + 2 * copier->id_bytes);
        append_number(copier, entry->key, 4);
        append_number(copier, entry->value_plus_one - 1, copier->id_bytes);
        append_number(copier, PLACEHOLDER_TRACE, 4);
        append_number(copier, map_get(&outline->class_names, entry->value_plus_one - 1), copier->id_bytes);
    }
    free(serials.items);
    append_records(copier, &outline->frames, NULL);
    append_records(copier, &outline->traces, NULL);
}

// Also lists what is kept of the application, for its owner to see.
static KeepScope decide_field(Copier *copier, ClassIndex declarer, const Field *field, bool is_static) {
    Heap *heap = copier->heap;
    KeepScope scope = keep_field(&copier->keep, declarer, field, is_static);
    const char *class_name = heap->classes.items[declarer].name;
    if (scope == KEEP_NOWHERE || field->type == HPROF_OBJECT ||
        heap_origin(heap, class_name) == ORIGIN_PLATFORM)
        return scope;
    const char *name = arena_format(&heap->arena, "%s.%s", class_name, field->name);
    if (map_add(&copier->listed_fields, map_text_key(name), 1) == 1)
        ARRAY_PUSH(&copier->redaction->fields, name);
    return scope;
}

static ClassIndex find_class(Heap *heap, HprofId id) {
    ObjectIndex object = heap_find(heap, id);
    return heap_is_class(heap, object) ? object : NO_CLASS;
}

static const Masks *masks_of(Copier *copier, HprofId class_id) {
    uint64_t known = map_get(&copier->masks, class_id);
    if (known != MAP_MISSING) return (const Masks *)(uintptr_t)known;
    const Class *classes = copier->heap->classes.items;
    ClassIndex index = find_class(copier->heap, class_id);
    Masks *masks = arena_new(&copier->arena, 1, sizeof *masks);
    size_t most = 0;
    for (ClassIndex at = index; at != NO_CLASS; at = classes[at].super)
        most += classes[at].fields.count * sizeof(uint64_t);
    masks->usual = arena_new(&copier->arena, most, 1);
    masks->near_suspects = arena_new(&copier->arena, most, 1);
    masks->is_wrapper = index != NO_CLASS && keep_is_wrapper(&classes[index]);
    for (ClassIndex at = index; at != NO_CLASS; at = classes[at].super) {
        for (const Field *field = classes[at].fields.items;
             field < classes[at].fields.items + classes[at].fields.count; field++) {
            KeepScope scope = decide_field(copier, at, field, false);
            unsigned size = hprof_type_bytes(field->type, copier->id_bytes);
            memset(masks->usual + masks->size, scope == KEEP_EVERYWHERE ? UINT8_MAX : 0, size);
            memset(masks->near_suspects + masks->size, scope != KEEP_NOWHERE ? UINT8_MAX : 0, size);
            masks->has_cited |= scope == KEEP_NEAR_SUSPECTS;
            masks->size += size;
        }
    }
    map_put(&copier->masks, class_id, (uintptr_t)masks);
    return masks;
}

static void append_instance(Copier *copier, const HprofItem *item) {
    const Masks *masks = masks_of(copier, item->class_id);
    bool is_whole = masks->is_wrapper && keep_wrapper(&copier->keep, item->id);
    const uint8_t *restrict mask =
        masks->has_cited && map_has(&copier->keep.neighbours, item->id) ? masks->near_suspects : masks->usual;
    size_t head = item->contents - item->offset, size = MIN(masks->size, item->length);
    uint8_t *restrict fields = append_original(copier, item->offset, head + size) + head;
    for (size_t i = 0; i < size && !is_whole; i++) fields[i] &= mask[i];
    append_span(copier, size, item->length, false);
}

static void append_class(Copier *copier, HprofCursor *cursor, const HprofItem *item) {
    Arena arena = {0};
    HprofClass klass = hprof_item_class(cursor, item, &arena);
    ClassIndex index = find_class(copier->heap, item->id);
    // A second record of one class may not agree with the first.
    bool is_known = index != NO_CLASS && heap_get(copier->heap, COLUMN_OFFSET, index) == item->offset;
    Fields statics = is_known ? copier->heap->classes.items[index].statics : (Fields){0};
    // The tag, seven ids, the trace, the instance size and the count of constants.
    uint8_t *at = append_original(copier, item->offset, cursor->offset - item->offset) + 1 +
                  7 * copier->id_bytes + 4 + 4 + 2;
    for (unsigned i = 0; i < klass.constant_count + klass.static_count; i++) {
        bool is_static = i >= klass.constant_count;
        unsigned place = i - klass.constant_count;
        HprofType type = is_static ? klass.statics[place].type : klass.constants[i].type;
        unsigned size = hprof_type_bytes(type, copier->id_bytes);
        // The count of statics, a name or an index, and the type.
        at += (is_static && place == 0 ? 2 : 0) + (is_static ? copier->id_bytes : 2) + 1;
        bool is_kept = type == HPROF_OBJECT ||
                       (is_static && place < statics.count &&
                        decide_field(copier, index, &statics.items[place], true) != KEEP_NOWHERE);
        if (!is_kept) memset(at, 0, size);
        at += size;
    }
    arena_destroy(&arena);
}

// The last segment of a truncated dump keeps its length, and so the copy is truncated too.
static bool append_segment(Copier *copier, HprofSpan span, bool may_be_cut, Error *error) {
    append_original(copier, span.start - HPROF_RECORD_HEADER_BYTES, HPROF_RECORD_HEADER_BYTES);
    HprofCursor cursor = {.window = &copier->window, .offset = span.start, .end = span.end};
    for (HprofItem item; hprof_next(&cursor, copier->id_bytes, &item);) {
        if (item.tag == HPROF_INSTANCE) {
            append_instance(copier, &item);
        } else if (item.tag == HPROF_CLASS) {
            append_class(copier, &cursor, &item);
        } else if (item.tag == HPROF_PRIMITIVE_ARRAY) {
            bool is_kept = map_has(&copier->keep.arrays, item.id);
            ++*(is_kept ? &copier->redaction->arrays_kept : &copier->redaction->arrays_blanked);
            append_span(copier, item.offset, item.contents, true);
            append_span(copier, item.contents, cursor.offset, is_kept);
        } else {
            append_span(copier, item.offset, cursor.offset, true);
        }
    }
    return cursor.stop == HPROF_AT_END || may_be_cut || hprof_cursor_error(&cursor, error);
}

static bool append_dump(Copier *copier, Error *error) {
    const HprofOutline *outline = &copier->outline;
    append_original(copier, 0, HPROF_HEADER_BYTES);
    uint8_t mark[HPROF_MOST_MARK_BYTES];
    size_t mark_bytes = hprof_redacted_mark(copier->id_bytes, mark);
    memcpy(append(copier, mark_bytes), mark, mark_bytes);
    append_names(copier);
    for (size_t i = 0; i < outline->segments.count && !ferror(copier->stream); i++)
        if (!append_segment(copier, outline->segments.items[i],
                            outline->is_truncated && i + 1 == outline->segments.count, error))
            return false;
    const uint8_t *tag =
        hprof_window_at(&copier->window, outline->segments.items[0].start - HPROF_RECORD_HEADER_BYTES, 1);
    if (tag && *tag == HPROF_SEGMENT && !outline->is_truncated) append_record_header(copier, HPROF_END, 0);
    flush(copier);
    *error = copier->window.failure;
    return error->kind == ERROR_NONE;
}

bool redact_write(Heap *heap, FILE *stream, Redaction *redaction, Error *error) {
    *redaction = (Redaction){0};
    Copier copier = {heap,
                     keep_decide(heap),
                     .window.file = heap->dump,
                     .id_bytes = heap->dump->id_bytes,
                     .stream = stream,
                     .redaction = redaction};
    progress_begin("Redacting", heap->dump->size);
    bool ok = hprof_outline_read(&copier.outline, heap->dump, (unsigned)heap->summary.dump_number, error) &&
              append_dump(&copier, error);
    hprof_outline_destroy(&copier.outline);
    hprof_window_destroy(&copier.window);
    keep_destroy(&copier.keep);
    map_destroy(&copier.masks);
    map_destroy(&copier.listed_fields);
    free(copier.pending.items);
    arena_destroy(&copier.arena);
    return ok;
}
