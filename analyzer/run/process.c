#include "analyzer/run/process.h"

#include "base/memory.h"
#include "base/os.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { TAIL_BYTES = 64 * 1024, POLL_MILLISECONDS = 10, STATUS_NOT_STARTED = 127, STATUS_SIGNALLED = 128 };

// The child reports its own process group to the janitor, so it is killed even if heapsift dies during the
// fork.
static _Noreturn void become(const Workspace *workspace, const char *const *words, const char *folder,
                             int output) {
    bool is_ready = setsid() > 0 && workspace_tell_janitor(workspace, getpid()) &&
                    dup2(output, STDOUT_FILENO) >= 0 && dup2(output, STDERR_FILENO) >= 0 &&
                    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO) >= 0 && chdir(folder) == 0;
    signal(SIGPIPE, SIG_DFL);
    if (is_ready) execv(words[0], (char *const *)words);
    dprintf(STDERR_FILENO, "cannot start %s: %s\n", words[0], strerror(errno));
    _exit(STATUS_NOT_STARTED);
}

typedef struct {
    char bytes[2 * TAIL_BYTES];
    size_t size;
} Tail;

// Waits a moment for output, and returns whether there was any. At its end, the descriptor becomes -1.
static bool take_output(struct pollfd *source, Tail *tail, int milliseconds) {
    if (poll(source, 1, milliseconds) <= 0) return false;
    if (tail->size > TAIL_BYTES + TAIL_BYTES / 2) {
        memmove(tail->bytes, tail->bytes + tail->size - TAIL_BYTES, TAIL_BYTES);
        tail->size = TAIL_BYTES;
    }
    ssize_t count = read(source->fd, tail->bytes + tail->size, sizeof tail->bytes - tail->size);
    if (count <= 0) source->fd = -1;
    for (ssize_t i = 0; i < count; i++, tail->size++)
        if (!tail->bytes[tail->size]) tail->bytes[tail->size] = ' ';
    return count > 0;
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

// The process is not reaped yet, so that its pid still names its process group.
static bool has_ended(pid_t child) {
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid == child;
}

static ProcessEnd watch(const Workspace *workspace, pid_t child, int output, double time_limit,
                        Arena *arena) {
    enum { MOST_LAST_READS = 64 };
    Tail *tail = memory_new(1, sizeof *tail);
    struct pollfd source = {.fd = output, .events = POLLIN};
    ProcessEnd end = {0};
    double start = now();
    while (!end.timed_out && !has_ended(child)) {
        take_output(&source, tail, POLL_MILLISECONDS);
        end.seconds = now() - start;
        end.timed_out = end.seconds > time_limit;
    }
    kill(child, SIGKILL);
    kill(-child, SIGKILL);
    workspace_tell_janitor(workspace, 0);
    int status = 0;
    end.peak_resident = os_wait_for_child(child, &status);
    for (int reads = 0; reads < MOST_LAST_READS && take_output(&source, tail, 0);) reads++;
    end.status = WIFEXITED(status) ? WEXITSTATUS(status) : STATUS_SIGNALLED + WTERMSIG(status);
    end.output = arena_text_of(arena, tail->bytes, tail->size);
    free(tail);
    return end;
}

bool process_run(const Workspace *workspace, const char *const *words, const char *folder, double time_limit,
                 ProcessEnd *end, Arena *arena, Error *error) {
    int ends[2] = {-1, -1};
    pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (child == 0) become(workspace, words, folder, ends[1]);
    if (child < 0) error_errno(error, "cannot start %s", words[0]);
    close(ends[1]);
    if (child > 0) *end = watch(workspace, child, ends[0], time_limit, arena);
    close(ends[0]);
    return child > 0;
}
