// java.nio.file: thin wrappers of system calls. Paths arrive as the addresses of C strings.
#include "vm/natives/natives.h"

#include "vm/runtime/options.h"

#include <dirent.h>
#include <fcntl.h>
#include <grp.h>
#include <limits.h>
#include <pwd.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/time.h>

static Value throw_unix(Thread *thread) {
    int error = errno;
    Handle exception = native_instance(thread, "sun/nio/fs/UnixException");
    if (exception)
        CALL(thread, object_class(*exception), "<init>", "(I)V", of_ref(*exception), of_int(error));
    if (!thread->exception) thread->exception = *exception;
    return NOTHING;
}

static Value checked(Thread *thread, int64_t result) {
    return result < 0 ? throw_unix(thread) : of_int(result);
}

static Value text_bytes_or_throw(Thread *thread, const char *text) {
    return text ? of_ref(array_of_bytes(thread, text, strlen(text))) : throw_unix(thread);
}

#define PATH(index) ((const char *)native_address(args[index]))
#define INT(index) (args[index].i)
#define SYSTEM_CALL(name, call)                                                                              \
    NATIVE(name) {                                                                                           \
        return checked(thread, call);                                                                        \
    }

SYSTEM_CALL(unix_dup, dup(INT(0)))
SYSTEM_CALL(unix_open, BLOCKING(open(PATH(0), INT(2) | O_CLOEXEC, INT(3))))
SYSTEM_CALL(unix_openat, BLOCKING(openat(INT(0), PATH(1), INT(3) | O_CLOEXEC, INT(4))))
SYSTEM_CALL(unix_close, close(INT(0)))
SYSTEM_CALL(unix_read, BLOCKING(read(INT(0), native_address(args[1]), (size_t)INT(3))))
SYSTEM_CALL(unix_write, BLOCKING(write(INT(0), native_address(args[1]), (size_t)INT(3))))
SYSTEM_CALL(unix_link, link(PATH(0), PATH(2)))
SYSTEM_CALL(unix_symlink, symlink(PATH(0), PATH(2)))
SYSTEM_CALL(unix_unlink, unlink(PATH(0)))
SYSTEM_CALL(unix_unlinkat, unlinkat(INT(0), PATH(1), INT(3)))
SYSTEM_CALL(unix_rename, rename(PATH(0), PATH(2)))
SYSTEM_CALL(unix_renameat, renameat(INT(0), PATH(1), INT(3), PATH(4)))
SYSTEM_CALL(unix_mkdir, mkdir(PATH(0), (mode_t)INT(2)))
SYSTEM_CALL(unix_rmdir, rmdir(PATH(0)))
SYSTEM_CALL(unix_access, access(PATH(0), INT(2)))
SYSTEM_CALL(unix_chmod, chmod(PATH(0), (mode_t)INT(2)))
SYSTEM_CALL(unix_fchmod, fchmod(INT(0), (mode_t)INT(1)))
SYSTEM_CALL(unix_chown, chown(PATH(0), (uid_t)INT(2), (gid_t)INT(3)))
SYSTEM_CALL(unix_lchown, lchown(PATH(0), (uid_t)INT(2), (gid_t)INT(3)))
SYSTEM_CALL(unix_fchown, fchown(INT(0), (uid_t)INT(1), (gid_t)INT(2)))

NATIVE(unix_utimes) {
    enum { MICROS = 1000000 };
    struct timeval times[] = {{args[2].j / MICROS, args[2].j % MICROS},
                              {args[4].j / MICROS, args[4].j % MICROS}};
    return checked(thread, utimes(PATH(0), times));
}

NATIVE(unix_exists) {
    return of_int(access(PATH(0), F_OK) == 0);
}

NATIVE(unix_getcwd) {
    char path[PATH_MAX];
    return text_bytes_or_throw(thread, getcwd(path, sizeof path));
}

NATIVE(unix_realpath) {
    char path[PATH_MAX];
    return text_bytes_or_throw(thread, realpath(PATH(0), path));
}

NATIVE(unix_readlink) {
    char path[PATH_MAX + 1] = "";
    return text_bytes_or_throw(thread, readlink(PATH(0), path, PATH_MAX) < 0 ? NULL : path);
}

NATIVE(unix_strerror) {
    return text_bytes_or_throw(thread, strerror(INT(0)));
}

NATIVE(unix_user_name) {
    struct passwd entry, *found;
    char buffer[4096];
    errno = getpwuid_r((uid_t)INT(0), &entry, buffer, sizeof buffer, &found);
    return text_bytes_or_throw(thread, found ? entry.pw_name : NULL);
}

NATIVE(unix_group_name) {
    struct group entry, *found;
    char buffer[4096];
    errno = getgrgid_r((gid_t)INT(0), &entry, buffer, sizeof buffer, &found);
    return text_bytes_or_throw(thread, found ? entry.gr_name : NULL);
}

static Value fill_attributes(Thread *thread, int directory, const char *path, int flags, Object *attributes) {
    struct stat status;
    if (fstatat(directory, path, &status, flags) != 0) return throw_unix(thread);
    // Reading a file changes its access time, which a deterministic run must not see.
    if (vm_options.deterministic) status.st_atim = status.st_mtim;
    const struct {
        const char *field;
        int64_t value;
    } VALUES[] = {
        {"st_mode", status.st_mode},
        {"st_ino", (int64_t)status.st_ino},
        {"st_dev", (int64_t)status.st_dev},
        {"st_rdev", (int64_t)status.st_rdev},
        {"st_nlink", (int64_t)status.st_nlink},
        {"st_uid", status.st_uid},
        {"st_gid", status.st_gid},
        {"st_size", status.st_size},
        {"st_atime_sec", status.st_atim.tv_sec},
        {"st_atime_nsec", status.st_atim.tv_nsec},
        {"st_mtime_sec", status.st_mtim.tv_sec},
        {"st_mtime_nsec", status.st_mtim.tv_nsec},
        {"st_ctime_sec", status.st_ctim.tv_sec},
        {"st_ctime_nsec", status.st_ctim.tv_nsec},
    };
    for (size_t i = 0; i < COUNT_OF(VALUES); i++)
        native_set(attributes, VALUES[i].field, of_int(VALUES[i].value));
    return NOTHING;
}

NATIVE(unix_stat) {
    return fill_attributes(thread, AT_FDCWD, PATH(0), 0, args[2].ref);
}

NATIVE(unix_lstat) {
    return fill_attributes(thread, AT_FDCWD, PATH(0), AT_SYMLINK_NOFOLLOW, args[2].ref);
}

NATIVE(unix_fstat) {
    return fill_attributes(thread, INT(0), "", AT_EMPTY_PATH, args[1].ref);
}

NATIVE(unix_fstatat) {
    return fill_attributes(thread, INT(0), PATH(1), INT(3), args[4].ref);
}

NATIVE(unix_mode) {
    struct stat status;
    return of_int(stat(PATH(0), &status) == 0 ? status.st_mode : 0);
}

// Java code holds the address of a cell that holds the DIR, since the DIR's own address differs between runs.
static Value directory_cell(Thread *thread, DIR *directory) {
    DIR **cell = directory ? native_memory_resize(NULL, sizeof(DIR *)) : NULL;
    if (!cell) return throw_unix(thread);
    *cell = directory;
    return of_address(cell);
}

NATIVE(unix_opendir) {
    return directory_cell(thread, opendir(PATH(0)));
}

NATIVE(unix_fdopendir) {
    return directory_cell(thread, fdopendir(INT(0)));
}

NATIVE(unix_readdir) {
    errno = 0;
    const struct dirent *entry = readdir(*(DIR **)native_address(args[0]));
    return entry || errno ? text_bytes_or_throw(thread, entry ? entry->d_name : NULL) : NOTHING;
}

NATIVE(unix_closedir) {
    DIR *directory = *(DIR **)native_address(args[0]);
    native_memory_free(native_address(args[0]));
    return checked(thread, closedir(directory));
}

NATIVE(capabilities) {
    enum { SUPPORTS_OPENAT = 2 };
    return of_int(SUPPORTS_OPENAT);
}

NATIVE(copy_file) {
    char buffer[16 << 10];
    for (int64_t count; (count = BLOCKING(read(INT(1), buffer, sizeof buffer)));) {
        for (int64_t done = 0, written = 0; done < count; done += written)
            if ((written = BLOCKING(write(INT(0), buffer + done, (size_t)(count - done)))) < 0)
                return throw_unix(thread);
        if (count < 0) return throw_unix(thread);
    }
    return NOTHING;
}

const Native NIO_NATIVES[] = {
    {.name = "sun/nio/fs/UnixNativeDispatcher"},
    {"init", capabilities},
    {"dup", unix_dup},
    {"open0", unix_open},
    {"openat0", unix_openat},
    {"close0", unix_close},
    {"read", unix_read},
    {"write", unix_write},
    {"link0", unix_link},
    {"symlink0", unix_symlink},
    {"unlink0", unix_unlink},
    {"unlinkat0", unix_unlinkat},
    {"rename0", unix_rename},
    {"renameat0", unix_renameat},
    {"mkdir0", unix_mkdir},
    {"rmdir0", unix_rmdir},
    {"access0", unix_access},
    {"chmod0", unix_chmod},
    {"fchmod", unix_fchmod},
    {"chown0", unix_chown},
    {"lchown0", unix_lchown},
    {"fchown", unix_fchown},
    {"utimes0", unix_utimes},
    {"exists0", unix_exists},
    {"getcwd", unix_getcwd},
    {"realpath0", unix_realpath},
    {"readlink0", unix_readlink},
    {"strerror", unix_strerror},
    {"getpwuid", unix_user_name},
    {"getgrgid", unix_group_name},
    {"stat0", unix_stat},
    {"stat1", unix_mode},
    {"lstat0", unix_lstat},
    {"fstat", unix_fstat},
    {"fstatat0", unix_fstatat},
    {"opendir0", unix_opendir},
    {"fdopendir", unix_fdopendir},
    {"readdir", unix_readdir},
    {"closedir", unix_closedir},
    {.name = "sun/nio/fs/UnixCopyFile"},
    {"transfer", copy_file},
    {0},
};
