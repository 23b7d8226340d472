#include "vm/classfile/boot_path.h"

#include "base/archive.h"
#include "base/memory.h"
#include "base/text.h"

#include <pthread.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
    Symbol path, module;
    Map files; // The Bytes of each file name: all of a jar's classes, and those of a folder that were asked
               // for.
    bool opened, is_folder;
} Entry;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ARRAY(Entry) path;

void boot_path_add(const char *entries, Symbol module) {
    pthread_mutex_lock(&lock);
    for (size_t length; *(entries += strspn(entries, ":")); entries += length) {
        length = strcspn(entries, ":");
        ARRAY_PUSH(&path, (Entry){.path = symbol_of(entries, length), .module = module});
    }
    pthread_mutex_unlock(&lock);
}

static void read_file(Entry *entry, Symbol name, Stream *stream) {
    enum { PIECE = 4096 };
    ARRAY(uint8_t) contents = {0};
    Error error;
    for (size_t count = PIECE; count == PIECE; contents.count += count) {
        ARRAY_RESERVE(&contents, PIECE);
        if (!stream_read(stream, contents.items + contents.count, PIECE, &count, &error)) break;
    }
    Bytes *bytes = memory_new(1, sizeof *bytes);
    *bytes = (Bytes){.at = contents.items, .left = contents.count};
    symbol_map_put(&entry->files, name, bytes);
}

// As on HotSpot, an entry that cannot be read has no classes.
static void open_entry(Entry *entry) {
    struct stat status;
    entry->opened = true;
    entry->is_folder = stat(entry->path, &status) == 0 && S_ISDIR(status.st_mode);
    Error error;
    Stream *stream = entry->is_folder ? NULL : stream_open(entry->path, &error);
    Archive *jar = stream ? archive_open(stream, "", 0, &error) : NULL;
    for (Stream *member; jar && archive_next(jar, &member, &error) && member;)
        if (text_ends_with(archive_member_path(jar), ".class"))
            read_file(entry, symbol(archive_member_path(jar)), member);
    archive_close(jar);
    stream_close(stream);
}

static const Bytes *find_in(Entry *entry, Symbol file) {
    if (!entry->opened) open_entry(entry);
    if (entry->is_folder && !symbol_map_get(&entry->files, file)) {
        Error error;
        Stream *stream = stream_open(symbol_format("%s/%s", entry->path, file), &error);
        if (stream) read_file(entry, file, stream);
        stream_close(stream);
    }
    return symbol_map_get(&entry->files, file);
}

Bytes boot_path_find(Symbol module, Symbol class_name, Symbol *source) {
    const Bytes *found = NULL;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < path.count && !found; i++)
        if (path.items[i].module == module &&
            (found = find_in(&path.items[i], symbol_format("%s.class", class_name))))
            *source = path.items[i].path;
    pthread_mutex_unlock(&lock);
    return found ? *found : (Bytes){0};
}
