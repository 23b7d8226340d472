#include "hprof/file.h"

#include "base/memory.h"

#include <inttypes.h>
#include <unistd.h>

enum {
    SHORT_READ = 512,
    LONG_READ = 128 * 1024, // stays in the processor's cache until it is parsed
    JUMP_BYTES = 1024,
};

const uint8_t *hprof_window_move(HprofWindow *window, uint64_t offset, size_t size) {
    const HprofFile *file = window->file;
    if (offset > file->size || size > file->size - offset) return NULL;
    bool steady = offset >= window->offset && offset <= window->offset + window->filled + JUMP_BYTES;
    window->read_ahead = steady ? MIN(MAX(window->read_ahead * 4, SHORT_READ), LONG_READ) : SHORT_READ;
    size_t wanted = MIN(MAX(size, window->read_ahead), file->size - offset);
    uint64_t ready_end = file->size;
    if (file->unpacker && !file->provide(file->unpacker, offset, size, &ready_end, &window->failure))
        return NULL;
    wanted = MIN(wanted, ready_end - offset);
    if (wanted > window->capacity || !window->bytes) {
        window->capacity = MAX(wanted, LONG_READ);
        window->bytes = memory_resize(window->bytes, window->capacity, 1);
    }
    window->offset = offset;
    for (window->filled = 0; window->filled < size;) {
        uint64_t at = offset + window->filled;
        uint8_t *bytes = window->bytes + window->filled;
        ssize_t count = file->copy ? plain_copy_read(file->copy, bytes, wanted - window->filled, at)
                                   : pread(file->descriptor, bytes, wanted - window->filled, (off_t)at);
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
