// The functions of POSIX.1-2024 that macOS lacks or declares otherwise, and two on strings. Where os_posix.c
// is used, the compiler includes this before every file. Each does only as much as heapsift asks of it.
#pragma once

// The system's declarations must come before the names change.
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void *stand_in_memrchr(const void *bytes, int byte, size_t count);
// A number with a leading zero is compared as text.
int stand_in_strverscmp(const char *left, const char *right);
void *stand_in_reallocarray(void *memory, size_t count, size_t item_size);
void stand_in_qsort_r(void *items, size_t count, size_t item_size,
                      int (*compare)(const void *, const void *, void *), void *context);
// The flags must be O_CLOEXEC.
int stand_in_pipe2(int ends[2], int flags);
// It overwrites the range with zeros.
int stand_in_posix_fallocate(int descriptor, off_t offset, off_t length);
// It waits out the whole time, and leaves `info` alone.
int stand_in_sigtimedwait(const sigset_t *signals, siginfo_t *info, const struct timespec *time);

#define memrchr stand_in_memrchr
#define strverscmp stand_in_strverscmp
#define reallocarray stand_in_reallocarray
#define qsort_r stand_in_qsort_r
#define pipe2 stand_in_pipe2
#define posix_fallocate stand_in_posix_fallocate
#define sigtimedwait stand_in_sigtimedwait

#ifdef __APPLE__
#include <xlocale.h>
#define st_atim st_atimespec
#define st_mtim st_mtimespec
#endif
