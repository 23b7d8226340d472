#include "base/os.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <linux/magic.h>
#include <malloc.h>
#include <sched.h>
#include <signal.h>
#include <stdio_ext.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

const char OS_DESCRIPTOR_FOLDER[] = "/proc/self/fd/";
const char OS_PROGRAM_LINK[] = "/proc/self/exe";

const char *os_program_name(void) {
    return program_invocation_short_name;
}

unsigned os_allowed_processors(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed) : 1;
}

const char OS_PROCESSES_FOLDER[] = "/proc";

bool os_shows_processes(void) {
    return access("/proc/self", F_OK) == 0;
}

bool os_signal_process(int process_folder, pid_t pid, int signal_number) {
    if (syscall(SYS_pidfd_send_signal, process_folder, signal_number, NULL, 0) == 0) return true;
    // Linux before 5.1 lacks that call, and older containers forbid it. The folder of a dead process is
    // empty.
    return (errno == ENOSYS || errno == EPERM) && faccessat(process_folder, "stat", F_OK, 0) == 0 &&
           kill(pid, signal_number) == 0;
}

int os_connect_in(int folder, const char *name, pid_t *peer) {
    // A link that is opened so is the link itself, and refuses the connection.
    int place = openat(folder, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    if (place < 0) return -1;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", os_descriptor_path(place).text);
    // Without O_NONBLOCK, a listener with a full queue would hold the caller for ever.
    int connection = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    struct ucred listener = {0};
    bool ok = connection >= 0 && connect(connection, (struct sockaddr *)&address, sizeof address) == 0 &&
              getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &listener, &(socklen_t){sizeof listener}) == 0;
    int cause = errno;
    close(place);
    if (!ok && connection >= 0) close(connection);
    errno = cause;
    *peer = listener.pid;
    return ok ? connection : -1;
}

double os_uptime(void) {
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

// Some file systems, such as NFS, have no O_TMPFILE. Naming the file later needs /proc.
int os_open_nameless(const char *folder, mode_t mode, bool can_be_named) {
    if (can_be_named && access(OS_DESCRIPTOR_FOLDER, X_OK) != 0) return -1;
    return open(folder, O_RDWR | O_TMPFILE | O_CLOEXEC | (can_be_named ? 0 : O_EXCL), mode);
}

bool os_name_file(int descriptor, const char *path) {
    return linkat(AT_FDCWD, os_descriptor_path(descriptor).text, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

// Some file systems refuse the flag.
ssize_t os_read_cached(int descriptor, void *bytes, size_t count, off_t offset) {
    ssize_t result = preadv2(descriptor, &(struct iovec){bytes, count}, 1, offset, RWF_NOWAIT);
    return result > 0 || (result < 0 && errno == EAGAIN) ? result : pread(descriptor, bytes, count, offset);
}

bool os_copy_file(int from, int to) {
    enum { STEP_BYTES = 1 << 30 };
    ssize_t count = 1;
    while (count > 0) count = sendfile(to, from, NULL, STEP_BYTES);
    return count == 0;
}

bool os_is_memory_folder(const char *folder) {
    struct statfs disk;
    return statfs(folder, &disk) == 0 && (disk.f_type == TMPFS_MAGIC || disk.f_type == RAMFS_MAGIC);
}

void os_enlarge_pipe(int descriptor) {
    enum { MOST_FOR_ANY_USER = 1 << 20 };
    fcntl(descriptor, F_SETPIPE_SZ, MOST_FOR_ANY_USER);
}

bool os_set_stream_locking(FILE *stream, bool is_on) {
    return __fsetlocking(stream, is_on ? FSETLOCKING_INTERNAL : FSETLOCKING_BYCALLER) == FSETLOCKING_INTERNAL;
}

void os_put_text(const char *text, FILE *stream) {
    fputs_unlocked(text, stream);
}

void os_prefer_huge_pages(void *start, size_t bytes) {
    madvise(start, bytes, MADV_HUGEPAGE);
}

void os_drop_pages(void *start, size_t bytes) {
    madvise(start, bytes, MADV_DONTNEED);
}

void os_trim_heap(void) {
    malloc_trim(0);
}

int os_open_resident_size(void) {
    return open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
}

// The second number counts resident pages. A signal handler may not call strtoull().
uint64_t os_resident_bytes(int descriptor) {
    char text[128] = {0};
    const char *digit = pread(descriptor, text, sizeof text - 1, 0) > 0 ? strchr(text, ' ') : NULL;
    uint64_t pages = 0;
    while (digit && *++digit >= '0') pages = pages * 10 + (uint64_t)(*digit - '0');
    return pages * getauxval(AT_PAGESZ);
}

static _Thread_local timer_t timer;
static _Thread_local volatile sig_atomic_t has_timer;

void os_create_timer(void (*tick)(int signal_number)) {
    if (has_timer) return;
    sigaction(SIGRTMIN, &(struct sigaction){.sa_handler = tick, .sa_flags = SA_RESTART}, NULL);
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGRTMIN};
    event._sigev_un._tid = gettid();
    has_timer = timer_create(CLOCK_MONOTONIC, &event, &timer) == 0;
}

void os_arm_timer(long nanoseconds) {
    if (has_timer) timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = nanoseconds}, NULL);
}

void os_delete_timer(void) {
    if (!has_timer) return;
    has_timer = false;
    timer_delete(timer);
}

void os_sleep_on(atomic_uint *word, unsigned value) {
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, value, NULL, NULL, 0);
}

void os_wake_sleepers(atomic_uint *word) {
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}
