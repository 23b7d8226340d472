// What Linux, macOS and the BSDs all have beyond POSIX.
#include "base/os.h"

#include <errno.h>
#include <fts.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __APPLE__
enum { RESIDENT_UNIT = 1 };
#else
enum { RESIDENT_UNIT = 1024 };
#endif

uint64_t os_installed_memory(void) {
    long pages = sysconf(_SC_PHYS_PAGES);
    return pages > 0 ? (uint64_t)pages * (uint64_t)sysconf(_SC_PAGESIZE) : UINT64_MAX;
}

const char *os_user_name(uid_t user) {
#ifdef HEAPSIFT_STATIC
    // getpwuid() would load modules of the host's C library, which need not fit ours.
    FILE *users = fopen("/etc/passwd", "re");
    if (!users) return NULL;
    const struct passwd *entry = fgetpwent(users);
    while (entry && entry->pw_uid != user) entry = fgetpwent(users);
    fclose(users);
#else
    const struct passwd *entry = getpwuid(user);
#endif
    return entry ? entry->pw_name : NULL;
}

uint64_t os_wait_for_child(pid_t child, int *status) {
    struct rusage usage = {0};
    wait4(child, status, 0, &usage);
    return (uint64_t)usage.ru_maxrss * RESIDENT_UNIT;
}

DescriptorPath os_descriptor_path(int descriptor) {
    DescriptorPath path;
    snprintf(path.text, sizeof path.text, "%s%d", OS_DESCRIPTOR_FOLDER, descriptor);
    return path;
}

bool os_is_descriptor_path(const char *path) {
    return strstr(path, "/dev/fd/") == path || strstr(path, OS_DESCRIPTOR_FOLDER) == path;
}

bool os_lock_file(int descriptor, bool waits) {
    while (flock(descriptor, LOCK_EX | (waits ? 0 : LOCK_NB)) != 0)
        if (errno != EINTR) return false;
    return true;
}

static int by_name(const FTSENT **one, const FTSENT **other) {
    return strcmp((*one)->fts_name, (*other)->fts_name);
}

bool os_visit_files(const char *path, void (*visit)(void *context, const char *file), void *context) {
    FTS *walk = fts_open((char *[]){(char *)path, NULL}, FTS_LOGICAL | FTS_NOCHDIR, by_name);
    if (!walk) return false;
    for (const FTSENT *entry; (entry = fts_read(walk));)
        if (entry->fts_info == FTS_F) visit(context, entry->fts_path);
    fts_close(walk);
    return true;
}

unsigned os_terminal_columns(int descriptor) {
    struct winsize size;
    return ioctl(descriptor, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

void *os_reserve_pages(size_t bytes) {
    void *pages =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

#ifdef __APPLE__
typedef struct {
    OsWrite *write;
    void *context;
} Writer;

static int write_through(void *cookie, const char *bytes, int size) {
    const Writer *writer = cookie;
    return writer->write(writer->context, bytes, (size_t)size) == size ? size : -1;
}

static int close_writer(void *cookie) {
    free(cookie);
    return 0;
}

FILE *os_open_writer(OsWrite *write, void *context) {
    Writer *writer = malloc(sizeof *writer);
    if (!writer) return NULL;
    *writer = (Writer){write, context};
    FILE *stream = funopen(writer, NULL, write_through, NULL, close_writer);
    if (!stream) free(writer);
    return stream;
}
#else
FILE *os_open_writer(OsWrite *write, void *context) {
    return fopencookie(context, "w", (cookie_io_functions_t){.write = write});
}
#endif
