#include "base/os_stand_ins.h"

#include <ctype.h>
#include <errno.h>
#include <time.h>

void *stand_in_memrchr(const void *bytes, int byte, size_t count) {
    while (count-- > 0)
        if (((const unsigned char *)bytes)[count] == (unsigned char)byte) return (char *)bytes + count;
    return NULL;
}

static size_t number_length(const char *text) {
    return *text == '0' ? 0 : strspn(text, "0123456789");
}

int stand_in_strverscmp(const char *left, const char *right) {
    size_t start = 0; // of the number in which they first differ
    for (size_t at = 0; left[at] && left[at] == right[at]; at++)
        if (!isdigit((unsigned char)left[at])) start = at + 1;
    size_t left_digits = number_length(left + start), right_digits = number_length(right + start);
    if (left_digits && right_digits && left_digits != right_digits)
        return left_digits < right_digits ? -1 : 1;
    return strcmp(left, right);
}

void *stand_in_reallocarray(void *memory, size_t count, size_t item_size) {
    size_t bytes;
    if (!__builtin_mul_overflow(count, item_size, &bytes)) return realloc(memory, bytes);
    errno = ENOMEM;
    return NULL;
}

typedef struct {
    int (*compare)(const void *, const void *, void *);
    void *context;
} Comparison;

static _Thread_local Comparison comparison;

static int compare_in_context(const void *left, const void *right) {
    return comparison.compare(left, right, comparison.context);
}

void stand_in_qsort_r(void *items, size_t count, size_t item_size,
                      int (*compare)(const void *, const void *, void *), void *context) {
    Comparison outer = comparison;
    comparison = (Comparison){compare, context};
    qsort(items, count, item_size, compare_in_context);
    comparison = outer;
}

int stand_in_pipe2(int ends[2], int flags) {
    (void)flags;
    if (pipe(ends) != 0) return -1;
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    return 0;
}

int stand_in_posix_fallocate(int descriptor, off_t offset, off_t length) {
    static char zeros[1 << 16];
    for (ssize_t written; length > 0; offset += written, length -= written) {
        written =
            pwrite(descriptor, zeros, length < (off_t)sizeof zeros ? (size_t)length : sizeof zeros, offset);
        if (written < 0) return errno;
    }
    return 0;
}

int stand_in_sigtimedwait(const sigset_t *signals, siginfo_t *info, const struct timespec *time) {
    (void)info;
    nanosleep(time, NULL);
    sigset_t pending;
    sigpending(&pending);
    for (int number = 1; number < NSIG; number++)
        if (sigismember(signals, number) == 1 && sigismember(&pending, number) == 1 &&
            sigwait(signals, &number) == 0)
            return number;
    errno = EAGAIN;
    return -1;
}
