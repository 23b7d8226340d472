// java.io.File. In each of these args[0] is the file system, and args[1] a File or a path.
#include "vm/natives/natives.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

// A path that is too long is cut to one that is still too long, so the system call says so.
typedef struct {
    char text[PATH_MAX + 1];
} Path;

static Path path_of(const Object *file) {
    if (object_class(file) != known.String) {
        const Class *class = object_class(file);
        while (class->super != known.Object) class = class->super;
        file = ref_load(file, class_library_field(class, "path")->offset);
    }
    Path path;
    char *text = string_to_utf8(file);
    snprintf(path.text, sizeof path.text, "%s", text);
    free(text);
    return path;
}

// Resolves as much of the path as exists, and tidies the rest by its text.
static bool canonicalize_path(const char *path, char *result) {
    Path head;
    snprintf(head.text, sizeof head.text, "%s", path);
    while (!realpath(*head.text ? head.text : "/", result)) {
        char *slash = strrchr(head.text, '/');
        if (!slash || (errno != ENOENT && errno != ENOTDIR && errno != EACCES)) return false;
        *slash = '\0';
    }
    size_t length = strcmp(result, "/") == 0 ? 0 : strlen(result);
    for (const char *name = path + strlen(head.text); *(name += strspn(name, "/"));) {
        size_t size = strcspn(name, "/");
        if (size == 2 && strncmp(name, "..", 2) == 0) {
            while (length && result[--length] != '/') {
            }
        } else if (size != 1 || *name != '.') {
            result[length++] = '/';
            memcpy(result + length, name, size);
            length += size;
        }
        name += size;
    }
    result[MAX(length, 1)] = '\0';
    return true;
}

NATIVE(canonicalize) {
    char result[2 * PATH_MAX + 2];
    return canonicalize_path(path_of(args[1].ref).text, result)
               ? of_ref(string_new(thread, result))
               : native_throw_errno(thread, "java/io/IOException");
}

static bool status_of(const Value *args, struct stat *status) {
    return stat(path_of(args[1].ref).text, status) == 0;
}

NATIVE(attributes) {
    enum { EXISTS = 1, REGULAR = 2, DIRECTORY = 4 };
    struct stat status;
    return of_int(status_of(args, &status) ? EXISTS | (S_ISREG(status.st_mode) ? REGULAR : 0) |
                                                 (S_ISDIR(status.st_mode) ? DIRECTORY : 0)
                                           : 0);
}

// Java's numbers for read, write and execute are the system's.
NATIVE(check_access) {
    return of_int(access(path_of(args[1].ref).text, args[2].i) == 0);
}

NATIVE(modified_time) {
    struct stat status;
    return of_int(status_of(args, &status)
                      ? status.st_mtim.tv_sec * 1000 + status.st_mtim.tv_nsec / NANOS_PER_MILLI
                      : 0);
}

NATIVE(set_modified_time) {
    struct timespec times[] = {{.tv_nsec = UTIME_OMIT},
                               {args[2].j / 1000, args[2].j % 1000 * NANOS_PER_MILLI}};
    return of_int(utimensat(AT_FDCWD, path_of(args[1].ref).text, times, 0) == 0);
}

NATIVE(file_length) {
    struct stat status;
    return of_int(status_of(args, &status) ? status.st_size : 0);
}

static Value change_mode(const Value *args, mode_t bits, bool enable) {
    struct stat status;
    return of_int(status_of(args, &status) &&
                  chmod(path_of(args[1].ref).text, enable ? status.st_mode | bits : status.st_mode & ~bits) ==
                      0);
}

NATIVE(set_permission) {
    return change_mode(args, (mode_t)args[2].i * (args[4].i ? 0100 : 0111), args[3].i);
}

NATIVE(set_read_only) {
    return change_mode(args, 0222, false);
}

NATIVE(create_file) {
    int descriptor = open(path_of(args[1].ref).text, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0) return errno == EEXIST ? NOTHING : native_throw_errno(thread, "java/io/IOException");
    close(descriptor);
    return of_int(true);
}

NATIVE(create_directory) {
    return of_int(mkdir(path_of(args[1].ref).text, 0777) == 0);
}

NATIVE(delete_file) {
    return of_int(remove(path_of(args[1].ref).text) == 0);
}

NATIVE(rename_file) {
    return of_int(rename(path_of(args[1].ref).text, path_of(args[2].ref).text) == 0);
}

NATIVE(list_directory) {
    DIR *directory = opendir(path_of(args[1].ref).text);
    if (!directory) return NOTHING;
    ARRAY(char *) names = {0};
    for (const struct dirent *entry; (entry = readdir(directory));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            ARRAY_PUSH(&names, memory_copy_text(entry->d_name));
    closedir(directory);
    Object *array = string_array(thread, (const char *const *)names.items, names.count);
    while (names.count) free(names.items[--names.count]);
    free(names.items);
    return of_ref(array);
}

NATIVE(space) {
    struct statvfs status;
    if (statvfs(path_of(args[1].ref).text, &status) != 0) return NOTHING;
    return of_int((int64_t)(status.f_frsize * (args[2].i == 0   ? status.f_blocks
                                               : args[2].i == 1 ? status.f_bfree
                                                                : status.f_bavail)));
}

NATIVE(longest_name) {
    long length = args[1].ref ? pathconf(path_of(args[1].ref).text, _PC_NAME_MAX) : -1;
    return of_int(length < 0 ? NAME_MAX : length);
}

// The three of java.util.prefs are static, and return errno.
NATIVE(preferences_chmod) {
    return of_int(chmod(path_of(args[0].ref).text, (mode_t)args[1].i) == 0 ? 0 : errno);
}

// An int[] of the locked file's descriptor, or 0, and errno.
NATIVE(preferences_lock) {
    bool shared = args[2].i;
    int descriptor =
        open(path_of(args[0].ref).text, (shared ? O_RDONLY : O_WRONLY | O_CREAT) | O_CLOEXEC, args[1].i);
    bool locked = descriptor >= 0 &&
                  fcntl(descriptor, F_SETLK, &(struct flock){.l_type = shared ? F_RDLCK : F_WRLCK}) == 0;
    int32_t outcome[] = {locked ? descriptor : 0, errno};
    if (!locked && descriptor >= 0) close(descriptor);
    Object *array = array_new_of(thread, known_primitive('I'), COUNT_OF(outcome));
    if (array) memcpy(ELEMENTS(int32_t, array), outcome, sizeof outcome);
    return of_ref(array);
}

NATIVE(preferences_unlock) {
    return of_int(close(args[0].i) == 0 ? 0 : errno);
}

const Native FILE_SYSTEM_NATIVES[] = {
    {.name = "java/io/UnixFileSystem"},
    {"canonicalize0", canonicalize},
    {"getBooleanAttributes0", attributes},
    {"checkAccess", check_access},
    {"getLastModifiedTime", modified_time},
    {"setLastModifiedTime", set_modified_time},
    {"getLength", file_length},
    {"setPermission", set_permission},
    {"setReadOnly", set_read_only},
    {"createFileExclusively", create_file},
    {"createDirectory", create_directory},
    {"delete0", delete_file},
    {"rename0", rename_file},
    {"list", list_directory},
    {"getSpace", space},
    {"getNameMax0", longest_name},
    {.name = "java/util/prefs/FileSystemPreferences"},
    {"chmod", preferences_chmod},
    {"lockFile0", preferences_lock},
    {"unlockFile0", preferences_unlock},
    {0},
};
