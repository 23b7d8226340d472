#include "analyzer/run/workspace.h"

#include "base/map.h"
#include "base/os.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

// Each message is the process group that now runs, or 0.
static void clear_workspace(const void *folder, int messages) {
    pid_t group = 0;
    for (pid_t next; read(messages, &next, sizeof next) == sizeof next;) group = next;
    if (group > 0) kill(-group, SIGKILL);
    janitor_remove_tree(folder);
}

// Waits for its turn at the folder. Returns a descriptor that holds the lock, or -1 unless the folder is the
// user's own and private.
static int lock_folder(const char *folder) {
    int lock = open(folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    struct stat status;
    if (lock < 0 || (fstat(lock, &status) == 0 && status.st_uid == geteuid() && !(status.st_mode & 077) &&
                     os_lock_file(lock, true)))
        return lock;
    close(lock);
    return -1;
}

static bool is_empty(const char *folder) {
    DIR *listing = opendir(folder);
    int count = 0;
    while (listing && readdir(listing)) count++;
    if (listing) closedir(listing);
    return count == 2; // "." and ".."
}

// A name that is another user's, or that a crash of the machine left in use, is passed over. NULL on failure.
static const char *claim_folder(const char *parent, const char *identity, int *lock, Arena *arena) {
    for (uint32_t number = (uint32_t)map_text_key(identity) + geteuid();;) {
        const char *folder = arena_format(arena, "%s/heapsift-run-%08" PRIx32, parent, number);
        bool is_new = mkdir(folder, 0700) == 0;
        if (!is_new && errno != EEXIST) return NULL;
        struct stat status;
        *lock = lock_folder(folder);
        bool is_gone =
            *lock >= 0 ? fstat(*lock, &status) == 0 && status.st_nlink == 0 : lstat(folder, &status) != 0;
        if (!is_gone && (is_new || *lock >= 0) && is_empty(folder)) return folder;
        if (*lock >= 0) close(*lock);
        number += !is_gone;
    }
}

bool workspace_open(Workspace *workspace, const char *parent, const char *identity, Arena *arena,
                    Error *error) {
    *workspace = (Workspace){0};
    char resolved[PATH_MAX];
    int lock = -1; // the janitor inherits it, and so holds it until the folder is gone
    const char *folder = !realpath(parent, resolved) ? NULL
                         : identity                  ? claim_folder(resolved, identity, &lock, arena)
                                    : mkdtemp(arena_format(arena, "%s/heapsift-run-XXXXXX", resolved));
    if (!folder) return error_errno(error, "cannot make a folder in %s", parent);
    workspace->folder = folder;
    bool ok = janitor_start(&workspace->janitor, clear_workspace, folder, error);
    if (!ok) rmdir(folder);
    if (lock >= 0) close(lock);
    return ok;
}

void workspace_close(Workspace *workspace) {
    janitor_finish(&workspace->janitor);
}

bool workspace_tell_janitor(const Workspace *workspace, pid_t group) {
    return write(workspace->janitor.messages, &group, sizeof group) == sizeof group;
}
