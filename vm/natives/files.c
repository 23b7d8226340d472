// The streams of java.io. Bytes pass through a buffer outside the heap, since a collection may run during a
// call.
#include "vm/natives/natives.h"

#include "vm/runtime/options.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

enum { TRANSFER_SIZE = 64 << 10 };
static const char IO_EXCEPTION[] = "java/io/IOException";

// The descriptor of the stream in args[0], or -1 after throwing.
static int stream_descriptor(Thread *thread, const Value *args) {
    int descriptor = native_descriptor(
        value_load(args[0].ref, class_library_field(thread->frame->method->owner, "fd")->offset, 'L').ref);
    if (descriptor < 0) throw_new(thread, IO_EXCEPTION, "Stream Closed");
    return descriptor;
}

static Value checked(Thread *thread, int64_t result) {
    return result < 0 && !thread->exception ? native_throw_errno(thread, IO_EXCEPTION) : of_int(result);
}

static int open_path(const char *path, int flags) {
    // What a deterministic run would take from the system's random devices comes from an endless, fixed
    // source.
    if (vm_options.deterministic && (strcmp(path, "/dev/random") == 0 || strcmp(path, "/dev/urandom") == 0))
        path = "/dev/zero";
    int descriptor = (int)BLOCKING(open(path, flags | O_CLOEXEC, 0666));
    struct stat status;
    if (descriptor < 0 || fstat(descriptor, &status) != 0 || !S_ISDIR(status.st_mode)) return descriptor;
    close(descriptor);
    errno = EISDIR;
    return -1;
}

static Value open_stream(Thread *thread, const Value *args, int flags) {
    if (!args[1].ref) return THROW_NULL_POINTER();
    char *path = string_to_utf8(args[1].ref);
    int descriptor = open_path(path, flags);
    if (descriptor < 0) {
        throw_new(thread, "java/io/FileNotFoundException", "%s (%s)", path, strerror(errno));
    } else {
        Object *holder =
            ref_load(args[0].ref, class_library_field(thread->frame->method->owner, "fd")->offset);
        FIELD(int32_t, holder, offsets.FileDescriptor_fd) = descriptor;
        native_set(holder, "append", of_int((flags & O_APPEND) != 0));
    }
    free(path);
    return NOTHING;
}

NATIVE(open_input) {
    return open_stream(thread, args, O_RDONLY);
}

NATIVE(open_output) {
    return open_stream(thread, args, O_WRONLY | O_CREAT | (args[2].i ? O_APPEND : O_TRUNC));
}

NATIVE(open_random_access) {
    enum { READ_ONLY = 1, SYNC = 4, DATA_SYNC = 8 };
    int mode = args[2].i;
    return open_stream(thread, args,
                       mode & READ_ONLY ? O_RDONLY
                                        : O_RDWR | O_CREAT |
                                              (mode & SYNC        ? O_SYNC
                                               : mode & DATA_SYNC ? O_DSYNC
                                                                  : 0));
}

NATIVE(read_byte) {
    int descriptor = stream_descriptor(thread, args);
    uint8_t byte = 0;
    return of_int(descriptor >= 0 && checked(thread, BLOCKING(read(descriptor, &byte, 1))).j == 1 ? byte
                                                                                                  : -1);
}

NATIVE(read_bytes) {
    if (!native_check_range(thread, args[1].ref, args[2].i, args[3].i) || !args[3].i) return NOTHING;
    int descriptor = stream_descriptor(thread, args);
    char *buffer = descriptor < 0 ? NULL : malloc((size_t)args[3].i);
    int64_t count = buffer ? BLOCKING(read(descriptor, buffer, (size_t)args[3].i)) : -1;
    if (count > 0) memcpy(ELEMENTS(char, args[1].ref) + args[2].i, buffer, (size_t)count);
    free(buffer);
    return count ? checked(thread, count) : of_int(-1);
}

NATIVE(write_byte) {
    int descriptor = stream_descriptor(thread, args);
    char byte = (char)args[1].i;
    return descriptor < 0 ? NOTHING : checked(thread, BLOCKING(write(descriptor, &byte, 1)));
}

NATIVE(write_bytes) {
    if (!native_check_range(thread, args[1].ref, args[2].i, args[3].i) || !args[3].i) return NOTHING;
    int descriptor = stream_descriptor(thread, args);
    char *buffer = memory_resize(NULL, MIN((size_t)args[3].i, TRANSFER_SIZE), 1);
    for (int64_t done = 0; done < args[3].i && !thread->exception;) {
        size_t count = MIN((size_t)(args[3].i - done), TRANSFER_SIZE);
        memcpy(buffer, ELEMENTS(char, args[1].ref) + args[2].i + done, count);
        done += checked(thread, BLOCKING(write(descriptor, buffer, count))).j;
    }
    free(buffer);
    return NOTHING;
}

NATIVE(position) {
    return checked(thread, lseek(stream_descriptor(thread, args), 0, SEEK_CUR));
}

NATIVE(seek) {
    return checked(thread, lseek(stream_descriptor(thread, args), args[1].j, SEEK_SET));
}

NATIVE(skip) {
    int64_t start = position(thread, args).j;
    return thread->exception
               ? NOTHING
               : of_int(checked(thread, lseek(stream_descriptor(thread, args), args[1].j, SEEK_CUR)).j -
                        start);
}

NATIVE(length) {
    struct stat status;
    return checked(thread, fstat(stream_descriptor(thread, args), &status) == 0 ? status.st_size : -1);
}

NATIVE(set_length) {
    int64_t start = position(thread, args).j;
    if (!thread->exception) checked(thread, ftruncate(stream_descriptor(thread, args), args[1].j));
    return thread->exception || start <= args[1].j ? NOTHING : seek(thread, args);
}

NATIVE(available) {
    int descriptor = stream_descriptor(thread, args), waiting = 0;
    struct stat status;
    if (fstat(descriptor, &status) != 0) return checked(thread, -1);
    if (!S_ISREG(status.st_mode)) return of_int(ioctl(descriptor, FIONREAD, &waiting) == 0 ? waiting : 0);
    int64_t left = status.st_size - position(thread, args).j;
    return of_int(MAX(MIN(left, INT32_MAX), 0));
}

// A standard stream is pointed at /dev/null instead, so that no other file takes its number.
NATIVE(close_descriptor) {
    int descriptor =
        __atomic_exchange_n(&FIELD(int32_t, args[0].ref, offsets.FileDescriptor_fd), -1, __ATOMIC_RELAXED);
    if (descriptor < 0) return NOTHING;
    if (descriptor > STDERR_FILENO) return checked(thread, close(descriptor));
    int null = open("/dev/null", O_WRONLY);
    return checked(thread, null < 0 || dup2(null, descriptor) < 0 ? -1 : close(null));
}

NATIVE(close_number) {
    return args[0].i < 0 ? NOTHING : checked(thread, close(args[0].i));
}

NATIVE(sync_descriptor) {
    int descriptor = native_descriptor(args[0].ref);
    return BLOCKING(fsync(descriptor)) == 0 ? NOTHING : THROW("java/io/SyncFailedException", "sync failed");
}

NATIVE(no_handle) {
    return of_int(-1);
}

NATIVE(appends) {
    int flags = fcntl(args[0].i, F_GETFL);
    return of_int(flags >= 0 && flags & O_APPEND);
}

NATIVE(is_terminal) {
    return of_int(isatty(STDIN_FILENO) && isatty(STDOUT_FILENO));
}

// A bit for each standard stream, by its number.
NATIVE(terminal_status) {
    return of_int(isatty(STDIN_FILENO) | isatty(STDOUT_FILENO) << 1 | isatty(STDERR_FILENO) << 2);
}

const Native FILE_NATIVES[] = {
    {.name = "java/io/FileInputStream"},
    {"open0", open_input},
    {"read0", read_byte},
    {"readBytes", read_bytes},
    {"length0", length},
    {"position0", position},
    {"skip0", skip},
    {"available0", available},
    {.name = "java/io/FileOutputStream"},
    {"open0", open_output},
    {"write", write_byte},
    {"writeBytes", write_bytes},
    {.name = "java/io/RandomAccessFile"},
    {"open0", open_random_access},
    {"read0", read_byte},
    {"readBytes", read_bytes},
    {"write0", write_byte},
    {"writeBytes", write_bytes},
    {"getFilePointer", position},
    {"seek0", seek},
    {"length", length},
    {"setLength", set_length},
    {.name = "java/io/FileDescriptor"},
    {"close0", close_descriptor},
    {"sync", sync_descriptor},
    {"getHandle", no_handle},
    {"getAppend", appends},
    {.name = "java/io/FileCleanable"},
    {"cleanupClose0", close_number},
    {.name = "sun/nio/ch/FileDispatcherImpl"},
    {"close0", close_descriptor},
    {"closeIntFD", close_number},
    {.name = "java/io/Console"},
    {"istty", is_terminal},
    {"ttyStatus", terminal_status},
    {"encoding", native_nothing},
    {0},
};
