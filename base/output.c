#include "base/output.h"

#include "base/memory.h"
#include "base/os.h"
#include "base/parse.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BUFFER_BYTES = 64 * 1024 };

// The names to remove if the process is interrupted.
static _Atomic(const char *) partial_names[8];

static void remove_partials_and_die(int number) {
    for (size_t i = 0; i < COUNT_OF(partial_names); i++) {
        const char *name = partial_names[i];
        if (name) unlink(name);
    }
    raise(number);
}

static void swap_partial_name(const char *from, const char *to) {
    for (size_t i = 0; i < COUNT_OF(partial_names); i++) {
        const char *expected = from;
        if (atomic_compare_exchange_strong(&partial_names[i], &expected, to)) return;
    }
}

static void remove_on_interrupt(const char *name) {
    static const int SIGNALS[] = {SIGHUP, SIGINT, SIGTERM};
    swap_partial_name(NULL, name);
    for (size_t i = 0; i < COUNT_OF(SIGNALS); i++) {
        struct sigaction old, action = {.sa_handler = remove_partials_and_die, .sa_flags = SA_RESETHAND};
        if (sigaction(SIGNALS[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
            sigaction(SIGNALS[i], &action, NULL);
    }
}

static bool same_inode(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

const char *output_temporary_folder(void) {
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

int output_scratch_file(const char *folder) {
    int descriptor = os_open_nameless(folder, 0600, false);
    if (descriptor >= 0) return descriptor;
    // On NFS and the like it must have a name for a moment, which a kill could leave behind.
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "%s/.heapsift-XXXXXX", folder);
    descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor < 0 || unlink(path) == 0) return descriptor;
    close(descriptor);
    return -1;
}

bool output_same_file(const char *path, const char *other) {
    struct stat a, b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 && same_inode(&a, &b);
}

// Waits for the file's lock, and tells whether `name` still leads to the file.
static bool lock_named(int descriptor, const char *name) {
    struct stat held, named;
    os_lock_file(descriptor, true);
    return fstat(descriptor, &held) == 0 && lstat(name, &named) == 0 && same_inode(&held, &named);
}

bool output_may_replace(const char *path, unsigned flags, Error *error) {
    FileKind kind = file_kind_of(path);
    return kind == FILE_OTHER || flags & kind ||
           error_input(error, "writing %s would overwrite %s; choose another name, or remove that file first",
                       path, file_kind_name(kind));
}

// A download in progress may have the name of a partial file too.
static bool remove_partial(const char *partial, unsigned flags) {
    Error ignored;
    if (output_may_replace(partial, flags, &ignored)) return unlink(partial) == 0;
    errno = EEXIST;
    return false;
}

// Waits for the writer of `partial`, and removes the file if that writer died.
static bool clear_partial(const char *partial, unsigned flags) {
    int descriptor = open(partial, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
    if (descriptor < 0) return errno == ENOENT;
    bool cleared = !lock_named(descriptor, partial) || remove_partial(partial, flags);
    close(descriptor);
    return cleared;
}

void output_clear_abandoned(const char *path) {
    char partial[PATH_MAX + 16];
    snprintf(partial, sizeof partial, "%s.partial", path);
    int descriptor = open(partial, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
    if (descriptor < 0) return;
    if (os_lock_file(descriptor, false) && lock_named(descriptor, partial))
        remove_partial(partial, FILE_INDEX);
    close(descriptor);
}

static void name_partial(Output *output) {
    snprintf(output->partial, sizeof output->partial, "%s.partial", output->path);
}

static int create_named(Output *output, mode_t mode) {
    name_partial(output);
    for (;;) {
        int descriptor = open(output->partial, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (descriptor < 0) {
            if (errno != EEXIST || !clear_partial(output->partial, output->flags)) return -1;
        } else if (lock_named(descriptor, output->partial)) {
            remove_on_interrupt(output->partial);
            return descriptor;
        } else {
            close(descriptor);
        }
    }
}

static int create_nameless(const Output *output, mode_t mode) {
    char folder[sizeof output->path];
    memcpy(folder, output->path, sizeof folder);
    return os_open_nameless(dirname(folder), mode, true);
}

// Opening such a path again would lose the position in a file that the shell redirected it to. -1 for other
// paths.
static int inherited_descriptor(const char *path) {
    if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0) return STDOUT_FILENO;
    if (strcmp(path, "/dev/stderr") == 0) return STDERR_FILENO;
    uint64_t number;
    bool numbered = os_is_descriptor_path(path);
    return numbered && parse_count(strrchr(path, '/') + 1, &number) && number <= INT_MAX ? (int)number : -1;
}

static int open_descriptor(Output *output, const char *path, unsigned flags) {
    int inherited = inherited_descriptor(path);
    if (snprintf(output->path, sizeof output->path, "%s", path) >= (int)sizeof output->path) {
        errno = ENAMETOOLONG;
        return -1;
    }
    struct stat old;
    bool exists = stat(path, &old) == 0;
    output->direct = inherited >= 0 || (exists && !S_ISREG(old.st_mode));
    if (inherited == STDOUT_FILENO) strcpy(output->path, "standard output");
    if (output->direct)
        return inherited >= 0 ? fcntl(inherited, F_DUPFD_CLOEXEC, 0) : open(path, O_WRONLY | O_CLOEXEC);
    // A symbolic link is followed, and the new file is readable by no more users than the old one.
    if (exists && (access(path, W_OK) != 0 || !realpath(path, output->path))) return -1;
    mode_t mode = flags & OUTPUT_PRIVATE ? 0600 : exists ? 0600 | (old.st_mode & 0666) : 0666;
    int descriptor = flags & OUTPUT_NAMED ? -1 : create_nameless(output, mode);
    return descriptor >= 0 ? descriptor : create_named(output, mode);
}

static ssize_t write_all(void *cookie, const char *bytes, size_t size) {
    Output *output = cookie;
    for (size_t done = 0; done < size && !output->failure;) {
        ssize_t written = write(output->descriptor, bytes + done, size - done);
        if (written >= 0) done += (size_t)written;
        if (written < 0 && errno != EINTR) output->failure = errno;
    }
    return output->failure ? 0 : (ssize_t)size;
}

bool output_open(Output *output, const char *path, unsigned flags, Error *error) {
    *output = (Output){.flags = flags};
    if (path && inherited_descriptor(path) < 0 && !output_may_replace(path, flags, error)) return false;
    output->descriptor = open_descriptor(output, path ? path : "-", flags);
    if (output->descriptor < 0) return error_errno(error, "cannot write %s", path ? path : output->path);
    output->stream = os_open_writer(write_all, output);
    if (!output->stream) memory_exhausted(BUFSIZ);
    output->buffer = memory_new(BUFFER_BYTES, 1);
    setvbuf(output->stream, output->buffer, _IOFBF, BUFFER_BYTES);
    return true;
}

static bool publish(Output *output) {
    // Network file systems report a full disk at close, and the lock has to outlive that.
    if (close(dup(output->descriptor)) != 0) return false;
    if (!output->partial[0]) {
        if (os_name_file(output->descriptor, output->path)) return true;
        if (errno != EEXIST) return false;
        // A link cannot replace a file, so the file takes a name for a moment.
        name_partial(output);
        os_lock_file(output->descriptor, true);
        while (!os_name_file(output->descriptor, output->partial))
            if (errno != EEXIST || !clear_partial(output->partial, output->flags)) return false;
    }
    return rename(output->partial, output->path) == 0;
}

bool output_commit(Output *output, Error *error) {
    fflush(output->stream);
    // A JVM may have written a dump there in the meantime.
    if (!output->direct && !output_may_replace(output->path, output->flags, error)) {
        output_discard(output);
        return false;
    }
    if (!output->failure && !output->direct && !publish(output)) output->failure = errno;
    int failure = output->failure;
    output_discard(output);
    errno = failure;
    return !failure || failure == EPIPE || error_errno(error, "cannot write %s", output->path);
}

void output_discard(Output *output) {
    output->failure = ECANCELED; // What is still buffered is dropped.
    fclose(output->stream);
    free(output->buffer);
    swap_partial_name(output->partial, NULL);
    if (output->partial[0] && lock_named(output->descriptor, output->partial)) unlink(output->partial);
    close(output->descriptor);
}
