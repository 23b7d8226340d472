// File channels. In most of these args[0] is a FileDescriptor.
#include "vm/natives/natives.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>

// What the class library calls IOStatus.
enum { END_OF_FILE = -1, UNAVAILABLE = -2, UNSUPPORTED = -4 };

static Value checked(Thread *thread, int64_t result) {
    if (result >= 0) return of_int(result);
    return errno == EAGAIN ? of_int(UNAVAILABLE) : native_throw_errno(thread, "java/io/IOException");
}

// `call` may use `descriptor`. A result of zero becomes `if_zero`.
#define CHANNEL_CALL(name, if_zero, call)                                                                    \
    NATIVE(name) {                                                                                           \
        int descriptor = native_descriptor(args[0].ref);                                                     \
        int64_t result = BLOCKING(call);                                                                     \
        return result ? checked(thread, result) : of_int(if_zero);                                           \
    }

CHANNEL_CALL(channel_read, END_OF_FILE, read(descriptor, native_address(args[1]), (size_t)args[3].i))
CHANNEL_CALL(channel_pread, END_OF_FILE,
             pread(descriptor, native_address(args[1]), (size_t)args[3].i, args[4].j))
CHANNEL_CALL(channel_readv, END_OF_FILE, readv(descriptor, native_address(args[1]), args[3].i))
CHANNEL_CALL(channel_write, 0, write(descriptor, native_address(args[1]), (size_t)args[3].i))
CHANNEL_CALL(channel_pwrite, 0, pwrite(descriptor, native_address(args[1]), (size_t)args[3].i, args[4].j))
CHANNEL_CALL(channel_writev, 0, writev(descriptor, native_address(args[1]), args[3].i))
CHANNEL_CALL(channel_force, 0, args[1].i ? fsync(descriptor) : fdatasync(descriptor))
CHANNEL_CALL(channel_seek, 0,
             args[1].j < 0 ? lseek(descriptor, 0, SEEK_CUR) : lseek(descriptor, args[1].j, SEEK_SET))
CHANNEL_CALL(channel_truncate, 0, ftruncate(descriptor, args[1].j))

NATIVE(channel_size) {
    struct stat status;
    return checked(thread, fstat(native_descriptor(args[0].ref), &status) == 0 ? status.st_size : -1);
}

static int lock_range(int descriptor, int command, short type, const Value *start_and_size) {
    int64_t size = start_and_size[2].j;
    struct flock range = {.l_type = type,
                          .l_whence = SEEK_SET,
                          .l_start = start_and_size[0].j,
                          .l_len = size == INT64_MAX ? 0 : size};
    return (int)BLOCKING(fcntl(descriptor, command, &range));
}

NATIVE(channel_lock) {
    enum { NOT_LOCKED = -1 };
    int result = lock_range(native_descriptor(args[0].ref), args[1].i ? F_SETLKW : F_SETLK,
                            args[6].i ? F_RDLCK : F_WRLCK, args + 2);
    return result < 0 && (errno == EAGAIN || errno == EACCES) ? of_int(NOT_LOCKED) : checked(thread, result);
}

NATIVE(channel_unlock) {
    return checked(thread, lock_range(native_descriptor(args[0].ref), F_SETLK, F_UNLCK, args + 1));
}

NATIVE(channel_map) {
    enum { READ_ONLY, READ_WRITE, PRIVATE };
    int mode = args[1].i, descriptor = native_descriptor(native_get(args[0].ref, "fd").ref);
    size_t size = (size_t)args[4].j;
    void *start = mmap(native_memory_hint(size), size, PROT_READ | (mode == READ_ONLY ? 0 : PROT_WRITE),
                       mode == PRIVATE ? MAP_PRIVATE : MAP_SHARED, descriptor, args[2].j);
    if (start != MAP_FAILED) return of_address(start);
    return errno == ENOMEM ? THROW("OutOfMemoryError", "Map failed") : checked(thread, -1);
}

NATIVE(channel_unmap) {
    return checked(thread, munmap(native_address(args[0]), (size_t)args[2].j));
}

NATIVE(force_mapping) {
    return checked(thread, BLOCKING(msync(native_address(args[1]), (size_t)args[3].j, MS_SYNC)));
}

NATIVE(load_mapping) {
    return checked(thread, madvise(native_address(args[0]), (size_t)args[2].j, MADV_WILLNEED));
}

NATIVE(is_mapping_loaded) {
    size_t count = (size_t)args[4].j, resident = 0;
    unsigned char *pages = memory_new(count + 1, 1);
    int result = mincore(native_address(args[0]), (size_t)args[2].j, pages);
    while (resident < count && pages[resident] & 1) resident++;
    free(pages);
    return checked(thread, result < 0 ? result : resident == count);
}

// The class library then copies through a buffer.
NATIVE(no_direct_transfer) {
    return of_int(UNSUPPORTED);
}

NATIVE(largest_transfer) {
    return of_int(INT32_MAX);
}

NATIVE(page_size) {
    return of_int(sysconf(_SC_PAGESIZE));
}

NATIVE(most_vectors) {
    return of_int(IOV_MAX);
}

NATIVE(descriptor_number) {
    return of_int(native_descriptor(args[0].ref));
}

NATIVE(set_descriptor_number) {
    FIELD(int32_t, args[0].ref, offsets.FileDescriptor_fd) = args[1].i;
    return NOTHING;
}

NATIVE(identify_file) {
    struct stat status;
    if (fstat(native_descriptor(args[1].ref), &status) != 0) return checked(thread, -1);
    native_set(args[0].ref, "st_dev", of_int((int64_t)status.st_dev));
    native_set(args[0].ref, "st_ino", of_int((int64_t)status.st_ino));
    return NOTHING;
}

NATIVE(thread_number) {
    return of_int(thread->id);
}

const Native CHANNEL_NATIVES[] = {
    {.name = "sun/nio/ch/FileDispatcherImpl"},
    {"init", native_nothing},
    {"read0", channel_read},
    {"pread0", channel_pread},
    {"readv0", channel_readv},
    {"write0", channel_write},
    {"pwrite0", channel_pwrite},
    {"writev0", channel_writev},
    {"force0", channel_force},
    {"seek0", channel_seek},
    {"truncate0", channel_truncate},
    {"size0", channel_size},
    {"lock0", channel_lock},
    {"release0", channel_unlock},
    {"canTransferToFromOverlappedMap0", native_true},
    {.name = "sun/nio/ch/FileChannelImpl"},
    {"initIDs", page_size},
    {"map0", channel_map},
    {"unmap0", channel_unmap},
    {"transferTo0", no_direct_transfer},
    {"maxDirectTransferSize0", largest_transfer},
    {.name = "java/nio/MappedMemoryUtils"},
    {"force0", force_mapping},
    {"load0", load_mapping},
    {"isLoaded0", is_mapping_loaded},
    {.name = "sun/nio/ch/IOUtil"},
    {"iovMax", most_vectors},
    {"fdVal", descriptor_number},
    {"setfdVal", set_descriptor_number},
    {.name = "sun/nio/ch/FileKey"},
    {"init", identify_file},
    // Closing a channel waits for the calls that are under way on it, instead of breaking them off.
    {.name = "sun/nio/ch/NativeThread"},
    {"init", native_nothing},
    {"current", thread_number},
    {"signal", native_nothing},
    {"supportPendingSignals0", native_nothing},
    {0},
};
