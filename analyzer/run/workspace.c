#include "analyzer/run/workspace.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { TAIL_BYTES = 64 * 1024, POLL_MILLISECONDS = 10, STATUS_NOT_STARTED = 127, STATUS_SIGNALLED = 128 };

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    remove(path);
    return 0;
}

// Each message is the process group that now runs, or 0.
static _Noreturn void be_janitor(int from_heapsift, const char *folder) {
    enum { MOST_ATTEMPTS = 20, OPEN_FOLDERS = 16 };
    // What interrupts heapsift must not stop the cleaning.
    setsid();
    signal(SIGINT, SIG_IGN);
    signal(SIGTERM, SIG_IGN);
    signal(SIGHUP, SIG_IGN);
    pid_t group = 0;
    for (pid_t next; read(from_heapsift, &next, sizeof next) == sizeof next;) group = next;
    if (group > 0) kill(-group, SIGKILL);
    // A process that is being killed may still make a file.
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
        if (access(folder, F_OK) != 0) break;
        poll(NULL, 0, POLL_MILLISECONDS);
    }
    _exit(0);
}

bool workspace_open(Workspace *workspace, const char *parent, Arena *arena, Error *error) {
    *workspace = (Workspace){0};
    char resolved[PATH_MAX];
    char *folder =
        realpath(parent, resolved) ? arena_format(arena, "%s/heapsift-run-XXXXXX", resolved) : NULL;
    if (!folder || !mkdtemp(folder)) return error_errno(error, "cannot make a folder in %s", parent);
    // Children can be waited for only if this is not ignored.
    signal(SIGCHLD, SIG_DFL);
    int ends[2] = {-1, -1};
    pid_t janitor = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (janitor == 0) {
        close(ends[1]);
        be_janitor(ends[0], folder);
    }
    if (janitor < 0) {
        error_errno(error, "cannot start a process");
        close(ends[1]);
        rmdir(folder);
    } else {
        *workspace = (Workspace){folder, janitor, ends[1]};
    }
    close(ends[0]);
    return janitor > 0;
}

void workspace_close(Workspace *workspace) {
    if (!workspace->janitor) return;
    close(workspace->to_janitor);
    waitpid(workspace->janitor, NULL, 0);
}

static bool tell_janitor(const Workspace *workspace, pid_t group) {
    return write(workspace->to_janitor, &group, sizeof group) == sizeof group;
}

// The child announces itself, so there is no moment in which the janitor could miss it.
static _Noreturn void become(const Workspace *workspace, const char *const *words, const char *folder,
                             int output) {
    bool is_ready = setsid() > 0 && tell_janitor(workspace, getpid()) && dup2(output, STDOUT_FILENO) >= 0 &&
                    dup2(output, STDERR_FILENO) >= 0 &&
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

// It is not reaped, so that its number still names its group.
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
    tell_janitor(workspace, 0);
    int status = 0;
    struct rusage usage = {0};
    wait4(child, &status, 0, &usage);
    for (int reads = 0; reads < MOST_LAST_READS && take_output(&source, tail, 0);) reads++;
    end.status = WIFEXITED(status) ? WEXITSTATUS(status) : STATUS_SIGNALLED + WTERMSIG(status);
    end.peak_resident = (uint64_t)usage.ru_maxrss * 1024;
    end.output = arena_text_of(arena, tail->bytes, tail->size);
    free(tail);
    return end;
}

bool workspace_run(Workspace *workspace, const char *const *words, const char *folder, double time_limit,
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
