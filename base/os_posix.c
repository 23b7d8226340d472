// The rest of os.h in plain POSIX, for macOS and any other system that is not Linux.
#include "base/os.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

const char OS_DESCRIPTOR_FOLDER[] = "/dev/fd/";
const char OS_PROGRAM_LINK[] = "", OS_PROCESSES_FOLDER[] = "";

static int unsupported(void) {
    errno = ENOTSUP;
    return -1;
}

const char *os_program_name(void) {
    return "heapsift";
}

unsigned os_allowed_processors(void) {
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (unsigned)count : 1;
}

bool os_shows_processes(void) {
    return false;
}

bool os_signal_process(int process_folder, pid_t pid, int signal_number) {
    (void)process_folder, (void)pid, (void)signal_number;
    return unsupported() == 0;
}

int os_connect_in(int folder, const char *name, pid_t *peer) {
    (void)folder, (void)name;
    *peer = 0;
    return unsupported();
}

double os_uptime(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int os_open_nameless(const char *folder, mode_t mode, bool can_be_named) {
    (void)folder, (void)mode, (void)can_be_named;
    return unsupported();
}

bool os_name_file(int descriptor, const char *path) {
    (void)descriptor, (void)path;
    return unsupported() == 0;
}

ssize_t os_read_cached(int descriptor, void *bytes, size_t count, off_t offset) {
    return pread(descriptor, bytes, count, offset);
}

bool os_copy_file(int from, int to) {
    char bytes[1 << 16];
    ssize_t count;
    while ((count = read(from, bytes, sizeof bytes)) > 0)
        for (ssize_t done = 0, written; done < count; done += written)
            if ((written = write(to, bytes + done, (size_t)(count - done))) < 0) return false;
    return count == 0;
}

bool os_is_memory_folder(const char *folder) {
    (void)folder;
    return false;
}

void os_enlarge_pipe(int descriptor) {
    (void)descriptor;
}

bool os_set_stream_locking(FILE *stream, bool is_on) {
    (void)stream, (void)is_on;
    return true;
}

void os_put_text(const char *text, FILE *stream) {
    fputs(text, stream);
}

void os_prefer_huge_pages(void *start, size_t bytes) {
    (void)start, (void)bytes;
}

void os_drop_pages(void *start, size_t bytes) {
    posix_madvise(start, bytes, POSIX_MADV_DONTNEED);
}

void os_trim_heap(void) {
}

int os_open_resident_size(void) {
    return unsupported();
}

uint64_t os_resident_bytes(int descriptor) {
    (void)descriptor;
    return 0;
}

void os_create_timer(void (*tick)(int signal_number)) {
    (void)tick;
}

void os_arm_timer(long nanoseconds) {
    (void)nanoseconds;
}

void os_delete_timer(void) {
}

// One pair serves every word, since a sleeper may wake early.
static pthread_mutex_t sleep_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t word_changed = PTHREAD_COND_INITIALIZER;

void os_sleep_on(atomic_uint *word, unsigned value) {
    pthread_mutex_lock(&sleep_lock);
    if (atomic_load(word) == value) pthread_cond_wait(&word_changed, &sleep_lock);
    pthread_mutex_unlock(&sleep_lock);
}

void os_wake_sleepers(atomic_uint *word) {
    (void)word;
    pthread_mutex_lock(&sleep_lock);
    pthread_cond_broadcast(&word_changed);
    pthread_mutex_unlock(&sleep_lock);
}
