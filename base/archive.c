#include "base/archive.h"

#include "base/library.h"
#include "base/memory.h"
#include "base/text.h"

#include <archive.h>
#include <archive_entry.h>
#include <limits.h>
#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#define LIBRARY_FILE "libarchive.so.13"

// clang-format off
#define LIBRARY_FUNCTIONS(X) \
    X(read_new) X(read_free) X(read_open1) X(read_next_header) X(read_data_block) \
    X(read_support_format_zip) X(read_support_format_tar) X(read_support_format_raw) \
    X(read_support_filter_xz) X(read_support_filter_bzip2) \
    X(read_set_callback_data) X(read_set_read_callback) X(read_set_seek_callback) \
    X(entry_filetype) X(entry_hardlink) X(entry_pathname) X(entry_mtime) X(entry_is_encrypted) X(error_string)
// clang-format on

static struct {
#define DECLARE(name) __typeof__(archive_##name) *(name);
    LIBRARY_FUNCTIONS(DECLARE)
    locale_t utf8; // libarchive converts names to the thread's character set, and drops those that it cannot
    bool is_loaded;
} library;

enum { BLOCK_BYTES = 256 * 1024 };

struct Archive {
    struct archive *reader;
    Stream *stream;
    uint8_t *block;
    size_t unread; // bytes of the block that libarchive has yet to be given
    bool stream_ended, is_truncated;
    Error stream_failure;

    Stream *member;
    char member_path[PATH_MAX];
    int64_t member_time;
    // The member's latest block. In a sparse file, zeros lie between `position` and the block's offset.
    const uint8_t *data;
    size_t data_size;
    la_int64_t data_offset, position;
    bool member_ended;
};

static void load_library(void) {
    void *handle = LIBRARY_OPEN(LIBRARY_FILE);
    if (!handle) return;
#define LOAD(name)                                                                                           \
    if (!(library.name = LIBRARY_FIND(handle, archive_##name))) return;
    LIBRARY_FUNCTIONS(LOAD)
    library.utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    library.is_loaded = true;
}

bool archive_is_recognised(const void *start, size_t count) {
    static const struct {
        size_t offset;
        const char *magic;
    } SIGNS[] = {{0, "PK\3\4"}, {0, "PK\5\6"}, {257, "ustar"}, {0, "\3757zXZ"}, {0, "BZh"}};
    for (size_t i = 0; i < COUNT_OF(SIGNS); i++) {
        size_t offset = SIGNS[i].offset, length = strlen(SIGNS[i].magic);
        if (offset + length <= count && memcmp((const char *)start + offset, SIGNS[i].magic, length) == 0)
            return true;
    }
    return false;
}

static la_ssize_t read_block(struct archive *reader, void *context, const void **block) {
    (void)reader;
    Archive *archive = context;
    size_t count = archive->unread;
    archive->unread = 0;
    *block = archive->block;
    // What came before a fault is delivered first.
    if (count == 0 && archive->stream_failure.kind == ERROR_NONE)
        stream_read(archive->stream, archive->block, BLOCK_BYTES, &count, &archive->stream_failure);
    archive->stream_ended = count == 0;
    return count == 0 && archive->stream_failure.kind != ERROR_NONE ? ARCHIVE_FATAL : (la_ssize_t)count;
}

// A zip file's true list of members is at its end.
static la_int64_t seek(struct archive *reader, void *context, la_int64_t offset, int whence) {
    (void)reader;
    Archive *archive = context;
    uint64_t size = stream_file_size(archive->stream), target = (uint64_t)offset;
    if (whence == SEEK_CUR) target += stream_consumed(archive->stream) - archive->unread;
    if (whence == SEEK_END) target += size;
    archive->unread = 0;
    archive->stream_ended = target > size;
    Error ignored;
    return target <= size && stream_seek(archive->stream, target, &ignored) ? (la_int64_t)target
                                                                            : ARCHIVE_FATAL;
}

// Explains a failed call. Returns true if the file just ends too early.
static bool accept_truncation(Archive *archive, Error *error) {
    if (archive->stream_failure.kind != ERROR_NONE) {
        *error = archive->stream_failure;
        return false;
    }
    archive->is_truncated = archive->stream_ended;
    const char *cause = library.error_string(archive->reader);
    return archive->is_truncated ||
           error_input(error, "%s: the archive is damaged near byte %llu: %.*s", stream_name(archive->stream),
                       (unsigned long long)stream_consumed(archive->stream),
                       cause ? (int)strcspn(cause, "\n") : 0, cause ? cause : "");
}

Archive *archive_open(Stream *stream, const void *start, size_t count, Error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_library);
    if (!library.is_loaded) {
        error_environment(
            error, "%s is an archive, and " LIBRARY_FILE " is not installed: install it, or unpack the file",
            stream_name(stream));
        return NULL;
    }
    Archive *archive = memory_new(1, sizeof *archive);
    archive->stream = stream;
    archive->block = memcpy(memory_resize(NULL, MAX(count, BLOCK_BYTES), 1), start, count);
    archive->unread = count;
    struct archive *reader = archive->reader = library.read_new();
    if (!reader) memory_exhausted(BUFSIZ);
    library.read_support_filter_xz(reader);
    library.read_support_filter_bzip2(reader);
    library.read_support_format_zip(reader);
    library.read_support_format_tar(reader);
    library.read_support_format_raw(reader);
    library.read_set_callback_data(reader, archive);
    library.read_set_read_callback(reader, read_block);
    if (stream_compression(stream) == STREAM_PLAIN && stream_file_size(stream) > 0)
        library.read_set_seek_callback(reader, seek);
    if (library.read_open1(reader) >= ARCHIVE_WARN || accept_truncation(archive, error)) return archive;
    archive_close(archive);
    return NULL;
}

void archive_close(Archive *archive) {
    if (!archive) return;
    stream_close(archive->member);
    library.read_free(archive->reader);
    free(archive->block);
    free(archive);
}

// archive_read_data() would drop what it had gathered before a fault.
static bool read_member(void *context, void *buffer, size_t size, size_t *count, bool *is_truncated,
                        Error *error) {
    Archive *archive = context;
    *count = 0;
    while (archive->data_size == 0 && archive->position >= archive->data_offset && !archive->member_ended) {
        const void *data = NULL;
        int status =
            library.read_data_block(archive->reader, &data, &archive->data_size, &archive->data_offset);
        archive->data = data;
        archive->member_ended = status != ARCHIVE_OK;
        if (status >= ARCHIVE_OK) continue;
        archive->data_size = 0;
        archive->data_offset = 0;
        return *is_truncated = accept_truncation(archive, error);
    }
    if (archive->position < archive->data_offset) {
        *count = MIN(size, (uint64_t)(archive->data_offset - archive->position));
        memset(buffer, 0, *count);
    } else if (archive->data_size > 0) {
        *count = MIN(size, archive->data_size);
        memcpy(buffer, archive->data, *count);
        archive->data += *count;
        archive->data_size -= *count;
    }
    archive->position += (la_int64_t)*count;
    return true;
}

// macOS adds a file "._NAME" with the attributes of each NAME.
static bool is_wanted(struct archive_entry *entry, const char *path) {
    return library.entry_filetype(entry) == AE_IFREG && !library.entry_hardlink(entry) &&
           strncmp(text_file_name(path), "._", 2) != 0;
}

// A compressed tar file's checksum comes after the mark that ends the archive. Other bytes may follow it.
static bool finish_stream(Archive *archive, Error *error) {
    const void *block;
    if (stream_compression(archive->stream) == STREAM_PLAIN) return true;
    while (read_block(archive->reader, archive, &block) > 0) continue;
    archive->is_truncated |= stream_truncated(archive->stream);
    return archive->stream_failure.kind == ERROR_NONE || stream_unchecked_bytes(archive->stream) == 0 ||
           accept_truncation(archive, error);
}

// Sets `*entry` to NULL after the last.
static bool find_entry(Archive *archive, struct archive_entry **entry, Error *error) {
    while (!archive->is_truncated) {
        int status = library.read_next_header(archive->reader, entry);
        if (status == ARCHIVE_EOF) break;
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN) {
            if (!accept_truncation(archive, error)) return false;
            break;
        }
        const char *path = library.entry_pathname(*entry);
        snprintf(archive->member_path, sizeof archive->member_path, "%s", path ? path : "?");
        if (is_wanted(*entry, archive->member_path)) return true;
    }
    *entry = NULL;
    return finish_stream(archive, error);
}

bool archive_next(Archive *archive, Stream **member, Error *error) {
    stream_close(archive->member);
    *member = archive->member = NULL;
    struct archive_entry *entry = NULL;
    locale_t before = uselocale(library.utf8);
    bool ok = find_entry(archive, &entry, error);
    uselocale(before);
    if (!ok || !entry) return ok;
    char name[2 * PATH_MAX];
    snprintf(name, sizeof name, "%s:%s", stream_name(archive->stream), archive->member_path);
    if (library.entry_is_encrypted(entry))
        return error_input(error, "%s is encrypted: unpack it with its password", name);
    archive->data_offset = archive->position = 0;
    archive->data_size = 0;
    archive->member_ended = false;
    archive->member_time = library.entry_mtime(entry);
    *member = archive->member = stream_open_source(name, (StreamSource){read_member, archive}, error);
    return *member != NULL;
}

const char *archive_member_path(const Archive *archive) {
    return archive->member_path;
}

int64_t archive_member_time(const Archive *archive) {
    return archive->member_time;
}

bool archive_is_truncated(const Archive *archive) {
    return archive->is_truncated;
}
