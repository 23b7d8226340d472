#include "analyzer/live/gc_logs.h"

#include "analyzer/gclog/rotation.h"
#include "analyzer/live/folder.h"
#include "base/file_kind.h"
#include "base/os.h"
#include "base/parse.h"

#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    const Jvm *jvm;
    const char *folder;
    size_t count;
    Arena arena;
    Error *error;
} Copier;

// Root copies only what the JVM's user could read.
static bool copy_log(Copier *copier, const char *home, const char *name) {
    jvm_become_user(copier->jvm);
    int file = jvm_open_path(copier->jvm, arena_format(&copier->arena, "%s/%s", home, name));
    jvm_leave_user(copier->jvm);
    struct stat status;
    const char *copy = arena_format(&copier->arena, "%s/log-%s", copier->folder, name);
    bool ok = true;
    if (file >= 0 && fstat(file, &status) == 0 && access(copy, F_OK) != 0 &&
        file_kind_of(os_descriptor_path(file).text) == FILE_GC_LOG) {
        ok = folder_has_room(copier->folder, (uint64_t)status.st_size)
                 ? folder_copy(file, copy, copier->error)
                 : error_environment(copier->error, "%s has no room for %s/%s; copy it yourself",
                                     copier->folder, home, name);
        // Its time dates a log that has only uptimes.
        if (ok) utimensat(AT_FDCWD, copy, (struct timespec[]){status.st_atim, status.st_mtim}, 0);
        copier->count += ok;
    }
    if (file >= 0) close(file);
    return ok;
}

static bool copy_set(Copier *copier, const char *path) {
    const char *name = strrchr(path, '/') + 1,
               *home = arena_text_of(&copier->arena, path, (size_t)(name - path));
    size_t before = copier->count;
    bool ok = copy_log(copier, home, name);
    int folder = ok && copier->count > before ? jvm_open_path(copier->jvm, home) : -1;
    if (folder < 0) return ok;
    GcPaths set = {0};
    gc_rotation_add_set(&set, arena_format(&copier->arena, "%s/%s", os_descriptor_path(folder).text, name),
                        &copier->arena);
    for (size_t i = 0; ok && i < set.count; i++) ok = copy_log(copier, home, strrchr(set.items[i], '/') + 1);
    free(set.items);
    close(folder);
    return ok;
}

// A link to a descriptor has the permissions with which that was opened. A JVM opens its log to write only.
static bool is_written(DIR *descriptors, const char *name) {
    struct stat link, file;
    return fstatat(dirfd(descriptors), name, &link, AT_SYMLINK_NOFOLLOW) == 0 &&
           (link.st_mode & (S_IRUSR | S_IWUSR)) == S_IWUSR &&
           fstatat(dirfd(descriptors), name, &file, 0) == 0 && S_ISREG(file.st_mode);
}

bool gc_logs_copy(const Jvm *jvm, const char *folder, size_t *count, Error *error) {
    Copier copier = {.jvm = jvm, .folder = folder, .error = error};
    DIR *descriptors = fdopendir(openat(jvm->process, "fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    bool ok = true;
    for (const struct dirent *entry; ok && descriptors && (entry = readdir(descriptors));) {
        // Standard output is the application's own log, whatever else is in it.
        uint64_t number;
        if (!parse_count(entry->d_name, &number) || number <= STDERR_FILENO ||
            !is_written(descriptors, entry->d_name))
            continue;
        const char *path =
            jvm_read_link(jvm, arena_format(&copier.arena, "fd/%s", entry->d_name), &copier.arena);
        ok = !path || *path != '/' || copy_set(&copier, path);
    }
    if (descriptors) closedir(descriptors);
    arena_destroy(&copier.arena);
    *count = copier.count;
    return ok;
}
