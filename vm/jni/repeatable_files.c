// Files. They are numbered in the order in which the program meets them, and those that it writes have the
// times of the VM's own clock.
#include "vm/jni/repeatable.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/statvfs.h>

enum { FOLDER_SIZE = 4096, FOLDER_LINKS = 2 };

static Map numbers, write_times;
static uint64_t last_number;

static uint64_t key_of(const struct stat *file) {
    return map_mix(map_mix(0, file->st_dev), file->st_ino);
}

void repeatable_note_write(const struct stat *file) {
    map_put(&write_times, key_of(file), (uint64_t)clock_wall());
}

// The file system may or may not give a new file the number of a deleted one.
static void note_creation(int folder, const char *path) {
    struct stat file;
    if (fstatat(folder, path, &file, 0) != 0) return;
    map_put(&numbers, key_of(&file), ++last_number);
    repeatable_note_write(&file);
}

// Whether the native method was called by a method of the class library, at most a few calls ago.
static bool is_called_by(const char *class, const char *method) {
    enum { NEAR = 12 };
    FOR_EACH_FRAME (frame, thread_current) {
        if (frame > thread_current->frame + NEAR) break;
        if (method_is_library(frame->method, class, method)) return true;
    }
    return false;
}

// A descriptor of the folder that holds the path, under a lock that all runs share until they end; or -1.
static int share_parent(const char *path) {
    static Map descriptors;
    const char *slash = strrchr(path, '/');
    Symbol parent = slash ? symbol_of(path, (size_t)(slash + 1 - path)) : symbol(".");
    if (!map_has(&descriptors, (uintptr_t)parent)) {
        int descriptor = open(parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (descriptor < 0) return -1;
        flock(descriptor, LOCK_SH | LOCK_NB);
        map_put(&descriptors, (uintptr_t)parent, (uint64_t)descriptor);
    }
    return (int)map_get(&descriptors, (uintptr_t)parent);
}

// Each run draws the same names for temporary files. If an earlier one has left such a file, and no other run
// is still using the folder, that file is renamed, since the program would otherwise go on to another name.
static void clear_temporary_name(const char *path) {
    if (!is_called_by("java/nio/file/TempFileHelper", "create") &&
        !is_called_by("java/io/File", "createTempFile"))
        return;
    int parent = share_parent(path);
    struct stat file;
    if (parent < 0 || lstat(path, &file) != 0 || map_has(&write_times, key_of(&file))) return;
    if (file.st_uid == geteuid() && flock(parent, LOCK_EX | LOCK_NB) == 0)
        renameat2(AT_FDCWD, path, AT_FDCWD, symbol_format("%s.%ju", path, (uintmax_t)file.st_ino),
                  RENAME_NOREPLACE);
    flock(parent, LOCK_SH | LOCK_NB);
}

static bool is_during_run(struct timespec time) {
    struct timespec now, start = repeatable_real_start;
    clock_gettime(CLOCK_REALTIME, &now);
    return time.tv_sec <= now.tv_sec &&
           (time.tv_sec != start.tv_sec ? time.tv_sec > start.tv_sec : time.tv_nsec >= start.tv_nsec);
}

static int status_at(int folder, const char *path, struct stat *file, int flags) {
    if (fstatat(folder, path, file, flags) != 0) return -1;
    uint64_t key = key_of(file);
    if (!map_has(&numbers, key)) map_put(&numbers, key, ++last_number);
    file->st_ino = map_get(&numbers, key);
    file->st_dev = 1;
    // An earlier run changes the folders that it writes to. So it is with devices and pipes, too.
    bool changeable = !S_ISREG(file->st_mode) && !map_has(&write_times, key);
    if (changeable || is_during_run(file->st_mtim)) {
        int64_t time = map_has(&write_times, key) ? (int64_t)map_get(&write_times, key) : DETERMINISTIC_EPOCH;
        file->st_mtim = (struct timespec){time / NANOS_PER_SECOND, time % NANOS_PER_SECOND};
    }
    file->st_atim = file->st_ctim = file->st_mtim;
    if (S_ISDIR(file->st_mode)) {
        file->st_size = FOLDER_SIZE;
        file->st_nlink = FOLDER_LINKS;
    }
    return 0;
}

static int path_status(const char *path, struct stat *file) {
    clear_temporary_name(path); // File.createTempFile looks before it creates.
    return status_at(AT_FDCWD, path, file, 0);
}

static int link_status(const char *path, struct stat *file) {
    return status_at(AT_FDCWD, path, file, AT_SYMLINK_NOFOLLOW);
}

static int descriptor_status(int descriptor, struct stat *file) {
    return status_at(descriptor, "", file, AT_EMPTY_PATH);
}

// A library that was built for a glibc before 2.33 passes the version of `struct stat` first.
static int old_path_status(__attribute__((unused)) int version, const char *path, struct stat *file) {
    return path_status(path, file);
}

static int old_link_status(__attribute__((unused)) int version, const char *path, struct stat *file) {
    return link_status(path, file);
}

static int old_descriptor_status(__attribute__((unused)) int version, int descriptor, struct stat *file) {
    return descriptor_status(descriptor, file);
}

// Other programs change the free space all the time, so all but its first three bits are left out.
static int file_system_status(const char *path, struct statvfs *system) {
    if (statvfs(path, system) != 0) return -1;
    int dropped = MAX(61 - __builtin_clzll(system->f_bavail | 1), 0);
    system->f_bfree = system->f_bavail = system->f_bavail >> dropped << dropped;
    return 0;
}

static int open_at(int folder, const char *path, int flags, mode_t mode) {
    // What the run would take from the system's random devices comes from an endless, fixed source.
    if (strcmp(path, "/dev/random") == 0 || strcmp(path, "/dev/urandom") == 0) path = "/dev/zero";
    if (flags & O_EXCL && folder == AT_FDCWD) clear_temporary_name(path);
    bool creates = flags & O_CREAT && faccessat(folder, path, F_OK, 0) != 0;
    int descriptor = openat(folder, path, flags, mode);
    if (descriptor >= 0 && creates) note_creation(folder, path);
    return descriptor;
}

static int open_path(const char *path, int flags, mode_t mode) {
    return open_at(AT_FDCWD, path, flags, mode);
}

// The process appears to live, to have no parent, and to have started at a fixed time.
static FILE *open_stream(const char *path, const char *mode) {
    static char status[] = "0 (java) R 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 1";
    return strcmp(path, symbol_format("/proc/%d/stat", DETERMINISTIC_PID)) == 0
               ? fmemopen(status, strlen(status), "r")
               : fopen(path, mode);
}

static int make_folder(const char *path, mode_t mode) {
    clear_temporary_name(path);
    if (mkdir(path, mode) != 0) return -1;
    note_creation(AT_FDCWD, path);
    return 0;
}

// Java code keeps the address of an open folder, so it gets that of this record. Names come sorted, since a
// file system's own order depends on its history.
typedef struct {
    struct dirent **entries;
    int count, next, descriptor;
} Listing;

static Listing *list_descriptor(int descriptor) {
    Listing listing = {.descriptor = descriptor};
    if ((listing.count = scandirat(descriptor, ".", &listing.entries, NULL, alphasort)) < 0) return NULL;
    // SecureRandom mixes the names in the temporary folder into its seeds.
    if (is_called_by("sun/security/provider/SeedGenerator", "getSystemEntropy")) listing.next = listing.count;
    Listing *copy = native_memory_resize(NULL, sizeof listing);
    if (!copy) memory_exhausted(sizeof listing);
    return memcpy(copy, &listing, sizeof listing);
}

static Listing *list_path(const char *path) {
    int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    Listing *listing = descriptor < 0 ? NULL : list_descriptor(descriptor);
    if (descriptor >= 0 && !listing) close(descriptor);
    return listing;
}

static struct dirent *next_entry(Listing *listing) {
    return listing->next < listing->count ? listing->entries[listing->next++] : NULL;
}

static int close_listing(Listing *listing) {
    int descriptor = listing->descriptor;
    while (listing->count) free(listing->entries[--listing->count]);
    free(listing->entries);
    native_memory_free(listing);
    return close(descriptor);
}

const Export REPEATABLE_FILES[] = {
    {"stat", path_status},
    {"stat64", path_status},
    {"__xstat64", old_path_status},
    {"lstat", link_status},
    {"lstat64", link_status},
    {"__lxstat64", old_link_status},
    {"fstat", descriptor_status},
    {"fstat64", descriptor_status},
    {"__fxstat64", old_descriptor_status},
    {"fstatat", status_at},
    {"fstatat64", status_at},
    {"statvfs", file_system_status},
    {"statvfs64", file_system_status},
    {"open", open_path},
    {"open64", open_path},
    {"openat", open_at},
    {"openat64", open_at},
    {"fopen", open_stream},
    {"fopen64", open_stream},
    {"mkdir", make_folder},
    {"opendir", list_path},
    {"fdopendir", list_descriptor},
    {"readdir", next_entry},
    {"readdir64", next_entry},
    {"closedir", close_listing},
    {0},
};
