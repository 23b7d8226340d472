#include "analyzer/live/folder.h"

#include "base/machine.h"
#include "base/memory.h"
#include "base/os.h"
#include "base/output.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// Returns how many entries it has, or -1.
static int visit_entries(const char *path, void (*visit)(const char *entry)) {
    DIR *listing = opendir(path);
    if (!listing) return -1;
    Arena arena = {0};
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const char *name = entry->d_name;
        if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0 || strcmp(name, "lost+found") == 0) continue;
        if (visit) visit(arena_format(&arena, "%s/%s", path, name));
        count++;
    }
    closedir(listing);
    arena_destroy(&arena);
    return count;
}

static void clear_unless_kept(const void *context, int messages) {
    const Folder *folder = context;
    if (janitor_wait(messages)) return;
    if (folder->was_there)
        visit_entries(folder->path, janitor_remove_tree);
    else
        janitor_remove_tree(folder->path);
}

static const char *make_temporary(Arena *arena, Error *error) {
    const char *const parents[] = {output_temporary_folder(), "/var/tmp", "."};
    for (size_t i = 0; i < COUNT_OF(parents); i++) {
        char *path = arena_format(arena, "%s/heapsift-watch-XXXXXX", parents[i]);
        if (!os_is_memory_folder(parents[i]) && mkdtemp(path)) return path;
    }
    error_input(
        error,
        "%s, /var/tmp and the current folder are in memory or cannot be written; give --keep a folder "
        "on a disk",
        parents[0]);
    return NULL;
}

static bool make_named(Folder *folder, const char *path, Error *error) {
    folder->was_there = mkdir(path, 0700) != 0;
    if (folder->was_there && errno != EEXIST) return error_errno(error, "cannot make the folder %s", path);
    if (folder->was_there && visit_entries(path, NULL) != 0)
        return error_input(error, "%s is there already, and is not an empty folder; give a new name", path);
    if (os_is_memory_folder(path)) {
        if (!folder->was_there) rmdir(path);
        return error_input(
            error, "%s is in memory, where a dump could get the JVM killed; give a folder on a disk", path);
    }
    // A volume's top may not be ours to change. Each file is private in any case.
    chmod(path, 0700);
    return access(path, W_OK) == 0 || error_errno(error, "cannot write in %s", path);
}

bool folder_open(Folder *folder, const char *path, Arena *arena, Error *error) {
    *folder = (Folder){0};
    if (path ? !make_named(folder, path, error) : !(path = make_temporary(arena, error))) return false;
    char resolved[PATH_MAX];
    if (!realpath(path, resolved)) return error_errno(error, "cannot find %s", path);
    folder->path = arena_text(arena, resolved);
    return janitor_start(&folder->janitor, clear_unless_kept, folder, error);
}

void folder_keep(const Folder *folder) {
    janitor_tell(&folder->janitor);
}

void folder_close(Folder *folder) {
    janitor_finish(&folder->janitor);
}

bool folder_has_room(const char *path, uint64_t bytes) {
    enum { SPARE_BYTES = 64 << 20 };
    return machine_free_disk(path) >= bytes + bytes / 10 + SPARE_BYTES;
}

bool folder_copy(int file, const char *path, Error *error) {
    Output output;
    if (!output_open(&output, path, OUTPUT_PRIVATE | FILE_RECORDING, error)) return false;
    if (os_copy_file(file, output.descriptor)) return output_commit(&output, error);
    error_errno(error, "cannot write %s", path);
    output_discard(&output);
    return false;
}
