#include "analyzer/live/jvm.h"

#include "base/os.h"
#include "base/parse.h"
#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    AS_FOLDER = O_RDONLY | O_DIRECTORY | O_CLOEXEC,
    // Opening a pipe would otherwise wait for its writer.
    AS_FILE = O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC,
};

// Closes the file. NULL if it cannot be read, or has more than `most` bytes.
static char *read_all(int file, size_t most, size_t *size, Arena *arena) {
    enum { STEP = 1 << 14 };
    if (file < 0) return NULL;
    ARRAY(char) bytes = {0};
    ssize_t count = 1;
    while (count > 0 && bytes.count <= most) {
        ARRAY_RESERVE(&bytes, STEP);
        count = read(file, bytes.items + bytes.count, STEP);
        bytes.count += (size_t)MAX(count, 0);
    }
    close(file);
    char *text = count == 0 ? arena_text_of(arena, bytes.items, bytes.count) : NULL;
    if (size) *size = bytes.count;
    free(bytes.items);
    return text;
}

char *jvm_read(const Jvm *jvm, const char *name, size_t *size, Arena *arena) {
    return read_all(openat(jvm->process, name, AS_FILE), SIZE_MAX, size, arena);
}

const char *jvm_read_link(const Jvm *jvm, const char *name, Arena *arena) {
    char path[PATH_MAX];
    ssize_t length = readlinkat(jvm->process, name, path, sizeof path);
    return length > 0 ? arena_text_of(arena, path, (size_t)length) : NULL;
}

// What follows the key on its line, or "".
static const char *status_text(const char *status, const char *key) {
    char start[32];
    int length = snprintf(start, sizeof start, "\n%s:\t", key);
    const char *line = status ? strstr(status, start) : NULL;
    return line ? line + length : "";
}

uint64_t jvm_status_number(const char *status, const char *key) {
    char *unit;
    uint64_t number = strtoull(status_text(status, key), &unit, text_starts_with(key, "Sig") ? 16 : 10);
    return text_starts_with(unit, " kB") ? number * 1024 : number;
}

// Of the numbers between tabs on the key's line, the one at that position, or else the last.
static uint64_t status_column(const char *status, const char *key, size_t position) {
    char *end;
    uint64_t number = strtoull(status_text(status, key), &end, 10);
    for (; position > 0 && *end == '\t'; position--) number = strtoull(end, &end, 10);
    return number;
}

char jvm_state(const Jvm *jvm) {
    Arena arena = {0};
    const char *status = jvm_read(jvm, "status", NULL, &arena);
    char state = *status_text(status, "State");
    arena_destroy(&arena);
    return state == 'Z' || state == 'X' ? '\0' : state;
}

bool jvm_has_thread(const Jvm *jvm, const char *name) {
    Arena arena = {0};
    DIR *threads = fdopendir(openat(jvm->process, "task", AS_FOLDER));
    bool is_found = false;
    for (const struct dirent *entry; threads && !is_found && (entry = readdir(threads));) {
        const char *own = jvm_read(jvm, arena_format(&arena, "task/%s/comm", entry->d_name), NULL, &arena);
        is_found = own && text_starts_with(own, name);
    }
    if (threads) closedir(threads);
    arena_destroy(&arena);
    return is_found;
}

// ---- Its files

// Opening a device can have effects.
static int open_plain(int folder, const char *name) {
    struct stat status;
    bool is_plain = fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
                    (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode));
    return is_plain ? openat(folder, name, AS_FILE) : -1;
}

// The kernel would look for the target of a link in our own root. So this goes a name at a time, and starts
// again from the JVM's root after each link and each "..".
int jvm_open_path(const Jvm *jvm, const char *path) {
    enum { MOST_RESTARTS = 40 };
    Arena arena = {0};
    const char *base = *path == '/' ? "" : jvm_read_link(jvm, "cwd", &arena);
    char *rest = base ? arena_format(&arena, "%s/%s", base, path) : NULL, *walked = arena_text(&arena, "");
    int place = base ? openat(jvm->root, ".", AS_FOLDER) : -1;
    for (int restarts = 0; place >= 0 && rest;) {
        const char *name = strsep(&rest, "/");
        if (!*name || strcmp(name, ".") == 0) continue;
        char target[PATH_MAX] = "";
        int next;
        if (strcmp(name, "..") == 0 || readlinkat(place, name, target, sizeof target - 1) > 0) {
            if (!*target && *walked) *strrchr(walked, '/') = '\0';
            rest = arena_format(&arena, "%s/%s/%s", *target == '/' ? "" : walked, target, rest ? rest : "");
            *walked = '\0';
            next = ++restarts <= MOST_RESTARTS ? openat(jvm->root, ".", AS_FOLDER) : -1;
        } else {
            walked = arena_format(&arena, "%s/%s", walked, name);
            next = open_plain(place, name);
        }
        close(place);
        place = next;
    }
    arena_destroy(&arena);
    return place;
}

char *jvm_read_path(const Jvm *jvm, const char *path, Arena *arena) {
    return read_all(jvm_open_path(jvm, path), 1 << 20, NULL, arena);
}

static void take_identity(uid_t user, gid_t group) {
    int cause = errno;
    // Only root may change its group. A failure leaves the identity that the JVM then refuses.
    if (seteuid(0) == 0 && setegid(group) == 0 && seteuid(user) == 0) errno = 0;
    errno = cause;
}

void jvm_become_user(const Jvm *jvm) {
    if (getuid() == 0 && (jvm->user != 0 || jvm->group != getgid())) take_identity(jvm->user, jvm->group);
}

void jvm_leave_user(const Jvm *jvm) {
    if (getuid() == 0 && (jvm->user != 0 || jvm->group != getgid())) take_identity(0, getgid());
}

// ---- Its counters

// The file is the one that it has mapped, so one that a dead JVM left is never taken for it.
static void open_counters(Jvm *jvm, const char *range, char *path) {
    char *name = strrchr(path, '/');
    *name++ = '\0';
    bool is_deleted = text_ends_with(name, " (deleted)");
    if (strtol(name, NULL, 10) != jvm->inner_pid) return;
    int folder = openat(jvm->tmp, strrchr(path, '/') + 1, AS_FOLDER | O_NOFOLLOW);
    // Cleaners of /tmp do remove it. Root can still reach it then.
    int file = is_deleted ? openat(jvm->process, arena_format(&jvm->arena, "map_files/%s", range),
                                   O_RDONLY | O_CLOEXEC)
                          : open_plain(folder, name);
    if (folder >= 0) close(folder);
    struct stat status;
    if (file < 0) return;
    if (fstat(file, &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == jvm->user)
        jvm->counters_file = file;
    else
        close(file);
}

bool jvm_read_counters(Jvm *jvm) {
    if (jvm->counters_file < 0) return false;
    if (!jvm->counter_bytes) jvm->counter_bytes = memory_resize(NULL, COUNTERS_MOST_BYTES, 1);
    ssize_t size = pread(jvm->counters_file, jvm->counter_bytes, COUNTERS_MOST_BYTES, 0);
    counters_parse(&jvm->counters, jvm->counter_bytes, (size_t)MAX(size, 0));
    return jvm->counters.count > 0;
}

// ---- Telling a JVM

// Each line is RANGE PERMISSIONS OFFSET DEVICE INODE PATH.
static void read_mappings(Jvm *jvm, char *maps) {
    for (char *line; (line = strsep(&maps, "\n"));) {
        const char *range = strsep(&line, " ");
        char *path = line ? strchr(line, '/') : NULL;
        if (!path) continue;
        const char *name = strrchr(path, '/') + 1, *counters = strstr(path, "/hsperfdata_");
        if (counters && counters + 1 + strcspn(counters + 1, "/") + 1 == name &&
            text_starts_with(line, "rw-s") && jvm->counters_file < 0)
            open_counters(jvm, range, path);
        if (line[2] != 'x') continue;
        jvm->is_openj9 |= text_starts_with(name, "libj9vm");
        jvm->has_launcher |= text_starts_with(name, "libjli.so");
        if (!text_starts_with(name, "libjvm.so")) continue;
        const char *end = path;
        for (const char *next = path; (next = strstr(next, "/lib/")); next++) end = next;
        jvm->home = arena_text_of(&jvm->arena, path, (size_t)(end - path));
    }
}

// The 22nd field of "stat". The second is a name, which may hold anything.
static double read_start_date(const Jvm *jvm, Arena *arena) {
    enum { FIELDS_AFTER_NAME = 20 };
    const char *field = jvm_read(jvm, "stat", NULL, arena);
    if (field) field = strrchr(field, ')');
    for (int i = 0; field && i < FIELDS_AFTER_NAME; i++) field = strchr(field + 1, ' ');
    double since_boot = field ? (double)strtoull(field, NULL, 10) / (double)sysconf(_SC_CLK_TCK) : 0;
    return jvm_now() - os_uptime() + since_boot;
}

static bool inspect(Jvm *jvm, Arena *arena, Error *error) {
    const char *status = jvm_read(jvm, "status", NULL, arena);
    if (!status || *status_text(status, "State") == 'Z')
        return error_input(error, "there is no process %d; `heapsift ps` lists the JVMs", (int)jvm->pid);
    uint64_t process = jvm_status_number(status, "Tgid");
    if (process != (uint64_t)jvm->pid)
        return error_input(error, "%d is a thread; give its process, %d", (int)jvm->pid, (int)process);
    jvm->user = (uid_t)status_column(status, "Uid", 1);
    jvm->group = (gid_t)status_column(status, "Gid", 1);
    jvm->inner_pid =
        *status_text(status, "NSpid") ? (pid_t)status_column(status, "NSpid", SIZE_MAX) : jvm->pid;
    jvm->start_date = read_start_date(jvm, arena);
    // A JVM has several threads, and so the memory maps of most processes need no reading.
    bool has_threads = jvm_status_number(status, "Threads") > 1;
    char *maps = has_threads ? jvm_read(jvm, "maps", NULL, arena) : NULL;
    if (maps && strstr(maps, "/libjvm.so")) {
        jvm->root = openat(jvm->process, "root", AS_FOLDER);
        jvm->tmp = jvm_open_path(jvm, "/tmp");
        read_mappings(jvm, maps);
    }
    if (jvm->home || (has_threads && !maps && text_starts_with(status, "Name:\tjava\n"))) return true;
    const char *name = status + strcspn(status, "\t") + 1;
    return error_input(error, "process %d (%.*s) is not a JVM%s; `heapsift ps` lists them", (int)jvm->pid,
                       (int)strcspn(name, "\n"), name,
                       has_threads && !maps ? " that this user may inspect" : "");
}

bool jvm_check_system(Error *error) {
    return os_shows_processes() ||
           error_environment(error, "running JVMs can be seen only on Linux, with `/proc` mounted; take a "
                                    "dump with `jcmd PID GC.heap_dump FILE`");
}

bool jvm_open(Jvm *jvm, pid_t pid, Error *error) {
    *jvm = (Jvm){.pid = pid, .root = -1, .tmp = -1, .counters_file = -1};
    Arena arena = {0};
    jvm->process = open(arena_format(&arena, "%s/%d", OS_PROCESSES_FOLDER, (int)pid), AS_FOLDER);
    bool ok = jvm_check_system(error) && inspect(jvm, &arena, error);
    arena_destroy(&arena);
    // A program that embeds a JVM may start it at any time.
    uint64_t created =
        ok && jvm_read_counters(jvm) ? counters_number(&jvm->counters, "sun.rt.createVmBeginTime") : 0;
    if (created) jvm->start_date = (double)created / 1000;
    return ok;
}

void jvm_close(Jvm *jvm) {
    const int files[] = {jvm->process, jvm->root, jvm->tmp, jvm->counters_file};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (files[i] >= 0) close(files[i]);
    free(jvm->counters.items);
    free(jvm->counter_bytes);
    arena_destroy(&jvm->arena);
}

void jvm_visit_all(void (*visit)(void *context, Jvm *jvm), void *context) {
    DIR *processes = opendir(OS_PROCESSES_FOLDER);
    for (const struct dirent *entry; processes && (entry = readdir(processes));) {
        uint64_t pid;
        if (!parse_count(entry->d_name, &pid)) continue;
        Jvm jvm;
        Error ignored;
        if (jvm_open(&jvm, (pid_t)pid, &ignored)) visit(context, &jvm);
        jvm_close(&jvm);
    }
    if (processes) closedir(processes);
}

double jvm_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}
