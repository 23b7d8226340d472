#include "hprof/file.h"

#include "base/memory.h"
#include "base/os.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

enum {
    SHORTEST_READ = 128,
    LONG_READ = 128 * 1024, // stays in the processor's cache until it is parsed
    DISK_READ = 1024 * 1024,
    JUMP_BYTES = 1024,
};

HprofWindow hprof_window_for_pass(const HprofFile *file) {
    int descriptor = file->copy ? -1 : open(os_descriptor_path(file->descriptor).text, O_RDONLY | O_CLOEXEC);
    return (HprofWindow){.file = file, .own_descriptor = MAX(descriptor, 0)};
}

// After a jump it reads about as much as was wanted after the last ones.
static void choose_read_ahead(HprofWindow *window, uint64_t offset) {
    if (offset >= window->offset && offset <= window->offset + window->filled + JUMP_BYTES &&
        window->filled) {
        window->read_ahead = MIN(window->read_ahead * 4, LONG_READ);
        return;
    }
    size_t last = window->after_jump, next = window->read_ahead > last ? 2 * last : last - last / 32;
    window->read_ahead = window->after_jump = MIN(MAX(next, SHORTEST_READ), JUMP_BYTES);
}

static void make_room(HprofWindow *window, size_t size) {
    if (size <= window->capacity && window->bytes) return;
    window->capacity = MAX(size, LONG_READ);
    window->bytes = memory_resize(window->bytes, window->capacity, 1);
}

static ssize_t read_more(HprofWindow *window, size_t wanted) {
    const HprofFile *file = window->file;
    uint64_t at = window->offset + window->filled;
    size_t count = wanted - window->filled;
    if (file->copy) return plain_copy_read(file->copy, window->bytes + window->filled, count, at);
    if (!window->own_descriptor)
        return pread(file->descriptor, window->bytes + window->filled, count, (off_t)at);
    if (wanted < LONG_READ) {
        ssize_t cached =
            os_read_cached(window->own_descriptor, window->bytes + window->filled, count, (off_t)at);
        if (cached >= 0 || errno != EAGAIN) return cached;
        // A disk reads through many arrays in the time that it takes to jump over a few.
        count = MIN(DISK_READ, file->size - window->offset) - window->filled;
        make_room(window, DISK_READ);
    }
    return pread(window->own_descriptor, window->bytes + window->filled, count, (off_t)at);
}

const uint8_t *hprof_window_move(HprofWindow *window, uint64_t offset, size_t size) {
    const HprofFile *file = window->file;
    if (offset > file->size || size > file->size - offset) return NULL;
    choose_read_ahead(window, offset);
    size_t wanted = MIN(MAX(size, window->read_ahead), file->size - offset);
    uint64_t ready_end = file->size;
    if (file->unpacker && !file->provide(file->unpacker, offset, size, &ready_end, &window->failure))
        return NULL;
    wanted = MIN(wanted, ready_end - offset);
    make_room(window, wanted);
    window->offset = offset;
    for (window->filled = 0; window->filled < size;) {
        uint64_t at = offset + window->filled;
        ssize_t count = read_more(window, wanted);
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
    if (window->own_descriptor) close(window->own_descriptor);
    free(window->bytes);
}
