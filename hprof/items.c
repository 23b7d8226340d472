#include "hprof/items.h"

#include <inttypes.h>

// Reads numbers one after another. Past the span they are zeros, and `cut` is set.
typedef struct {
    HprofCursor *cursor;
    uint64_t offset;
    bool cut, damaged;
} Reader;

static uint64_t take(Reader *reader, unsigned size) {
    uint64_t offset = reader->offset;
    reader->offset += size;
    const uint8_t *bytes =
        reader->offset <= reader->cursor->end ? hprof_window_at(reader->cursor->window, offset, size) : NULL;
    reader->cut |= !bytes;
    return bytes ? hprof_value(bytes, size) : 0;
}

// With no arena the fields are only stepped over.
static HprofField *take_fields(Reader *reader, uint16_t *count, unsigned name_bytes, bool with_values,
                               Arena *arena) {
    *count = reader->damaged ? 0 : (uint16_t)take(reader, 2);
    HprofField *fields = arena && *count ? arena_new(arena, *count, sizeof *fields) : NULL;
    for (unsigned i = 0; i < *count && !reader->cut && !reader->damaged; i++) {
        HprofField field = {.name = take(reader, name_bytes)};
        field.type = (HprofType)take(reader, 1);
        unsigned size = hprof_type_bytes(field.type, reader->cursor->window->file->id_bytes);
        reader->damaged = size == 0 && !reader->cut;
        if (with_values && size) field.value = take(reader, size);
        if (fields) fields[i] = field;
    }
    return fields;
}

static HprofClass take_class(Reader *reader, HprofId id, Arena *arena) {
    unsigned id_bytes = reader->cursor->window->file->id_bytes;
    HprofClass klass = {.id = id, .trace_serial = (uint32_t)take(reader, 4)};
    klass.super = take(reader, id_bytes);
    klass.loader = take(reader, id_bytes);
    klass.signers = take(reader, id_bytes);
    klass.protection_domain = take(reader, id_bytes);
    reader->offset += 2 * id_bytes;
    klass.instance_bytes = (uint32_t)take(reader, 4);
    klass.constants = take_fields(reader, &klass.constant_count, 2, true, arena);
    klass.statics = take_fields(reader, &klass.static_count, id_bytes, true, arena);
    klass.fields = take_fields(reader, &klass.field_count, id_bytes, false, arena);
    return klass;
}

// The larger an array, the likelier that a cut falls in it and that it is what filled the heap, so it is
// kept.
static void keep_cut_array(Reader *reader, HprofItem *item) {
    const HprofFile *file = reader->cursor->window->file;
    if (item->tag == HPROF_INSTANCE || !file->has_segments || reader->cursor->end != file->size) return;
    if (item->tag == HPROF_OBJECT_ARRAY)
        item->length = (uint32_t)((file->size - item->contents) / file->id_bytes);
    reader->offset = file->size;
}

static void take_object(Reader *reader, HprofItem *item) {
    HprofWindow *window = reader->cursor->window;
    unsigned head_bytes = hprof_object_head_bytes(item->tag, window->file->id_bytes);
    const uint8_t *head = item->offset + head_bytes <= reader->cursor->end
                              ? hprof_window_at(window, item->offset, head_bytes)
                              : NULL;
    reader->cut = !head;
    if (head) reader->offset = hprof_decode_object(head, item->offset, window->file->id_bytes, item);
    reader->damaged = reader->offset == UINT64_MAX;
    if (head && !reader->damaged && reader->offset > reader->cursor->end) keep_cut_array(reader, item);
}

bool hprof_next_with_care(HprofCursor *cursor, HprofItem *item) {
    cursor->stop = HPROF_AT_END;
    if (cursor->offset >= cursor->end) return false;
    unsigned id_bytes = cursor->window->file->id_bytes;
    Reader reader = {.cursor = cursor, .offset = cursor->offset};
    *item = (HprofItem){.tag = (HprofItemTag)take(&reader, 1), .offset = cursor->offset};
    HprofItemShape shape = HPROF_ITEM_SHAPES[item->tag];
    if (hprof_is_object(item->tag)) {
        take_object(&reader, item);
    } else if (item->tag == HPROF_CLASS) {
        item->id = take(&reader, id_bytes);
        take_class(&reader, item->id, NULL);
    } else if (shape.ids > 0) {
        item->id = take(&reader, id_bytes);
        reader.offset += (shape.ids - 1U) * id_bytes + 4U * shape.words;
    } else {
        reader.damaged = !reader.cut;
    }
    if (reader.damaged || reader.cut || reader.offset > cursor->end) {
        cursor->stop = reader.damaged ? HPROF_DAMAGED : HPROF_CUT;
        return false;
    }
    cursor->offset = reader.offset;
    return true;
}

bool hprof_cursor_error(HprofCursor *cursor, Error *error) {
    const uint8_t *tag = hprof_window_at(cursor->window, cursor->offset, 1);
    *error = cursor->window->failure;
    if (error->kind != ERROR_NONE) return false;
    const char *cause = "has a value of an unknown type";
    if (!tag || cursor->stop == HPROF_CUT)
        cause = "runs past the end of its segment";
    else if (*tag != HPROF_CLASS && !hprof_is_object(*tag))
        cause = "is of no known kind";
    return error_input(
        error, "%s: offset %" PRIu64 ": the heap record with tag 0x%02x %s; the file is damaged there",
        cursor->window->file->name, cursor->offset, tag ? *tag : 0, cause);
}

HprofRoot hprof_item_root(HprofCursor *cursor, const HprofItem *item) {
    HprofItemShape shape = HPROF_ITEM_SHAPES[item->tag];
    Reader reader = {.cursor = cursor,
                     .offset = item->offset + 1 + shape.ids * cursor->window->file->id_bytes};
    HprofRoot root = {.object = item->id, .tag = item->tag, .detail = HPROF_NO_FRAME};
    if (shape.words > 0) root.thread_serial = (uint32_t)take(&reader, 4);
    if (shape.words > 1) root.detail = (int32_t)take(&reader, 4);
    return root;
}

HprofClass hprof_item_class(HprofCursor *cursor, const HprofItem *item, Arena *arena) {
    Reader reader = {.cursor = cursor, .offset = item->offset + 1 + cursor->window->file->id_bytes};
    return take_class(&reader, item->id, arena);
}
