#include "hprof/redacted.h"

#include "base/stream.h"
#include "hprof/open.h"
#include "hprof/outline.h"

#include <string.h>
#include <sys/stat.h>

static const char MARK[] = "heapsift: redacted copy";

size_t hprof_redacted_mark(unsigned id_bytes, uint8_t record[HPROF_MOST_MARK_BYTES]) {
    memset(record, 0, HPROF_MOST_MARK_BYTES);
    record[0] = HPROF_UTF8;
    record[HPROF_RECORD_HEADER_BYTES - 1] = (uint8_t)(id_bytes + strlen(MARK));
    // No JVM gives a symbol this id: addresses are even, and counters never get so far.
    uint8_t *id = memset(record + HPROF_RECORD_HEADER_BYTES, 0x7F, id_bytes);
    memcpy(id + id_bytes, MARK, sizeof MARK);
    return HPROF_RECORD_HEADER_BYTES + id_bytes + strlen(MARK);
}

bool hprof_has_redacted_mark(HprofWindow *window) {
    uint8_t mark[HPROF_MOST_MARK_BYTES];
    size_t size = hprof_redacted_mark(window->file->id_bytes, mark);
    const uint8_t *first = hprof_window_at(window, HPROF_HEADER_BYTES, size);
    return first && memcmp(first, mark, size) == 0;
}

static bool is_plain_file(const char *path) {
    struct stat status;
    Error ignored;
    Stream *stream = strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode)
                         ? stream_open(path, &ignored)
                         : NULL;
    char start[sizeof HPROF_MAGIC - 1];
    size_t count = 0;
    bool is_plain = stream && stream_compression(stream) == STREAM_PLAIN &&
                    stream_read(stream, start, sizeof start, &count, &ignored) && count == sizeof start &&
                    memcmp(start, HPROF_MAGIC, sizeof start) == 0;
    stream_close(stream);
    return is_plain;
}

bool hprof_is_redacted(const char *path) {
    Error ignored;
    HprofFile *file =
        is_plain_file(path)
            ? hprof_file_open(path, (HprofAccess){.scratch_folder = ".", .threads = 1}, &ignored)
            : NULL;
    if (!file) return false;
    HprofOutline outline = {.window.file = file};
    bool is_marked = hprof_has_redacted_mark(&outline.window);
    hprof_outline_destroy(&outline);
    bool is_copy = is_marked && hprof_outline_read(&outline, file, 0, &ignored) && outline.dump_count == 1 &&
                   outline.extra_bytes == 0 && outline.damage.cause == HPROF_SOUND;
    hprof_outline_destroy(&outline);
    hprof_file_close(file);
    return is_copy;
}
