#include "hprof/archived.h"

#include "base/archive.h"
#include "base/memory.h"
#include "hprof/header.h"
#include "hprof/parts.h"

#include <stdio.h>
#include <string.h>

// Names for a message, which has room for the first few.
typedef struct {
    size_t count;
    char text[600];
} NameList;

typedef struct {
    NameList dumps, parts, others;
} Contents;

static void add_name(NameList *list, const char *name) {
    enum { MOST_NAMES = 8 };
    size_t used = strlen(list->text);
    if (list->count <= MOST_NAMES)
        snprintf(list->text + used, sizeof list->text - used, "%s%s", used ? ", " : "",
                 list->count < MOST_NAMES ? name : "...");
    list->count++;
}

static bool take_member(HprofFile *file, Stream *member, const char *path, HprofAccess access,
                        Contents *contents, Error *error) {
    uint8_t bytes[HPROF_SNIFF_BYTES];
    AlreadyRead start = {bytes, 0};
    // A failure shows again if the member is read on.
    Error ignored;
    stream_read(member, bytes, sizeof bytes, &start.count, &ignored);
    if (!hprof_header_is_recognised(bytes, start.count)) {
        bool is_part = start.count > 0 && bytes[0] == HPROF_SEGMENT && parts_is_name(path);
        add_name(is_part ? &contents->parts : &contents->others, path);
        return true;
    }
    add_name(&contents->dumps, path);
    return contents->dumps.count > 1 || (hprof_header_read(file, bytes, start.count, error) &&
                                         unpack_append(file, member, start, access, error));
}

static bool check_contents(const HprofFile *file, const Contents *contents, bool is_truncated, Error *error) {
    if (contents->dumps.count > 1)
        return error_input(error, "%s holds %zu heap dumps (%s): unpack it and name one", file->name,
                           contents->dumps.count, contents->dumps.text);
    if (contents->dumps.count == 0)
        return error_input(error, "%s: offset 0: the archive %sholds no HPROF heap dump%s%s", file->name,
                           is_truncated ? "is cut off, and what is left " : "",
                           contents->others.count ? ", only " : "", contents->others.text);
    return contents->parts.count == 0 || !parts_are_missing(file) ||
           error_input(error, "%s holds a dump in parts (%s): unpack it and name %s", file->name,
                       contents->parts.text, contents->dumps.text);
}

bool archived_unpack(HprofFile *file, Stream *stream, AlreadyRead start, HprofAccess access, Error *error) {
    Archive *archive = archive_open(stream, start.bytes, start.count, error);
    if (!archive) return false;
    access.seek_path = NULL;
    Contents contents = {0};
    bool ok = true, is_listed = true;
    for (Stream *member; ok && file->damage.cause != HPROF_BAD_PACKING_EARLIER &&
                         (is_listed = archive_next(archive, &member, error)) && member;)
        ok = take_member(file, member, archive_member_path(archive), access, &contents, error);
    if (!is_listed) {
        // One checksum at its end covers all of a compressed tar file.
        ok = contents.dumps.count > 0 && error->kind == ERROR_INPUT &&
             stream_compression(stream) != STREAM_PLAIN;
        file->damage = (HprofDamage){HPROF_BAD_PACKING_EARLIER, file->size};
    }
    ok = ok && check_contents(file, &contents, archive_is_truncated(archive), error);
    archive_close(archive);
    return ok;
}
