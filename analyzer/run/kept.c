#include "analyzer/run/kept.h"

#include "base/map.h"
#include "base/os.h"
#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

// NTFS keeps times in these steps. A mark is never a whole microsecond, as the times that tools set often
// are.
enum { STEP_NANOSECONDS = 100, STEPS_PER_SECOND = 10000000 };

static long mark_of(const struct stat *status) {
    char facts[64];
    snprintf(facts, sizeof facts, "%llu %lld %lld", (unsigned long long)status->st_ino,
             (long long)status->st_size, (long long)status->st_mtim.tv_sec);
    return (long)(map_text_key(facts) % STEPS_PER_SECOND | 1) * STEP_NANOSECONDS;
}

bool kept_may_replace(const char *path, Error *error) {
    struct stat status;
    return (stat(path, &status) == 0 && status.st_mtim.tv_nsec == mark_of(&status)) ||
           output_may_replace(path, 0, error);
}

static bool copy_file(const char *from, const char *to, Error *error) {
    Output output;
    if (!output_open(&output, to, OUTPUT_PRIVATE | FILE_HEAP_DUMP | FILE_GC_LOG | FILE_VM_GC_LOG, error))
        return false;
    int source = open(from, O_RDONLY | O_CLOEXEC);
    bool ok =
        (source >= 0 && os_copy_file(source, output.descriptor)) || error_errno(error, "cannot write %s", to);
    if (source >= 0) close(source);
    if (ok) return output_commit(&output, error);
    output_discard(&output);
    return false;
}

bool kept_move(const char *from, const char *to, Error *error) {
    bool exists = from && access(from, F_OK) == 0;
    if (exists ? rename(from, to) == 0 : unlink(to) == 0 || errno == ENOENT) return true;
    return errno == EXDEV ? copy_file(from, to, error) : error_errno(error, "cannot write %s", to);
}

void kept_mark(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0) return;
    const struct timespec times[] = {{.tv_nsec = UTIME_OMIT}, {status.st_mtim.tv_sec, mark_of(&status)}};
    utimensat(AT_FDCWD, path, times, 0);
}
