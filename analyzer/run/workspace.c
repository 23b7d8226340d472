#include "analyzer/run/workspace.h"

#include "base/map.h"
#include "base/os.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    remove(path);
    return 0;
}

// Each message is the process group that now runs, or 0.
static _Noreturn void be_janitor(int from_heapsift, const char *folder) {
    enum { MOST_ATTEMPTS = 20, OPEN_FOLDERS = 16, PAUSE_MILLISECONDS = 10 };
    // What interrupts heapsift must not stop the cleaning.
    setsid();
    signal(SIGINT, SIG_IGN);
    signal(SIGTERM, SIG_IGN);
    signal(SIGHUP, SIG_IGN);
    pid_t group = 0;
    for (pid_t next; read(from_heapsift, &next, sizeof next) == sizeof next;) group = next;
    if (group > 0) kill(-group, SIGKILL);
    // A process that is being killed may still make a file.
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
        if (access(folder, F_OK) != 0) break;
        poll(NULL, 0, PAUSE_MILLISECONDS);
    }
    _exit(0);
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
    // Children can be waited for only if this is not ignored.
    signal(SIGCHLD, SIG_DFL);
    int ends[2] = {-1, -1};
    pid_t janitor = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (janitor == 0) {
        close(ends[1]);
        be_janitor(ends[0], folder);
    }
    if (janitor < 0) {
        error_errno(error, "cannot start a process");
        close(ends[1]);
        rmdir(folder);
    } else {
        *workspace = (Workspace){folder, janitor, ends[1]};
    }
    close(ends[0]);
    if (lock >= 0) close(lock);
    return janitor > 0;
}

void workspace_close(Workspace *workspace) {
    if (!workspace->janitor) return;
    close(workspace->to_janitor);
    waitpid(workspace->janitor, NULL, 0);
}

bool workspace_tell_janitor(const Workspace *workspace, pid_t group) {
    return write(workspace->to_janitor, &group, sizeof group) == sizeof group;
}
