#include "analyzer/index/location.h"

#include "analyzer/store/store.h"
#include "base/machine.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/os.h"
#include "base/output.h"
#include "base/text.h"
#include "hprof/seek_table.h"

#include <dirent.h>
#include <inttypes.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SEEK_SUFFIX ".seek"

static const char *folder_of(const char *path, Arena *arena) {
    return dirname(arena_text(arena, path));
}

const char *index_dump_path(const char *index_path, Arena *arena) {
    return text_ends_with(index_path, INDEX_SUFFIX)
               ? arena_text_of(arena, index_path, strlen(index_path) - strlen(INDEX_SUFFIX))
               : "";
}

bool index_can_reread(const char *path) {
    struct stat status;
    return strcmp(path, "-") != 0 && !text_starts_with(path, "/dev/std") && !os_is_descriptor_path(path) &&
           stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

// NULL for a user without a home.
static const char *cache_folder(Arena *arena) {
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (cache && cache[0] == '/') return arena_format(arena, "%s/heapsift", cache);
    return home && *home ? arena_format(arena, "%s/.cache/heapsift", home) : NULL;
}

static const char *cached_index_path(const char *dump_path, Arena *arena) {
    const char *folder = cache_folder(arena);
    if (!folder) return NULL;
    mkdir(folder_of(folder, arena), 0700);
    mkdir(folder, 0700);
    if (access(folder, W_OK) != 0) return NULL;
    char *absolute = realpath(dump_path, NULL);
    uint64_t key = map_text_key(absolute ? absolute : dump_path);
    free(absolute);
    return arena_format(arena, "%s/%.200s-%016" PRIx64 INDEX_SUFFIX, folder, text_file_name(dump_path), key);
}

bool index_is_beside(const char *path, const char *dump_path) {
    Arena arena = {0};
    const char *stem = index_dump_path(path, &arena);
    bool is_beside = output_same_file(stem, dump_path) ||
                     output_same_file(path, arena_format(&arena, "%s" INDEX_SUFFIX, dump_path));
    arena_destroy(&arena);
    return is_beside;
}

// A guess: the index, and for a packed dump its unpacked copy too.
static uint64_t room_needed(const char *dump_path) {
    enum { EMPTY_INDEX_BYTES = 4 << 20, PACKING_RATIO = 4 };
    struct stat status;
    uint64_t size = stat(dump_path, &status) == 0 ? (uint64_t)status.st_size : 0;
    const char *dot = strrchr(dump_path, '.');
    uint64_t copy = dot && text_has_word("gz zst tgz zip xz bz2", dot + 1) ? size * PACKING_RATIO
                    : text_ends_with(dump_path, ".tar")                    ? size
                                                                           : 0;
    return EMPTY_INDEX_BYTES + copy + MAX(size, copy) / 3 * 2;
}

const char *index_path_of(const char *dump_path, const char *chosen, Arena *arena) {
    if (chosen) return chosen;
    if (!index_can_reread(dump_path)) return NULL;
    const char *beside = arena_format(arena, "%s" INDEX_SUFFIX, dump_path);
    const char *folder = folder_of(dump_path, arena);
    // Another user's index is private to them, and in a shared folder not ours to replace.
    bool exists = access(beside, F_OK) == 0, is_ours = !exists || access(beside, R_OK | W_OK) == 0;
    if (!is_ours || access(folder, W_OK) != 0) return cached_index_path(dump_path, arena);
    // A dump often fills its disk.
    uint64_t room = machine_free_disk(folder);
    if (exists || room >= room_needed(dump_path)) return beside;
    const char *cached = cached_index_path(dump_path, arena);
    return cached && (access(cached, F_OK) == 0 || machine_free_disk(folder_of(cached, arena)) > 2 * room)
               ? cached
               : beside;
}

// /tmp is often memory itself. SQLite makes the same choice for an index that is not kept.
static const char *large_temporary_folder(void) {
    return !getenv("TMPDIR") && access("/var/tmp", W_OK) == 0 ? "/var/tmp" : output_temporary_folder();
}

HprofAccess index_dump_access(const char *index_path, unsigned threads, Arena *arena) {
    const char *folder = index_path ? folder_of(index_path, arena) : large_temporary_folder();
    return (HprofAccess){.scratch_folder = access(folder, W_OK) == 0 ? folder : large_temporary_folder(),
                         .seek_path = index_path ? arena_format(arena, "%s" SEEK_SUFFIX, index_path) : NULL,
                         .threads = threads};
}

static void remove_old_seek_table(const char *index_path, Arena *arena) {
    seek_table_remove_old(arena_format(arena, "%s" SEEK_SUFFIX, index_path));
    seek_table_remove_old(arena_format(arena, "%s" SEEK_SUFFIX ".partial", index_path));
}

void index_remove_old_seek_tables(const char *path, const char *chosen) {
    Arena arena = {0};
    remove_old_seek_table(path, &arena);
    remove_old_seek_table(chosen ? chosen : arena_format(&arena, "%s" INDEX_SUFFIX, path), &arena);
    // Nothing else would ever meet those of dumps that are gone.
    const char *folder = cache_folder(&arena);
    DIR *listing = folder ? opendir(folder) : NULL;
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        if (strstr(entry->d_name, INDEX_SUFFIX SEEK_SUFFIX))
            seek_table_remove_old(arena_format(&arena, "%s/%s", folder, entry->d_name));
    if (listing) closedir(listing);
    arena_destroy(&arena);
}

// An index can be damaged past recognition, so its name is enough, unless that is a link to another file.
bool index_may_replace(const char *index_path, Error *error) {
    struct stat status;
    return stat(index_path, &status) != 0 || lstat(index_path, &status) != 0 || store_is_index(index_path) ||
           (S_ISREG(status.st_mode) && (status.st_size == 0 || text_ends_with(index_path, INDEX_SUFFIX))) ||
           error_input(error, "%s is not a heapsift index, so it is left as it is; give --index another name",
                       index_path);
}
