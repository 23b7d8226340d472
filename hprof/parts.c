#include "hprof/parts.h"

#include "base/memory.h"
#include "base/parse.h"
#include "hprof/header.h"
#include "hprof/unpack.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MOST_PARTS = 256 }; // a part for each GC thread

// The number of the first part from `number` on, or MOST_PARTS.
static unsigned find_part(const char *path, unsigned number, char name[PATH_MAX]) {
    for (; number < MOST_PARTS; number++)
        if (snprintf(name, PATH_MAX, "%s.p%u", path, number) < PATH_MAX && access(name, F_OK) == 0) break;
    return number;
}

bool parts_is_name(const char *path) {
    const char *dot = strrchr(path, '.');
    uint64_t number;
    return dot && dot[1] == 'p' && parse_count(dot + 2, &number);
}

bool parts_exist(const char *path) {
    char name[PATH_MAX];
    return find_part(path, 0, name) < MOST_PARTS;
}

bool parts_are_missing(const HprofFile *file) {
    HprofWindow window = {.file = file};
    const uint8_t *last =
        hprof_window_at(&window, file->size - HPROF_RECORD_HEADER_BYTES, HPROF_RECORD_HEADER_BYTES);
    bool has_end = last && last[0] == HPROF_END && hprof_record_length(last) == 0;
    hprof_window_destroy(&window);
    return !has_end;
}

// Where a part belongs.
typedef struct {
    uint64_t offset; // that of its unfinished copy, or else the end of the last whole record
    bool has_copy, has_heap_data;
} Seam;

static Seam find_seam(const HprofFile *file, uint64_t offset, AlreadyRead part) {
    HprofWindow window = {.file = file};
    Seam seam = {.offset = offset};
    for (const uint8_t *header;
         (header = hprof_window_at(&window, seam.offset, HPROF_RECORD_HEADER_BYTES));) {
        uint64_t end = seam.offset + HPROF_RECORD_HEADER_BYTES + hprof_record_length(header);
        if (header[0] == HPROF_SEGMENT) {
            size_t count = MIN(part.count, file->size - seam.offset);
            const uint8_t *bytes = hprof_window_at(&window, seam.offset, count);
            seam.has_heap_data = true;
            seam.has_copy = bytes && count > 0 && memcmp(bytes, part.bytes, count) == 0;
        }
        if (seam.has_copy || end > file->size) break;
        seam.offset = end;
    }
    hprof_window_destroy(&window);
    return seam;
}

// `*last_start` is where the part before this one begins, or 0. It becomes 0 if this part is of another dump.
static bool join_part(HprofFile *file, Stream *stream, HprofAccess access, uint64_t *last_start,
                      Error *error) {
    uint8_t bytes[HPROF_SNIFF_BYTES];
    AlreadyRead start = {bytes, 0};
    if (!stream_read(stream, bytes, sizeof bytes, &start.count, error)) return false;
    bool is_first = *last_start == 0;
    Seam seam = find_seam(file, is_first ? HPROF_HEADER_BYTES : *last_start, start);
    if (is_first && !seam.has_heap_data)
        return error_input(error,
                           "%s: offset %" PRIu64
                           ": the dump is truncated before its class names. The JVM is still "
                           "writing it, or was killed while it did, and %s cannot be read without them. Take "
                           "another dump, and give the JVM time to finish",
                           file->name, file->size, stream_name(stream));
    if (is_first && !seam.has_copy && file->size - seam.offset >= HPROF_RECORD_HEADER_BYTES) return true;
    file->size = *last_start = seam.offset;
    file->damage = (HprofDamage){0};
    file->extra_bytes = 0;
    return unpack_append(file, stream, start, access, error);
}

bool parts_join(HprofFile *file, const char *path, HprofAccess access, Error *error) {
    char name[PATH_MAX];
    uint64_t last_start = 0;
    for (unsigned number = 0; (number = find_part(path, number, name)) < MOST_PARTS; number++) {
        Stream *stream = stream_open(name, error);
        bool ok = stream && join_part(file, stream, access, &last_start, error);
        stream_close(stream);
        if (!ok || last_start == 0) return ok;
    }
    return true;
}
