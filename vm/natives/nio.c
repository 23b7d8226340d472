// java.nio.file: thin wrappers of system calls. Paths arrive as the addresses of C strings.
#include "vm/natives/natives.h"

#include "vm/runtime/options.h"

#include <dirent.h>
#include <fcntl.h>
#include <grp.h>
#include <limits.h>
#include <mntent.h>
#include <pwd.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>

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
SYSTEM_CALL(unix_mknod, mknod(PATH(0), (mode_t)INT(2), (dev_t)args[3].j))
SYSTEM_CALL(unix_fgetxattr, fgetxattr(INT(0), PATH(1), native_address(args[3]), (size_t)INT(5)))
SYSTEM_CALL(unix_fsetxattr, fsetxattr(INT(0), PATH(1), native_address(args[3]), (size_t)INT(5), 0))
SYSTEM_CALL(unix_fremovexattr, fremovexattr(INT(0), PATH(1)))
SYSTEM_CALL(unix_flistxattr, flistxattr(INT(0), native_address(args[1]), (size_t)INT(3)))

enum { MICROS_PER_SECOND = 1000000 };

static struct timespec time_of(int64_t count, int64_t per_second) {
    int64_t rest = (count % per_second + per_second) % per_second;
    return (struct timespec){(count - rest) / per_second, rest * (NANOS_PER_SECOND / per_second)};
}

// The times of access and of change, from two longs.
#define TIMES(index, per_second)                                                                             \
    (struct timespec[]) {                                                                                    \
        time_of(args[index].j, per_second), time_of(args[(index) + 2].j, per_second)                         \
    }

SYSTEM_CALL(unix_utimes, utimensat(AT_FDCWD, PATH(0), TIMES(2, MICROS_PER_SECOND), 0))
SYSTEM_CALL(unix_lutimes, utimensat(AT_FDCWD, PATH(0), TIMES(2, MICROS_PER_SECOND), AT_SYMLINK_NOFOLLOW))
SYSTEM_CALL(unix_futimes, futimens(INT(0), TIMES(1, MICROS_PER_SECOND)))
SYSTEM_CALL(unix_futimens, futimens(INT(0), TIMES(1, NANOS_PER_SECOND)))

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

NATIVE(unix_user_id) {
    struct passwd entry, *found;
    char buffer[4096];
    getpwnam_r(PATH(0), &entry, buffer, sizeof buffer, &found);
    return of_int(found ? (int32_t)entry.pw_uid : -1);
}

NATIVE(unix_group_id) {
    struct group entry, *found;
    char buffer[4096];
    getgrnam_r(PATH(0), &entry, buffer, sizeof buffer, &found);
    return of_int(found ? (int32_t)entry.gr_gid : -1);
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

// Java code holds the address of a cell that holds the DIR or FILE, whose own address differs between runs.
static Value open_cell(Thread *thread, void *stream) {
    void **cell = stream ? native_memory_resize(NULL, sizeof *cell) : NULL;
    if (!cell) return throw_unix(thread);
    *cell = stream;
    return of_address(cell);
}

static void *in_cell(Value cell) {
    return *(void **)native_address(cell);
}

static void *close_cell(Value cell) {
    void *stream = in_cell(cell);
    native_memory_free(native_address(cell));
    return stream;
}

NATIVE(unix_opendir) {
    return open_cell(thread, opendir(PATH(0)));
}

NATIVE(unix_fdopendir) {
    return open_cell(thread, fdopendir(INT(0)));
}

NATIVE(unix_readdir) {
    errno = 0;
    const struct dirent *entry = readdir(in_cell(args[0]));
    return entry || errno ? text_bytes_or_throw(thread, entry ? entry->d_name : NULL) : NOTHING;
}

SYSTEM_CALL(unix_closedir, closedir(close_cell(args[0])))

NATIVE(open_mounts) {
    return open_cell(thread, setmntent(PATH(0), PATH(2)));
}

NATIVE(next_line_length) {
    char *line = NULL;
    ssize_t length = getline(&line, &(size_t){0}, in_cell(args[0]));
    free(line);
    return of_int(length);
}

SYSTEM_CALL(unix_rewind, fseek(in_cell(args[0]), 0, SEEK_SET))

NATIVE(next_mount) {
    struct mntent mount;
    if (!getmntent_r(in_cell(args[0]), &mount, native_address(args[3]), INT(5))) return of_int(-1);
    const char *const TEXTS[][2] = {{"name", mount.mnt_fsname},
                                    {"dir", mount.mnt_dir},
                                    {"fstype", mount.mnt_type},
                                    {"opts", mount.mnt_opts}};
    for (size_t i = 0; i < COUNT_OF(TEXTS) && !thread->exception; i++)
        native_set_new(thread, &args[2].ref, TEXTS[i][0], text_bytes_or_throw(thread, TEXTS[i][1]).ref);
    return NOTHING;
}

SYSTEM_CALL(close_mounts, endmntent(close_cell(args[0])))

NATIVE(unix_statvfs) {
    struct statvfs status;
    if (statvfs(PATH(0), &status) != 0) return throw_unix(thread);
    native_set(args[2].ref, "f_frsize", of_int((int64_t)status.f_frsize));
    native_set(args[2].ref, "f_blocks", of_int((int64_t)status.f_blocks));
    native_set(args[2].ref, "f_bfree", of_int((int64_t)status.f_bfree));
    native_set(args[2].ref, "f_bavail", of_int((int64_t)status.f_bavail));
    return NOTHING;
}

// The bits have changed between updates of JDK 17, so they are taken from the class.
NATIVE(capabilities) {
    static const char *const NAMES[] = {"SUPPORTS_OPENAT", "SUPPORTS_FUTIMES", "SUPPORTS_FUTIMENS",
                                        "SUPPORTS_LUTIMES", "SUPPORTS_XATTR"};
    const Class *class = thread->frame->method->owner;
    int32_t bits = 0;
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        const Field *field = class_declared_field(class, symbol(NAMES[i]), NULL);
        if (field) bits |= FIELD(int32_t, class->mirror, field->offset);
    }
    return of_int(bits);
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
    {"lutimes0", unix_lutimes},
    {"futimes", unix_futimes},
    {"futimens", unix_futimens},
    {"mknod0", unix_mknod},
    {"fgetxattr0", unix_fgetxattr},
    {"fsetxattr0", unix_fsetxattr},
    {"fremovexattr0", unix_fremovexattr},
    {"flistxattr", unix_flistxattr},
    {"exists0", unix_exists},
    {"getcwd", unix_getcwd},
    {"realpath0", unix_realpath},
    {"readlink0", unix_readlink},
    {"strerror", unix_strerror},
    {"getpwuid", unix_user_name},
    {"getgrgid", unix_group_name},
    {"getpwnam0", unix_user_id},
    {"getgrnam0", unix_group_id},
    {"stat0", unix_stat},
    {"stat1", unix_mode},
    {"lstat0", unix_lstat},
    {"fstat", unix_fstat},
    {"fstatat0", unix_fstatat},
    {"opendir0", unix_opendir},
    {"fdopendir", unix_fdopendir},
    {"readdir", unix_readdir},
    {"closedir", unix_closedir},
    {"statvfs0", unix_statvfs},
    {"getlinelen", next_line_length},
    {"rewind", unix_rewind},
    {.name = "sun/nio/fs/LinuxNativeDispatcher"},
    {"init", native_nothing},
    {"setmntent0", open_mounts},
    {"getmntent0", next_mount},
    {"endmntent", close_mounts},
    {.name = "sun/nio/fs/UnixCopyFile"},
    {"transfer", copy_file},
    {0},
};
