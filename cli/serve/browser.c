#include "cli/serve/browser.h"

#include "base/arena.h"
#include "base/memory.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

extern char **environ; // NOLINT(readability-redundant-declaration): POSIX leaves it to the program

#ifdef __APPLE__
static const char OPENER[] = "open";
enum { HAS_OWN_DISPLAY = true };
#else
static const char OPENER[] = "xdg-open";
enum { HAS_OWN_DISPLAY = false };
#endif

// NULL if it is unset or empty.
static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

bool browser_is_at_hand(void) {
    return variable("BROWSER") || (!variable("SSH_CONNECTION") &&
                                   (HAS_OWN_DISPLAY || variable("DISPLAY") || variable("WAYLAND_DISPLAY")));
}

void browser_remove_file(char *path) {
    if (!path) return;
    unlink(path);
    *strrchr(path, '/') = '\0';
    rmdir(path);
    free(path);
}

// The file has a folder of its own, since its name must end in .html. NULL on failure.
static char *write_file(const char *parent, const char *url) {
    Arena arena = {0};
    char *folder = parent ? mkdtemp(arena_format(&arena, "%s/heapsift-XXXXXX", parent)) : NULL;
    char *path = folder ? memory_copy_text(arena_format(&arena, "%s/explore.html", folder)) : NULL;
    arena_destroy(&arena);
    int file = path ? open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR) : -1;
    bool ok =
        file >= 0 && dprintf(file, "<!doctype html><meta http-equiv=refresh content='0;url=%s'>\n", url) > 0;
    if (file >= 0) close(file);
    if (ok) return path;
    browser_remove_file(path);
    return NULL;
}

// In a process group of its own, so that the Ctrl-C that ends the explorer spares it.
static bool start(const char *program, const char *path) {
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        posix_spawn_file_actions_addopen(&files, descriptor, "/dev/null", O_RDWR, 0);
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    char *words[] = {(char *)program, (char *)path, NULL};
    bool ok = posix_spawnp(NULL, program, &files, &attributes, words, environ) == 0;
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return ok;
}

char *browser_open(const char *url) {
    // Ubuntu's browsers are snaps, which can read the home folder but not /tmp.
    char *path = write_file(variable("HOME"), url);
    if (!path) path = write_file("/tmp", url);
    if (path && start(variable("BROWSER") ? variable("BROWSER") : OPENER, path)) return path;
    browser_remove_file(path);
    return NULL;
}
