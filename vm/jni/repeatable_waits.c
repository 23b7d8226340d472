// System calls that may wait. The thread gives up its turn until the call can go through. It keeps it for
// files and for the standard output, where no other thread of the program can help.
#include "vm/jni/repeatable.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/epoll.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/wait.h>

enum { INPUT_PATIENCE_MILLIS = 1000, CHILD_CHECK_MILLIS = 5 };

static int poll_descriptors(struct pollfd *descriptors, nfds_t count, int millis) {
    int ready = poll(descriptors, count, 0);
    if (ready || !millis) return ready;
    int64_t deadline = millis < 0 ? NO_DEADLINE : clock_deadline(millis, NANOS_PER_MILLI);
    scheduler_await_descriptors(thread_current, descriptors, count, deadline);
    ready = poll(descriptors, count, 0);
    if (ready || clock_uptime() >= deadline) return ready;
    errno = EINTR;
    return -1;
}

static bool is_blocking(int descriptor) {
    return !(fcntl(descriptor, F_GETFL) & O_NONBLOCK); // A bad descriptor has every flag.
}

bool repeatable_await(int descriptor, short events) {
    struct pollfd wanted = {.fd = descriptor, .events = events};
    if (poll(&wanted, 1, 0) || !is_blocking(descriptor)) return true;
    // Input from a pipe is the same in each run if it is waited for. A person at a terminal is not.
    if (descriptor == STDIN_FILENO) {
        if (poll(&wanted, 1, INPUT_PATIENCE_MILLIS)) return true;
        scheduler_follow_real_time();
    }
    return poll_descriptors(&wanted, 1, -1) > 0;
}

static int wait_for_events(int selector, struct epoll_event *events, int room, int millis) {
    int ready = poll_descriptors(&(struct pollfd){.fd = selector, .events = POLLIN}, 1, millis);
    return ready > 0 ? epoll_wait(selector, events, room, 0) : ready;
}

static ssize_t read_bytes(int descriptor, void *bytes, size_t size) {
    return !size || repeatable_await(descriptor, POLLIN) ? read(descriptor, bytes, size) : -1;
}

static ssize_t read_parts(int descriptor, const struct iovec *parts, int count) {
    return repeatable_await(descriptor, POLLIN) ? readv(descriptor, parts, count) : -1;
}

static ssize_t receive_from(int descriptor, void *bytes, size_t size, int flags, struct sockaddr *from,
                            socklen_t *length) {
    return flags & MSG_DONTWAIT || repeatable_await(descriptor, POLLIN)
               ? recvfrom(descriptor, bytes, size, flags, from, length)
               : -1;
}

static ssize_t receive(int descriptor, void *bytes, size_t size, int flags) {
    return receive_from(descriptor, bytes, size, flags, NULL, NULL);
}

// Notes a write to a file.
static bool write_may_wait(int descriptor) {
    struct stat file;
    if (fstat(descriptor, &file) != 0) return false;
    if (S_ISREG(file.st_mode)) repeatable_note_write(&file);
    return descriptor > STDERR_FILENO && (S_ISSOCK(file.st_mode) || S_ISFIFO(file.st_mode)) &&
           is_blocking(descriptor);
}

static ssize_t write_without_waiting(int descriptor, const void *bytes, size_t size) {
    int flags = fcntl(descriptor, F_GETFL);
    fcntl(descriptor, F_SETFL, flags | O_NONBLOCK);
    ssize_t written = write(descriptor, bytes, size);
    fcntl(descriptor, F_SETFL, flags);
    return written;
}

static ssize_t write_bytes(int descriptor, const void *bytes, size_t size) {
    if (!write_may_wait(descriptor)) return write(descriptor, bytes, size);
    for (size_t done = 0;;) {
        ssize_t written = write_without_waiting(descriptor, (const char *)bytes + done, size - done);
        if (written >= 0 && (done += (size_t)written) == size) return (ssize_t)size;
        if (written < 0 && (errno != EAGAIN || !repeatable_await(descriptor, POLLOUT)))
            return done ? (ssize_t)done : -1;
    }
}

static ssize_t write_parts(int descriptor, const struct iovec *parts, int count) {
    if (!write_may_wait(descriptor)) return writev(descriptor, parts, count);
    size_t size = 0;
    for (int i = 0; i < count; i++) size += parts[i].iov_len;
    char *whole = memory_new(size + 1, 1), *next = whole;
    for (int i = 0; i < count; i++) next = mempcpy(next, parts[i].iov_base, parts[i].iov_len);
    ssize_t written = write_bytes(descriptor, whole, size);
    free(whole);
    return written;
}

static ssize_t write_at(int descriptor, const void *bytes, size_t size, off_t offset) {
    write_may_wait(descriptor);
    return pwrite(descriptor, bytes, size, offset);
}

static ssize_t send_bytes(int descriptor, const void *bytes, size_t size, int flags) {
    return flags ? send(descriptor, bytes, size, flags) : write_bytes(descriptor, bytes, size);
}

// When it is refused, the JDK copies through a buffer.
static ssize_t send_file(int to, int from, off_t *offset, size_t size) {
    if (!write_may_wait(to)) return sendfile(to, from, offset, size);
    errno = EINVAL;
    return -1;
}

static int spawn(pid_t *child, const char *path, const posix_spawn_file_actions_t *actions,
                 const posix_spawnattr_t *attributes, char *const *arguments, char *const *environment) {
    scheduler_follow_real_time();
    return posix_spawn(child, path, actions, attributes, arguments, environment);
}

static int wait_for_id(idtype_t type, id_t id, siginfo_t *outcome, int options) {
    for (;; poll_descriptors(NULL, 0, CHILD_CHECK_MILLIS)) {
        outcome->si_pid = 0;
        int result = waitid(type, id, outcome, options | WNOHANG);
        if (result || outcome->si_pid || options & WNOHANG) return result;
    }
}

static pid_t wait_for_child(pid_t child, int *status, int options) {
    for (;; poll_descriptors(NULL, 0, CHILD_CHECK_MILLIS)) {
        pid_t ended = waitpid(child, status, options | WNOHANG);
        if (ended || options & WNOHANG) return ended;
    }
}

const Export REPEATABLE_WAITS[] = {
    {"poll", poll_descriptors},
    {"epoll_wait", wait_for_events},
    {"read", read_bytes},
    {"readv", read_parts},
    {"recv", receive},
    {"recvfrom", receive_from},
    {"write", write_bytes},
    {"writev", write_parts},
    {"pwrite", write_at},
    {"pwrite64", write_at},
    {"send", send_bytes},
    {"sendfile", send_file},
    {"sendfile64", send_file},
    {"posix_spawn", spawn},
    {"waitid", wait_for_id},
    {"waitpid", wait_for_child},
    {0},
};
