// An open dump: its header, and its bytes at any offset. Threads may share it, packed or not, each with a
// window of its own.
#pragma once

#include "base/error.h"
#include "hprof/damage.h"
#include "hprof/format.h"
#include "hprof/plain_copy.h"

#include <stddef.h>

typedef struct Unpacker Unpacker;

typedef struct {
    char *name;      // what messages call it
    int descriptor;  // of a plain file that is read where it lies
    PlainCopy *copy; // of any other
    char *scratch_folder;
    uint64_t size; // unpacked
    unsigned id_bytes;
    bool is_android;
    bool has_segments; // and so a record after the last item, unless it is truncated
    uint64_t epoch_milliseconds;
    Unpacker *unpacker; // if the copy is filled only as its bytes are asked for
    // Has the unpacker fill those bytes, and tells how far the copy is ready from there.
    bool (*provide)(Unpacker *unpacker, uint64_t offset, size_t size, uint64_t *ready_end, Error *error);
    // What unpacking found. The size is cut at the damage.
    HprofDamage damage;
    uint64_t extra_bytes; // of the packed file, after its last sound member
} HprofFile;

typedef struct {
    const char *scratch_folder;
    // Where a packed dump's seek table (seek_table.h) is kept, or NULL for nowhere.
    const char *seek_path;
    // The caller wants only some of the dump, so with a seek table only that is unpacked. Otherwise all of it
    // is.
    bool wants_little;
    unsigned threads;
    uint64_t size; // how much of the dump an index was built from, or 0 to read all of it
} HprofAccess;

// A buffer over part of the file. It reads far ahead while its user moves steadily and little after a jump,
// so the contents of large arrays are never read at all. Start with `{.file = file}`.
typedef struct {
    const HprofFile *file;
    uint8_t *bytes;
    uint64_t offset; // of bytes[0]
    size_t filled, capacity, read_ahead;
    size_t after_jump;  // how much it reads there
    int own_descriptor; // or 0
    Error failure;      // set by a read that failed inside the file's size
} HprofWindow;

// For one of the threads that go through the whole dump. Through one descriptor they would slow each other,
// and confuse the system's reading ahead.
HprofWindow hprof_window_for_pass(const HprofFile *file);
const uint8_t *hprof_window_move(HprofWindow *window, uint64_t offset, size_t size);
void hprof_window_destroy(HprofWindow *window);

// The `size` bytes at `offset`, valid until the next call. NULL past the end of the file or on a failed read.
static inline const uint8_t *hprof_window_at(HprofWindow *window, uint64_t offset, size_t size) {
    if (offset >= window->offset && offset - window->offset + size <= window->filled)
        return window->bytes + (offset - window->offset);
    return hprof_window_move(window, offset, size);
}
