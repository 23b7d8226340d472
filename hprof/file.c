#include "hprof/file.h"

#include "base/memory.h"
#include "base/progress.h"
#include "base/stream.h"
#include "hprof/header.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    UNPACK_BYTES = 512 * 1024,
    SHORT_READ = 512,
    LONG_READ = 128 * 1024, // stays in the processor's cache until it is parsed
    JUMP_BYTES = 1024,
};

static bool write_all(int descriptor, const uint8_t *bytes, size_t size) {
    for (ssize_t written = 0; size > 0; bytes += written, size -= (size_t)written)
        if ((written = write(descriptor, bytes, size)) < 0) return false;
    return true;
}

// `buffer` starts with the `count` bytes that were already read.
static bool unpack(HprofFile *file, Stream *stream, uint8_t *buffer, size_t count, const char *folder,
                   Error *error) {
    char path[4096];
    snprintf(path, sizeof path, "%s/.heapsift-XXXXXX", folder);
    file->descriptor = mkostemp(path, O_CLOEXEC);
    if (file->descriptor < 0) return error_errno(error, "cannot unpack %s into %s", file->name, folder);
    unlink(path);
    progress_begin("Unpacking", stream_file_size(stream));
    for (uint64_t reported = 0; count > 0;) {
        if (!write_all(file->descriptor, buffer, count))
            return error_errno(error, "cannot unpack %s into %s", file->name, folder);
        file->size += count;
        if (!stream_read(stream, buffer, UNPACK_BYTES, &count, error)) return false;
        progress_advance(stream_consumed(stream) - reported);
        reported = stream_consumed(stream);
    }
    file->packing_is_cut = stream_truncated(stream);
    return true;
}

static bool open_in_place(HprofFile *file, const char *path, uint64_t size, Error *error) {
    file->size = size;
    file->descriptor = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    return file->descriptor >= 0 || error_errno(error, "cannot open %s", file->name);
}

HprofFile *hprof_file_open(const char *path, const char *scratch_folder, Error *error) {
    Stream *stream = stream_open(path, error);
    if (!stream) return NULL;
    HprofFile *file = memory_new(1, sizeof *file);
    *file = (HprofFile){.name = memory_copy_text(stream_name(stream)), .descriptor = -1};
    uint8_t *buffer = memory_new(UNPACK_BYTES, 1);
    size_t count = 0;
    bool ok = stream_read(stream, buffer, HPROF_SNIFF_BYTES, &count, error) &&
              hprof_header_read(file, buffer, count, error);
    if (ok && stream_compression(stream) == STREAM_PLAIN && stream_file_size(stream) > 0)
        ok = open_in_place(file, path, stream_file_size(stream), error);
    else if (ok)
        ok = unpack(file, stream, buffer, count, scratch_folder, error);
    free(buffer);
    stream_close(stream);
    if (ok) return file;
    hprof_file_close(file);
    return NULL;
}

void hprof_file_close(HprofFile *file) {
    if (!file) return;
    if (file->descriptor >= 0) close(file->descriptor);
    free(file->name);
    free(file);
}

const uint8_t *hprof_window_move(HprofWindow *window, uint64_t offset, size_t size) {
    const HprofFile *file = window->file;
    if (offset > file->size || size > file->size - offset) return NULL;
    bool steady = offset >= window->offset && offset <= window->offset + window->filled + JUMP_BYTES;
    window->read_ahead = steady ? MIN(MAX(window->read_ahead * 4, SHORT_READ), LONG_READ) : SHORT_READ;
    size_t wanted = MIN(MAX(size, window->read_ahead), file->size - offset);
    if (wanted > window->capacity || !window->bytes) {
        window->capacity = MAX(wanted, LONG_READ);
        window->bytes = memory_resize(window->bytes, window->capacity, 1);
    }
    window->offset = offset;
    for (window->filled = 0; window->filled < size;) {
        uint64_t at = offset + window->filled;
        ssize_t count =
            pread(file->descriptor, window->bytes + window->filled, wanted - window->filled, (off_t)at);
        if (count > 0) {
            window->filled += (size_t)count;
            continue;
        }
        if (count < 0)
            error_errno(&window->failure, "%s: cannot read at offset %" PRIu64, file->name, at);
        else
            error_input(&window->failure, "%s: offset %" PRIu64 ": the file shrank while it was read",
                        file->name, at);
        return NULL;
    }
    return window->bytes;
}

void hprof_window_destroy(HprofWindow *window) {
    free(window->bytes);
}
