#include "analyzer/redact/redact.h"

#include "analyzer/heap/column_cursor.h"
#include "analyzer/redact/slots.h"
#include "base/progress.h"
#include "hprof/items.h"
#include "hprof/outline.h"
#include "hprof/redacted.h"

#include <assert.h>
#include <string.h>

enum { BLOCK_BYTES = 256 * 1024, PLACEHOLDER_TRACE = 1 };

// A reference field that is not to show which shared box it points to.
typedef struct {
    uint32_t offset;
    bool is_weak;
} Reference;

// How the instances of a class are copied.
typedef struct {
    uint8_t *usual, *near_suspects; // a byte of 0xFF for each byte of the fields that is kept
    size_t size;
    bool is_box, has_cited;
    Reference *references;
    uint32_t children[2]; // the offsets of a tree node's
    uint32_t hash_end;    // the offset after a hashed node's hash, or 0
    unsigned reference_count, child_count;
} Masks;

typedef LONG_ARRAY(MapEntry) MapEntries;
typedef LONG_ARRAY(uint64_t) Offsets;

typedef struct {
    Query *query;
    Keep keep;
    SharedBoxes boxes;
    Slots slots;
    uint64_t next_object; // the likely number of the next, since the index has them in the order of the dump
    ColumnCursor addresses;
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

static void put_number(uint8_t *bytes, uint64_t number, unsigned size) {
    for (; size-- > 0; number >>= 8) bytes[size] = (uint8_t)number;
}

static void append_number(Copier *copier, uint64_t number, unsigned size) {
    put_number(append(copier, size), number, size);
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
        if (map->entries[i].value_plus_one) LONG_ARRAY_PUSH(&entries, map->entries[i]);
    LONG_ARRAY_SORT(&entries, compare);
    return entries;
}

static bool append_record(Copier *copier, uint64_t offset) {
    const uint8_t *header = hprof_window_at(&copier->window, offset, HPROF_RECORD_HEADER_BYTES);
    if (header)
        append_span(copier, offset, offset + HPROF_RECORD_HEADER_BYTES + hprof_record_length(header), true);
    return header;
}

// Copies the records at the map's offsets, in the file's order: all, or those whose keys are `wanted`.
static uint64_t append_records(Copier *copier, const Map *offsets, const Map *wanted) {
    MapEntries entries = sorted_entries(offsets, compare_values);
    uint64_t count = 0;
    for (const MapEntry *entry = entries.items; entry < entries.items + entries.count; entry++)
        if (!wanted || map_has(wanted, entry->key)) count += append_record(copier, entry->value_plus_one - 1);
    pages_free(entries.items);
    return count;
}

static int compare_offsets(const void *left, const void *right) {
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

// The offsets of the frames' records, in the file's order.
static Offsets list_frames(const HprofOutline *outline) {
    Offsets offsets = {0};
    for (size_t i = 0; i < outline->numbered_frames.count; i++)
        if (outline->numbered_frames.items[i]) LONG_ARRAY_PUSH(&offsets, outline->numbered_frames.items[i]);
    for (size_t i = 0; i < outline->frames.capacity; i++)
        if (outline->frames.entries[i].value_plus_one)
            LONG_ARRAY_PUSH(&offsets, outline->frames.entries[i].value_plus_one - 1);
    LONG_ARRAY_SORT(&offsets, compare_offsets);
    return offsets;
}

static void want_field_names(Copier *copier, Map *wanted, uint64_t offset) {
    HprofCursor cursor = {
        .window = &copier->window, .offset = offset, .end = query_dump(copier->query)->size};
    HprofItem item;
    if (offset == 0 || !hprof_next(&cursor, copier->id_bytes, &item) || item.tag != HPROF_CLASS) return;
    Arena arena = {0};
    HprofClass klass = hprof_item_class(&cursor, &item, &arena);
    for (unsigned i = 0; i < klass.static_count; i++) map_put(wanted, klass.statics[i].name, 1);
    for (unsigned i = 0; i < klass.field_count; i++) map_put(wanted, klass.fields[i].name, 1);
    arena_destroy(&arena);
}

// The symbol table has every string literal too, so only the names of classes, fields and frames are kept.
static Map find_wanted_symbols(Copier *copier, Offsets frames) {
    HprofOutline *outline = &copier->outline;
    Map wanted = {0};
    for (size_t i = 0; i < outline->class_names.capacity; i++)
        if (outline->class_names.entries[i].value_plus_one)
            map_put(&wanted, outline->class_names.entries[i].value_plus_one - 1, 1);
    for (ClassIndex i = 0; i < copier->query->heap->classes.count; i++)
        want_field_names(copier, &wanted, heap_get(copier->query->heap, COLUMN_OFFSET, i));
    for (size_t i = 0; i < frames.count; i++) {
        // After its own id come the method, the signature and the source file.
        const uint8_t *body = hprof_window_at(&copier->window, frames.items[i] + HPROF_RECORD_HEADER_BYTES,
                                              4 * copier->id_bytes);
        for (unsigned k = 1; body && k < 4; k++)
            map_put(&wanted, hprof_id(body + k * copier->id_bytes, copier->id_bytes), 1);
    }
    // Android names its heaps.
    for (size_t i = 0; query_dump(copier->query)->is_android && i < outline->symbols.capacity; i++) {
        const MapEntry *entry = &outline->symbols.entries[i];
        const char *text =
            entry->value_plus_one ? hprof_outline_symbol(outline, entry->key, &copier->arena) : NULL;
        if (text && knowledge_has_word(copier->query->heap->knowledge, WORDS_HEAP_NAMES, text))
            map_put(&wanted, entry->key, 1);
    }
    return wanted;
}

static void append_names(Copier *copier) {
    const HprofOutline *outline = &copier->outline;
    Offsets frames = list_frames(outline);
    Map wanted = find_wanted_symbols(copier, frames);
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
    pages_free(serials.items);
    for (size_t i = 0; i < frames.count; i++) append_record(copier, frames.items[i]);
    pages_free(frames.items);
    append_records(copier, &outline->traces, NULL);
}

// Also lists what is kept of the application, for its owner to see.
static KeepScope decide_field(Copier *copier, ClassIndex declarer, const Field *field, bool is_static) {
    const Heap *heap = copier->query->heap;
    KeepScope scope = keep_field(&copier->keep, declarer, field, is_static);
    const char *class_name = heap->classes.items[declarer].name;
    if (scope == KEEP_NOWHERE || heap_origin(heap, class_name) == ORIGIN_PLATFORM) return scope;
    const char *name = arena_format(&copier->query->arena, "%s.%s", class_name, field->name);
    if (map_add(&copier->listed_fields, map_text_key(name), 1) == 1)
        ARRAY_PUSH(&copier->redaction->fields, name);
    return scope;
}

static ClassIndex find_class(const Heap *heap, HprofId id) {
    ObjectIndex object = heap_find(heap, id);
    return heap_is_class(heap, object) ? object : NO_CLASS;
}

static void mask_field(Copier *copier, Masks *masks, ClassIndex declarer, const Field *field) {
    const Binding *binding = &copier->query->heap->binding;
    KeepScope scope = decide_field(copier, declarer, field, false);
    if (field->type == HPROF_OBJECT) {
        if (scope == KEEP_NOWHERE)
            masks->references[masks->reference_count++] = (Reference){
                (uint32_t)masks->size, binding_has_field(binding, FIELD_REFERENT, declarer, field)};
        if (masks->child_count < COUNT_OF(masks->children) &&
            binding_has_field(binding, FIELD_TREE_CHILDREN, declarer, field))
            masks->children[masks->child_count++] = (uint32_t)masks->size;
        scope = KEEP_EVERYWHERE;
    }
    unsigned size = hprof_type_bytes(field->type, copier->id_bytes);
    memset(masks->usual + masks->size, scope == KEEP_EVERYWHERE ? UINT8_MAX : 0, size);
    memset(masks->near_suspects + masks->size, scope != KEEP_NOWHERE ? UINT8_MAX : 0, size);
    masks->has_cited |= scope == KEEP_NEAR_SUSPECTS;
    masks->size += size;
    if (field->type == HPROF_INT && binding_has_field(binding, FIELD_NODE_HASH, declarer, field))
        masks->hash_end = (uint32_t)masks->size;
}

static const Masks *masks_of(Copier *copier, HprofId class_id) {
    uint64_t known = map_get(&copier->masks, class_id);
    if (known != MAP_MISSING) return (const Masks *)(uintptr_t)known;
    const Binding *binding = &copier->query->heap->binding;
    const Class *classes = copier->query->heap->classes.items;
    ClassIndex index = find_class(copier->query->heap, class_id);
    BoundClass bound = index == NO_CLASS ? (BoundClass){0} : binding->of_class[index];
    Masks *masks = arena_new(&copier->arena, 1, sizeof *masks);
    masks->usual = arena_new(&copier->arena, bound.bytes, 1);
    masks->near_suspects = arena_new(&copier->arena, bound.bytes, 1);
    masks->references = arena_new(&copier->arena, bound.references, sizeof(Reference));
    // A subclass of an atomic may have fields of its own.
    const FieldHandle *value =
        index == NO_CLASS ? NULL : binding_field(binding, index, FIELD_BOX_VALUE, false);
    masks->is_box = value && value->declarer == index;
    for (ClassIndex at = index; at != NO_CLASS; at = classes[at].super)
        for (uint32_t i = 0; i < classes[at].fields.count; i++)
            mask_field(copier, masks, at, &classes[at].fields.items[i]);
    assert(masks->size == bound.bytes);
    map_put(&copier->masks, class_id, (uintptr_t)masks);
    return masks;
}

// Rewrites the id at `bytes` if it is a shared box's.
__attribute__((always_inline)) static inline void hide_box(Copier *copier, uint8_t *bytes, HprofId source,
                                                           bool is_weak) {
    HprofId id = hprof_id(bytes, copier->id_bytes);
    if (!id || !shared_boxes_have(&copier->boxes, id)) return;
    put_number(bytes,
               is_weak ? shared_boxes_first(&copier->boxes, id)
                       : shared_boxes_next(&copier->boxes, source, id),
               copier->id_bytes);
}

// Which child of a search tree's node is which shows the order of the keys.
static void sort_children(const Copier *copier, const Masks *masks, uint8_t *fields) {
    uint8_t *left = fields + masks->children[0], *right = fields + masks->children[1];
    HprofId first = hprof_id(left, copier->id_bytes), second = hprof_id(right, copier->id_bytes);
    put_number(left, MIN(first, second), copier->id_bytes);
    put_number(right, MAX(first, second), copier->id_bytes);
}

static void append_instance(Copier *copier, const HprofItem *item) {
    const Masks *masks = masks_of(copier, item->class_id);
    bool is_whole = masks->is_box && map_has(&copier->keep.numbers, item->id);
    const uint8_t *restrict mask =
        masks->has_cited && map_has(&copier->keep.neighbours, item->id) ? masks->near_suspects : masks->usual;
    size_t head = item->contents - item->offset, size = MIN(masks->size, item->length);
    uint8_t *restrict fields = append_original(copier, item->offset, head + size) + head;
    // Before the mask is applied, since reading an id from bytes that were just written one by one is slow.
    for (unsigned i = 0, count = size == masks->size ? masks->reference_count : 0; i < count; i++)
        hide_box(copier, fields + masks->references[i].offset, item->id, masks->references[i].is_weak);
    for (size_t i = 0; i < size && !is_whole; i++) fields[i] &= mask[i];
    if (masks->hash_end && masks->hash_end <= size && map_has(&copier->keep.equal_keys, item->id))
        fields[masks->hash_end - 1] = 1;
    if (masks->child_count == COUNT_OF(masks->children) && size == masks->size)
        sort_children(copier, masks, fields);
    append_span(copier, size, item->length, false);
}

static ObjectIndex find_array(Copier *copier, HprofId id) {
    const Heap *heap = copier->query->heap;
    if (copier->next_object < heap->object_count &&
        column_cursor_get(&copier->addresses, copier->next_object) == id)
        return (ObjectIndex)copier->next_object;
    ObjectIndex found = heap_find(heap, id);
    if (found != NO_OBJECT) copier->next_object = found;
    return found;
}

static void append_object_array(Copier *copier, const HprofItem *item, uint64_t end) {
    unsigned size = copier->id_bytes;
    bool is_cache = map_has(&copier->boxes.caches, item->id);
    append_span(copier, item->offset, is_cache ? end : item->contents, true);
    if (is_cache) return;
    bool is_rearranged = slots_rearrange(&copier->slots, &copier->window, item, find_array(copier, item->id));
    uint64_t count = is_rearranged ? copier->slots.elements.count : item->length;
    for (uint64_t first = 0, part; first < count; first += part) {
        part = MIN(count - first, BLOCK_BYTES / size);
        uint8_t *bytes = is_rearranged ? append(copier, part * size)
                                       : append_original(copier, item->contents + first * size, part * size);
        for (uint64_t i = 0; i < part; i++) {
            if (is_rearranged) put_number(bytes + i * size, copier->slots.elements.items[first + i], size);
            hide_box(copier, bytes + i * size, item->id, false);
        }
    }
    append_span(copier, item->contents + count * size, end, false);
}

static void append_primitive_array(Copier *copier, const HprofItem *item, uint64_t end) {
    KeptBytes kept = keep_bytes(&copier->keep, item->id);
    ++*(kept.end ? &copier->redaction->arrays_kept : &copier->redaction->arrays_blanked);
    uint64_t first_kept = MIN(item->contents + kept.first, end),
             end_kept = MIN(item->contents + kept.end, end);
    append_span(copier, item->offset, item->contents, true);
    append_span(copier, item->contents, first_kept, false);
    append_span(copier, first_kept, end_kept, true);
    append_span(copier, end_kept, end, false);
}

// A root has its object's id straight after the tag. So has an array that Android emptied.
static void append_other(Copier *copier, const HprofItem *item, uint64_t end) {
    uint8_t *bytes = append_original(copier, item->offset, end - item->offset);
    if (end - item->offset > copier->id_bytes) hide_box(copier, bytes + 1, 0, false);
}

static void append_class(Copier *copier, HprofCursor *cursor, const HprofItem *item) {
    Arena arena = {0};
    HprofClass klass = hprof_item_class(cursor, item, &arena);
    ClassIndex index = find_class(copier->query->heap, item->id);
    // A second record of one class may not agree with the first.
    bool is_known = index != NO_CLASS && heap_get(copier->query->heap, COLUMN_OFFSET, index) == item->offset;
    Fields statics = is_known ? copier->query->heap->classes.items[index].statics : (Fields){0};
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
        const Field *field = is_static && place < statics.count ? &statics.items[place] : NULL;
        bool is_kept =
            field && (decide_field(copier, index, field, true) != KEEP_NOWHERE ||
                      binding_has_field(&copier->query->heap->binding, FIELD_SHARED_BOXES, index, field));
        if (!is_kept && type == HPROF_OBJECT) hide_box(copier, at, item->id, false);
        if (!is_kept && type != HPROF_OBJECT) memset(at, 0, size);
        at += size;
    }
    arena_destroy(&arena);
}

// The last segment of a truncated dump keeps its length, and so the copy is truncated too.
static bool append_segment(Copier *copier, HprofSpan span, bool may_be_cut, Error *error) {
    append_original(copier, span.start - HPROF_RECORD_HEADER_BYTES, HPROF_RECORD_HEADER_BYTES);
    HprofCursor cursor = {.window = &copier->window, .offset = span.start, .end = span.end};
    for (HprofItem item; hprof_next(&cursor, copier->id_bytes, &item);) {
        switch (item.tag) {
        case HPROF_INSTANCE: append_instance(copier, &item); break;
        case HPROF_CLASS: append_class(copier, &cursor, &item); break;
        case HPROF_OBJECT_ARRAY: append_object_array(copier, &item, cursor.offset); break;
        case HPROF_PRIMITIVE_ARRAY: append_primitive_array(copier, &item, cursor.offset); break;
        default: append_other(copier, &item, cursor.offset);
        }
        copier->next_object += hprof_is_object(item.tag);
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

bool redact_write(Query *query, FILE *stream, Redaction *redaction, Error *error) {
    *redaction = (Redaction){0};
    Copier copier = {query,
                     keep_decide(query),
                     shared_boxes_find(query->heap),
                     .addresses.column = &query->heap->columns[COLUMN_ADDRESS],
                     .window.file = query_dump(query),
                     .id_bytes = query_dump(query)->id_bytes,
                     .stream = stream,
                     .redaction = redaction};
    copier.slots = slots_find(query, &copier.boxes);
    query_begin_step(query, "Redacting", query_dump(query)->size);
    bool ok = hprof_outline_read(&copier.outline, query_dump(query),
                                 (unsigned)query->heap->summary.dump_number, error) &&
              append_dump(&copier, error);
    hprof_outline_destroy(&copier.outline);
    hprof_window_destroy(&copier.window);
    keep_destroy(&copier.keep);
    slots_destroy(&copier.slots);
    shared_boxes_destroy(&copier.boxes);
    map_destroy(&copier.masks);
    map_destroy(&copier.listed_fields);
    free(copier.pending.items);
    arena_destroy(&copier.arena);
    return ok;
}
