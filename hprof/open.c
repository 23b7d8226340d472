#include "hprof/open.h"

#include "base/archive.h"
#include "base/memory.h"
#include "hprof/archived.h"
#include "hprof/header.h"
#include "hprof/parts.h"
#include "hprof/seek_table.h"
#include "hprof/unpack.h"
#include "hprof/unpacker.h"
#include "hprof/zeros.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

static bool open_in_place(HprofFile *file, const char *path, uint64_t size, Error *error) {
    file->size = size;
    file->descriptor = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    return file->descriptor >= 0 || error_errno(error, "cannot open %s", file->name);
}

// An interrupted download leaves zeros to the end of the file. Returns whether there are any.
static bool leave_out_zeros(const char *path, Stream *stream) {
    enum { LEAST_ZEROS = 16 }; // more than a member ends with
    HprofFile packed = {.name = (char[]){""}};
    Error ignored;
    uint64_t size = stream_file_size(stream);
    if (stream_compression(stream) == STREAM_PLAIN || size == 0 ||
        !open_in_place(&packed, path, size, &ignored))
        return false;
    uint64_t start = hprof_start_of_zeros(&packed, size);
    close(packed.descriptor);
    if (size - start >= LEAST_ZEROS) stream_end_at_zeros(stream, start);
    return size - start >= LEAST_ZEROS;
}

static bool open_bare_dump(HprofFile *file, const char *path, Stream *stream, AlreadyRead start,
                           HprofAccess access, Error *error) {
    bool is_file = stream_file_size(stream) > 0, is_named = is_file && strcmp(path, "-") != 0;
    bool has_parts = is_named && parts_exist(path);
    if (is_file && stream_compression(stream) == STREAM_PLAIN) {
        if (!open_in_place(file, path, stream_file_size(stream), error)) return false;
        if (!has_parts || !parts_are_missing(file)) return true;
        close(file->descriptor);
        file->descriptor = -1;
        file->size = 0;
    }
    if (!is_named || has_parts) access.seek_path = NULL;
    if (!(file->copy = plain_copy_create(file->name, access.scratch_folder, error))) return false;
    file->provide = unpacker_provide;
    if (access.wants_little && access.seek_path && (file->unpacker = unpacker_open(file, access)))
        return true;
    return unpack_append(file, stream, start, access, error) &&
           (!has_parts || !parts_are_missing(file) || parts_join(file, path, access, error));
}

static bool open_contents(HprofFile *file, const char *path, Stream *stream, HprofAccess access,
                          Error *error) {
    if (access.seek_path && !access.wants_little) seek_table_remove(access.seek_path);
    bool ends_in_zeros = leave_out_zeros(path, stream);
    uint8_t bytes[HPROF_SNIFF_BYTES];
    AlreadyRead start = {bytes, 0};
    // A later failure shows again when the stream is read on.
    if (!stream_read(stream, bytes, sizeof bytes, &start.count, error) && start.count < HPROF_HEADER_BYTES)
        return false;
    bool ok = !hprof_header_is_recognised(bytes, start.count) && archive_is_recognised(bytes, start.count)
                  ? (file->copy = plain_copy_create(file->name, access.scratch_folder, error)) &&
                        archived_unpack(file, stream, start, access, error)
                  : hprof_header_read(file, bytes, start.count, error) &&
                        open_bare_dump(file, path, stream, start, access, error);
    if (ends_in_zeros && stream_truncated(stream)) file->damage = (HprofDamage){HPROF_ZEROS, file->size};
    if (ends_in_zeros && stream_is_between_members(stream)) file->extra_bytes = stream_count_rest(stream);
    return ok;
}

static bool cut_to_index(HprofFile *file, uint64_t size, Error *error) {
    if (size > file->size)
        return error_input(
            error, "%s: offset %" PRIu64 ": the dump is damaged there, and was not when its index was built",
            file->name, file->size);
    if (size) file->size = size;
    return true;
}

HprofFile *hprof_file_open(const char *path, HprofAccess access, Error *error) {
    Stream *stream = stream_open(path, error);
    if (!stream) return NULL;
    HprofFile *file = memory_new(1, sizeof *file);
    *file = (HprofFile){.name = memory_copy_text(stream_name(stream)),
                        .descriptor = -1,
                        .scratch_folder = memory_copy_text(access.scratch_folder)};
    Error failure = {0};
    bool ok =
        open_contents(file, path, stream, access, &failure) && cut_to_index(file, access.size, &failure);
    stream_close(stream);
    if (ok) return file;
    *error = failure;
    hprof_file_close(file);
    return NULL;
}

void hprof_file_close(HprofFile *file) {
    if (!file) return;
    unpacker_close(file->unpacker);
    plain_copy_destroy(file->copy);
    if (file->descriptor >= 0) close(file->descriptor);
    free(file->name);
    free(file->scratch_folder);
    free(file);
}
