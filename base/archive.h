// Reads the files in a zip or tar archive, one after the other, through libarchive. The archive may itself be
// compressed, and a lone xz or bzip2 file counts as an archive of one member.
//
// libarchive is loaded when the first archive is opened: with the libraries that it needs, it would add 2 ms
// and 3.6 MB to every run.
#pragma once

#include "base/stream.h"

typedef struct Archive Archive;

enum { ARCHIVE_SNIFF_BYTES = 512 };

// Whether the first bytes of a stream are those of an archive. Give ARCHIVE_SNIFF_BYTES or more, if it has
// them.
bool archive_is_recognised(const void *start, size_t count);

// `start` holds the `count` bytes that have been read from `stream` so far; they are copied. The stream must
// outlive the archive. Returns NULL on failure.
Archive *archive_open(Stream *stream, const void *start, size_t count, Error *error);
// Accepts NULL.
void archive_close(Archive *archive);

// Sets `*member` to the next regular file, or to NULL after the last. The archive owns the stream, which
// lasts until the next call and need not be read to its end. It unpacks gzip and zstd as any stream does, is
// truncated if the archive ends inside it, and has a name like "logs.zip:app/gc.log".
bool archive_next(Archive *archive, Stream **member, Error *error);

// The current member's path inside the archive, and when it was last changed, in seconds since 1970.
const char *archive_member_path(const Archive *archive);
int64_t archive_member_time(const Archive *archive);
// True once reading has met the end of the file before the end of the archive, so members may be missing.
bool archive_is_truncated(const Archive *archive);
