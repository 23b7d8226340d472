#include "base/janitor.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

bool janitor_start(Janitor *janitor, Chore *chore, const void *context, Error *error) {
    *janitor = (Janitor){0};
    // Children can be waited for only if this is not ignored.
    signal(SIGCHLD, SIG_DFL);
    int ends[2], ready[2];
    if (pipe2(ends, O_CLOEXEC) != 0 || pipe2(ready, O_CLOEXEC) != 0)
        return error_errno(error, "cannot make a pipe");
    pid_t pid = fork();
    if (pid == 0) {
        close(ends[1]);
        // What interrupts or kills this process's group must not stop the cleaning.
        setsid();
        signal(SIGINT, SIG_IGN);
        signal(SIGTERM, SIG_IGN);
        signal(SIGHUP, SIG_IGN);
        close(ready[1]);
        chore(context, ends[0]);
        _exit(0);
    }
    if (pid < 0) {
        error_errno(error, "cannot start a process");
        close(ends[1]);
    } else {
        *janitor = (Janitor){pid, ends[1]};
    }
    close(ready[1]);
    janitor_wait(ready[0]);
    close(ready[0]);
    close(ends[0]);
    return pid > 0;
}

void janitor_tell(const Janitor *janitor) {
    while (write(janitor->messages, "", 1) < 0 && errno == EINTR) continue;
}

void janitor_finish(Janitor *janitor) {
    if (!janitor->pid) return;
    close(janitor->messages);
    while (waitpid(janitor->pid, NULL, 0) < 0 && errno == EINTR) continue;
    *janitor = (Janitor){0};
}

bool janitor_wait(int messages) {
    bool has_message = false;
    char byte;
    for (ssize_t count; (count = read(messages, &byte, 1)) > 0 || (count < 0 && errno == EINTR);)
        has_message |= count > 0;
    return has_message;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    remove(path);
    return 0;
}

void janitor_remove_tree(const char *folder) {
    enum { MOST_ATTEMPTS = 20, OPEN_FOLDERS = 16, PAUSE_MILLISECONDS = 10 };
    // A process that is being killed may still make a file.
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
        if (access(folder, F_OK) != 0) break;
        poll(NULL, 0, PAUSE_MILLISECONDS);
    }
}
