#include "hprof/outline.h"

#include "hprof/items.h"
#include "hprof/names.h"

#include <inttypes.h>
#include <string.h>

// Longer names are cut. Any number of classes and fields may share one, and the index has a copy for each.
enum { LONGEST_SYMBOL = 2048 };

typedef struct {
    HprofOutline *outline;
    unsigned wanted_dump;
    uint64_t offset, frame_count;
    bool in_dump; // segments have come and their end record has not
} Walk;

static bool is_known_tag(uint8_t tag) {
    return (tag >= HPROF_UTF8 && tag <= HPROF_LAST_AGENT_RECORD) || tag == HPROF_SEGMENT || tag == HPROF_END;
}

// Dumps joined with `cat` repeat the header.
static bool header_repeats_at(HprofOutline *outline, uint64_t offset) {
    const uint8_t *bytes = hprof_window_at(&outline->window, offset, HPROF_HEADER_BYTES);
    return bytes && memcmp(bytes, HPROF_MAGIC, strlen(HPROF_MAGIC)) == 0 &&
           hprof_u32(bytes + HPROF_ID_BYTES_AT) == outline->window.file->id_bytes;
}

// Up to JDK 8 the length is filled in afterwards, so an interrupted dump has a zero there, and a single
// record above 4 GiB has its length wrapped. Both run to the end of the file.
static uint64_t true_heap_length(HprofOutline *outline, uint8_t tag, uint64_t body, uint32_t length) {
    uint64_t rest = outline->window.file->size - body;
    if (tag == HPROF_HEAP_DUMP && (uint32_t)rest == length) return rest;
    const uint8_t *next = length == 0 ? hprof_window_at(&outline->window, body, 1) : NULL;
    return next && *next != HPROF_SEGMENT && *next != HPROF_END ? UINT64_MAX / 2 : length;
}

static void add_segment(Walk *walk, uint8_t tag, uint64_t body, uint64_t end) {
    HprofOutline *outline = walk->outline;
    uint64_t size = outline->window.file->size;
    bool starts_dump = !walk->in_dump;
    outline->dump_count += starts_dump;
    walk->in_dump = tag == HPROF_SEGMENT;
    if (walk->wanted_dump && walk->wanted_dump != outline->dump_count) return;
    if (starts_dump) outline->segments.count = 0;
    outline->dump_number = outline->dump_count;
    outline->is_truncated = walk->in_dump || end > size;
    ARRAY_PUSH(&outline->segments, (HprofSpan){body, MIN(end, size)});
}

// A later dump may reuse the ids of the wanted one, so after that one no entry is replaced.
static bool is_past_wanted(const Walk *walk) {
    return walk->wanted_dump && walk->outline->dump_count >= walk->wanted_dump && !walk->in_dump;
}

static void remember(const Walk *walk, Map *map, uint64_t key, uint64_t value) {
    if (value == MAP_MISSING) return;
    if (is_past_wanted(walk))
        map_put_first(map, key, value);
    else
        map_put(map, key, value);
}

static void remember_frame(Walk *walk, HprofId id, uint64_t offset) {
    enum { LOW_IDS = 65536 };
    HprofOutline *outline = walk->outline;
    if (id >= LOW_IDS + 2 * walk->frame_count++ || map_has(&outline->frames, id)) {
        remember(walk, &outline->frames, id, offset);
        return;
    }
    while (outline->numbered_frames.count <= id) LONG_ARRAY_PUSH(&outline->numbered_frames, 0);
    uint64_t *known = &outline->numbered_frames.items[id];
    if (!*known || !is_past_wanted(walk)) *known = offset;
}

static bool read_named_record(Walk *walk, uint8_t tag, uint64_t offset, uint32_t length, Error *error) {
    HprofOutline *outline = walk->outline;
    unsigned id_bytes = outline->window.file->id_bytes, least;
    switch (tag) {
    case HPROF_UTF8: least = id_bytes; break;
    case HPROF_LOAD_CLASS: least = 8 + 2 * id_bytes; break;
    case HPROF_FRAME: least = 8 + 4 * id_bytes; break;
    case HPROF_TRACE: least = 12; break;
    default: return true;
    }
    if (length < least)
        return error_input(error,
                           "%s: offset %" PRIu64 ": a record of type 0x%02x has %u bytes, but needs %u",
                           outline->window.file->name, offset, tag, length, least);
    const uint8_t *body = hprof_window_at(&outline->window, offset + HPROF_RECORD_HEADER_BYTES, least);
    if (!body) return true;
    if (tag == HPROF_TRACE) {
        remember(walk, &outline->traces, hprof_u32(body), offset);
    } else if (tag == HPROF_LOAD_CLASS) {
        HprofId class_id = hprof_id(body + 4, id_bytes);
        remember(walk, &outline->class_ids, hprof_u32(body), class_id);
        remember(walk, &outline->class_names, class_id, hprof_id(body + 8 + id_bytes, id_bytes));
    } else if (tag == HPROF_FRAME) {
        remember_frame(walk, hprof_id(body, id_bytes), offset);
    } else {
        remember(walk, &outline->symbols, hprof_id(body, id_bytes), offset);
    }
    return true;
}

static bool starts_with_item(HprofOutline *outline, uint64_t body) {
    const uint8_t *tag = hprof_window_at(&outline->window, body, 1);
    return tag && (HPROF_ITEM_SHAPES[*tag].ids > 0 || *tag == HPROF_CLASS || hprof_is_object(*tag));
}

// A record from a newer writer can be skipped if its length leads to one that we know. But it must not be a
// segment whose tag was damaged.
static bool can_skip(Walk *walk, uint8_t tag, uint64_t body, uint64_t end) {
    HprofOutline *outline = walk->outline;
    if (tag == 0 || walk->in_dump || starts_with_item(outline, body)) return false;
    const uint8_t *next = hprof_window_at(&outline->window, end, 1);
    return next ? is_known_tag(*next) : end == outline->window.file->size;
}

// Text after a dump may start with a byte that is also a tag, such as a comma or a form feed.
static bool is_stray_text(Walk *walk, uint8_t tag, uint64_t body, uint32_t length) {
    if (walk->outline->dump_count == 0 || walk->in_dump || length == 0) return false;
    if (tag != HPROF_SEGMENT && tag != HPROF_HEAP_DUMP)
        return body + length > walk->outline->window.file->size;
    const uint8_t *header = hprof_window_at(&walk->outline->window, walk->offset, HPROF_RECORD_HEADER_BYTES);
    size_t printable = 0;
    for (size_t i = 1; header && i < HPROF_RECORD_HEADER_BYTES; i++)
        printable += header[i] >= '\t' && header[i] <= '~';
    return printable == HPROF_RECORD_HEADER_BYTES - 1 ||
           (body < walk->outline->window.file->size && !starts_with_item(walk->outline, body));
}

// Only names, frames and traces may stand between the segments of a dump. Anything else is damage
// that happens to start with a tag.
static bool fits_among_segments(const Walk *walk, uint8_t tag, uint32_t length) {
    enum { LONGEST_NAME_RECORD = 8 + UINT16_MAX };
    return tag != HPROF_END &&
           (!walk->in_dump || tag == HPROF_TRACE || (tag < HPROF_TRACE && length <= LONGEST_NAME_RECORD));
}

// Returns false, with the cause, at bytes that are no record. `walk->offset` is where it stopped.
static bool walk_records(Walk *walk, Error *error) {
    HprofOutline *outline = walk->outline;
    const HprofFile *file = outline->window.file;
    for (const uint8_t *header;
         (header = hprof_window_at(&outline->window, walk->offset, HPROF_RECORD_HEADER_BYTES));) {
        uint8_t tag = header[0];
        uint32_t length = hprof_record_length(header);
        uint64_t offset = walk->offset, body = offset + HPROF_RECORD_HEADER_BYTES, end = body + length;
        if (is_known_tag(tag) && is_stray_text(walk, tag, body, length)) return true;
        if (tag == HPROF_SEGMENT || tag == HPROF_HEAP_DUMP) {
            end = body + true_heap_length(outline, tag, body, length);
            add_segment(walk, tag, body, end);
        } else if (tag == HPROF_END && length == 0) {
            if (walk->in_dump && outline->dump_number == outline->dump_count) outline->is_truncated = false;
            walk->in_dump = false;
        } else if (is_known_tag(tag) && fits_among_segments(walk, tag, length)) {
            if (end <= file->size && !read_named_record(walk, tag, offset, length, error)) return false;
        } else if (header_repeats_at(outline, offset)) {
            end = offset + HPROF_HEADER_BYTES;
            walk->in_dump = false;
        } else if (!can_skip(walk, tag, body, end)) {
            return error_input(
                error, "%s: offset %" PRIu64 ": unknown record type 0x%02x; the file is damaged there",
                file->name, offset, tag);
        }
        walk->offset = end;
    }
    return true;
}

static bool refuse_without_heap(const HprofFile *file, Error *error) {
    if (file->damage.cause != HPROF_SOUND)
        return error_input(error, "%s: offset %" PRIu64 ": the file is damaged before any heap data: %s",
                           file->name, file->damage.offset, hprof_cause_text(file->damage.cause));
    return error_input(error,
                       "%s: offset %" PRIu64 ": the file ends before any heap data; the dump was truncated "
                       "while it was written or copied",
                       file->name, file->size);
}

bool hprof_outline_read(HprofOutline *outline, const HprofFile *file, unsigned dump_number, Error *error) {
    *outline = (HprofOutline){.window = {.file = file}, .symbols = map_create_large()};
    Walk walk = {.outline = outline, .wanted_dump = dump_number, .offset = HPROF_HEADER_BYTES};
    Error fault;
    bool is_sound = walk_records(&walk, &fault);
    *error = outline->window.failure;
    if (error->kind != ERROR_NONE) return false;
    if (outline->dump_count == 0 && (is_sound || file->damage.cause != HPROF_SOUND))
        return refuse_without_heap(file, error);
    if (outline->dump_count == 0) {
        *error = fault;
        return false;
    }
    if (walk.in_dump && !is_sound) outline->damage = (HprofDamage){HPROF_BAD_RECORD, walk.offset};
    if (!walk.in_dump) outline->extra_bytes = file->size - MIN(walk.offset, file->size);
    if (dump_number > outline->dump_count)
        return error_input(error, "%s: there is no dump %u; the file holds %u", file->name, dump_number,
                           outline->dump_count);
    return true;
}

void hprof_outline_destroy(HprofOutline *outline) {
    free(outline->segments.items);
    pages_free(outline->numbered_frames.items);
    hprof_window_destroy(&outline->window);
    Map *maps[] = {&outline->symbols, &outline->frames, &outline->traces, &outline->class_names,
                   &outline->class_ids};
    for (size_t i = 0; i < COUNT_OF(maps); i++) map_destroy(maps[i]);
    *outline = (HprofOutline){0};
}

void hprof_outline_load_names(HprofOutline *outline) {
    enum { MOST_BYTES = 16 << 20 };
    uint64_t end = outline->segments.items[0].start;
    if (end <= MOST_BYTES) hprof_window_at(&outline->window, 0, end);
}

static uint64_t frame_offset(const HprofOutline *outline, HprofId id) {
    uint64_t offset = id < outline->numbered_frames.count ? outline->numbered_frames.items[id] : 0;
    return offset ? offset : map_get(&outline->frames, id);
}

// The body of the record at `offset`, which may be MAP_MISSING, cut to `most` bytes.
static const uint8_t *record_body(HprofOutline *outline, uint64_t offset, uint32_t most, uint32_t *length) {
    const uint8_t *header =
        offset == MAP_MISSING ? NULL : hprof_window_at(&outline->window, offset, HPROF_RECORD_HEADER_BYTES);
    if (!header) return NULL;
    *length = MIN(hprof_record_length(header), most);
    return hprof_window_at(&outline->window, offset + HPROF_RECORD_HEADER_BYTES, *length);
}

const char *hprof_outline_symbol(HprofOutline *outline, HprofId id, Arena *arena) {
    unsigned id_bytes = outline->window.file->id_bytes;
    uint32_t length;
    const uint8_t *body =
        record_body(outline, map_get(&outline->symbols, id), id_bytes + LONGEST_SYMBOL, &length);
    return body && length >= id_bytes ? hprof_decode_text(arena, body + id_bytes, length - id_bytes) : NULL;
}

const char *hprof_outline_class_name(HprofOutline *outline, HprofId class_id, Arena *arena) {
    const char *name = hprof_outline_symbol(outline, map_get(&outline->class_names, class_id), arena);
    return name ? hprof_source_name(arena, name) : NULL;
}

HprofFrame *hprof_outline_trace(HprofOutline *outline, uint32_t serial, uint32_t *count) {
    size_t id_bytes = outline->window.file->id_bytes;
    uint32_t length = 0;
    const uint8_t *body = record_body(outline, map_get(&outline->traces, serial), UINT32_MAX, &length);
    *count = body && length >= 12 ? (uint32_t)MIN(hprof_u32(body + 8), (length - 12) / id_bytes) : 0;
    HprofFrame *frames = memory_new(*count, sizeof *frames);
    for (size_t i = 0; i < *count; i++) frames[i].id = hprof_id(body + 12 + i * id_bytes, id_bytes);
    for (HprofFrame *frame = frames; frame < frames + *count; frame++) {
        body = record_body(outline, frame_offset(outline, frame->id), 8 + 4 * id_bytes, &length);
        if (!body || length < 8 + 4 * id_bytes) continue;
        frame->method = hprof_id(body + id_bytes, id_bytes);
        frame->signature = hprof_id(body + 2 * id_bytes, id_bytes);
        frame->source_file = hprof_id(body + 3 * id_bytes, id_bytes);
        frame->class_serial = hprof_u32(body + 4 * id_bytes);
        frame->line = (int32_t)hprof_u32(body + 4 * id_bytes + 4);
    }
    return frames;
}
