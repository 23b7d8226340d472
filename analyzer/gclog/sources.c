#include "analyzer/gclog/sources.h"

#include "analyzer/gclog/layout.h"
#include "analyzer/jfr/reader.h"
#include "base/archive.h"

#include <sys/stat.h>

static bool is_dump(GcText start) {
    return gc_scan(&start, "JAVA PROFILE ");
}

// Copies `start` and what is left of the stream.
static bool add_copy(GcSources *sources, Stream *stream, GcText start, double modified, Error *error) {
    GcSource source = {.name = arena_text(&sources->arena, stream_name(stream)),
                       .copy.start = sources->scratch.size,
                       .modified = modified,
                       .is_recording = jfr_is_recognised(start.at, gc_text_length(start))};
    char *buffer = memory_new(GC_BLOCK_SIZE, 1);
    bool ok = gc_scratch_append(&sources->scratch, start, error);
    for (size_t count = GC_BLOCK_SIZE; ok && count == GC_BLOCK_SIZE;)
        ok = stream_read(stream, buffer, GC_BLOCK_SIZE, &count, error) &&
             gc_scratch_append(&sources->scratch, (GcText){buffer, buffer + count}, error);
    free(buffer);
    source.copy.end = sources->scratch.size;
    source.is_truncated = stream_truncated(stream);
    ARRAY_PUSH(&sources->list, source);
    return ok;
}

static bool add_members(GcSources *sources, const GcBlocks *file, Error *error) {
    Archive *archive = archive_open(file->stream, file->text.at, gc_text_length(file->text), error);
    size_t before = sources->list.count;
    bool ok = archive != NULL;
    for (Stream *member; ok && (ok = archive_next(archive, &member, error)) && member;) {
        char start[ARCHIVE_SNIFF_BYTES];
        size_t count;
        ok = stream_read(member, start, sizeof start, &count, error);
        GcText text = {start, start + count};
        // A dump often travels with its logs, and macOS adds a file of attributes to each.
        if (ok && !is_dump(text) && !gc_scan_word(&(GcText){text.at, text.end}, (GcWord)GC_WORD("\0\5\26\7")))
            ok = add_copy(sources, member, text, (double)archive_member_time(archive), error);
    }
    if (ok && sources->list.count == before)
        ok = error_input(error, "%s is an archive without a GC log", stream_name(file->stream));
    if (ok && archive_is_truncated(archive)) sources->list.items[sources->list.count - 1].is_truncated = true;
    archive_close(archive);
    return ok;
}

static bool open_file(GcBlocks *blocks, const char *path, Error *error) {
    Stream *stream = stream_open(path, error);
    return stream && gc_blocks_open(blocks, stream, error);
}

static bool add_path(GcSources *sources, const char *path, bool is_only, Error *error) {
    GcBlocks file = {0};
    struct stat status;
    bool is_file = strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode);
    bool ok = open_file(&file, path, error);
    if (ok && is_dump(file.text)) {
        ok = error_input(error, "%s is a heap dump, not a GC log", stream_name_of(path));
    } else if (ok && archive_is_recognised(file.text.at, gc_text_length(file.text))) {
        ok = add_members(sources, &file, error);
    } else if (ok && !is_file && !is_only) {
        ok = add_copy(sources, file.stream, file.text, NAN, error);
    } else if (ok) {
        double modified =
            is_file ? (double)status.st_mtim.tv_sec + (double)status.st_mtim.tv_nsec / 1e9 : NAN;
        ARRAY_PUSH(&sources->list, (GcSource){.name = stream_name_of(path),
                                              .path = path,
                                              .modified = modified,
                                              .is_recording = file.is_recording});
        if (is_only) {
            sources->only = file;
            return true;
        }
    }
    gc_blocks_close(&file);
    return ok;
}

// Overlapping patterns such as "gc.log gc.log*" name a file twice.
static bool is_named_earlier(const char *const *paths, size_t index) {
    for (size_t i = 0; i < index; i++)
        if (strcmp(paths[i], paths[index]) == 0) return true;
    return false;
}

bool gc_sources_gather(GcSources *sources, const char *const *paths, size_t count, Error *error) {
    for (size_t i = 0; i < count; i++)
        if (!is_named_earlier(paths, i) && !add_path(sources, paths[i], count == 1, error)) return false;
    return true;
}

static bool read_copy(void *context, void *buffer, size_t size, size_t *count, bool *is_truncated,
                      Error *error) {
    GcSources *sources = context;
    GcExtent *unread = &sources->unread;
    *count = MIN(size, unread->end - unread->start);
    *is_truncated = false;
    unread->start += *count;
    return gc_scratch_read(&sources->scratch, (GcExtent){unread->start - *count, unread->start}, buffer,
                           error);
}

bool gc_sources_open(GcSources *sources, const GcSource *source, GcBlocks *blocks, Error *error) {
    *blocks = sources->only;
    sources->only = (GcBlocks){0};
    if (!source->path) {
        sources->unread = source->copy;
        Stream *stream = stream_open_source(source->name, (StreamSource){read_copy, sources}, error);
        if (!stream || !gc_blocks_open(blocks, stream, error)) return false;
    } else if (!blocks->stream && !open_file(blocks, source->path, error)) {
        return false;
    }
    return blocks->is_recording || (gc_blocks_first(blocks, error) && gc_layout_mend(blocks, error));
}

void gc_sources_destroy(GcSources *sources) {
    free(sources->list.items);
    gc_blocks_close(&sources->only);
    gc_scratch_close(&sources->scratch);
    arena_destroy(&sources->arena);
}
