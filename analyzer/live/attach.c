#include "analyzer/live/attach.h"

#include "base/janitor.h"
#include "base/os.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { START_SECONDS = 30, ANSWER_SECONDS = 60, MOST_ANSWER_BYTES = 1 << 28 };

static ShortText name_for(const Jvm *jvm, const char *prefix) {
    ShortText name;
    snprintf(name.text, sizeof name.text, "%s%d", prefix, (int)jvm->inner_pid);
    return name;
}

// Anyone can make files in /tmp, so the kernel must vouch that it is the JVM which listens. That of JDK 8
// accepts only its own user and group.
static int connect_to(const Jvm *jvm) {
    pid_t peer;
    jvm_become_user(jvm);
    int connection = os_connect_in(jvm->tmp, name_for(jvm, ".java_pid").text, &peer);
    jvm_leave_user(jvm);
    if (connection < 0 || peer == jvm->pid) return connection;
    close(connection);
    errno = EADDRINUSE;
    return -1;
}

// The JVM passes over a connection that brings no request.
static bool is_listening(const Jvm *jvm) {
    int connection = connect_to(jvm);
    if (connection >= 0) close(connection);
    return connection >= 0;
}

static bool await_socket(const Jvm *jvm) {
    enum { STEP_MILLISECONDS = 10 };
    for (double end = os_uptime() + START_SECONDS; os_uptime() < end && jvm_state(jvm);
         poll(NULL, 0, STEP_MILLISECONDS))
        if (is_listening(jvm)) return true;
    return false;
}

bool attach_check(const Jvm *jvm, Error *error) {
    int pid = (int)jvm->pid;
    if (!jvm->home || (geteuid() != 0 && geteuid() != jvm->user))
        return error_input(
            error,
            "process %d belongs to user %u and may not be inspected; run heapsift as that user, "
            "or as root (in a container, with the capability SYS_PTRACE)",
            pid, (unsigned)jvm->user);
    if (jvm->is_openj9)
        return error_input(error,
                           "process %d is an OpenJ9 JVM, and heapsift attaches only to HotSpot; run it with "
                           "-verbose:gc and give the log to `heapsift gc`",
                           pid);
    return true;
}

static bool check_state(const Jvm *jvm, Error *error) {
    int pid = (int)jvm->pid;
    if (jvm->tmp < 0)
        return error_input(error, "process %d has no /tmp for its socket; mount one in its container", pid);
    char state = jvm_state(jvm);
    if (state == 'T' || state == 't')
        return error_input(error, "process %d is stopped; let it go on (kill -CONT %d), and try again", pid,
                           pid);
    return true;
}

// What lies where the socket should be is never removed: the JVM replaces what is its own.
static bool check_socket_name(const Jvm *jvm, int cause, Error *error) {
    ShortText name = name_for(jvm, ".java_pid");
    struct stat status;
    if (fstatat(jvm->tmp, name.text, &status, AT_SYMLINK_NOFOLLOW) != 0) return true;
    if (cause == EAGAIN)
        return error_environment(error, "process %d is busy with other tools' requests; try again later",
                                 (int)jvm->pid);
    return (cause == ECONNREFUSED && !S_ISLNK(status.st_mode) && status.st_uid == jvm->user) ||
           error_input(error, "/tmp/%s is not the socket of process %d; find out who made it, and remove it",
                       name.text, (int)jvm->pid);
}

static bool check_signal(const Jvm *jvm, const Launch *launch, Error *error) {
    int pid = (int)jvm->pid;
    const char *abilities = counters_text(&jvm->counters, "sun.rt.jvmCapabilities");
    if (abilities ? *abilities != '1' : launch_has_flag(launch, "DisableAttachMechanism"))
        return error_input(error,
                           "process %d runs with -XX:+DisableAttachMechanism; restart it without that, or "
                           "give its GC log to `heapsift gc`",
                           pid);
    if (launch_option(launch, "-Xrs") || launch_has_flag(launch, "ReduceSignalUsage"))
        return error_input(
            error,
            "process %d runs with -Xrs and its socket is gone from /tmp, so the signal that asks "
            "for a new one would end it; restart it, and keep cleaners away from /tmp/.java_pid*",
            pid);
    Arena arena = {0};
    bool has_handler =
        jvm_status_number(jvm_read(jvm, "status", NULL, &arena), "SigCgt") >> (SIGQUIT - 1) & 1;
    arena_destroy(&arena);
    // Early updates of JDK 8 do not name their threads.
    bool has_dispatcher = jvm_has_thread(jvm, "Signal Dispatch") ||
                          (abilities && launch->java_release == 8 && !jvm_has_thread(jvm, "VM Thread"));
    if (!has_handler || !has_dispatcher)
        return error_input(
            error,
            "process %d does not take the signal that opens its socket; if it is still starting, "
            "try again, or else restart it without -Xrs",
            pid);
    if (!jvm->has_launcher)
        return error_input(
            error,
            "process %d embeds a JVM, and may have its own use for the signal that opens the "
            "socket; restart it with -XX:+StartAttachListener, or run `jcmd %d VM.version` first if "
            "SIGQUIT does it no harm",
            pid, pid);
    return abilities || !launch->unread ||
           error_input(
               error,
               "cannot tell whether process %d allows attaching, since it has no counters and %s cannot "
               "be read; restart it with -XX:+StartAttachListener",
               pid, launch->unread);
}

// The JVM heeds only a trigger of its own user's.
static bool has_trigger(const Jvm *jvm) {
    struct stat status;
    return fstatat(jvm->tmp, name_for(jvm, ".attach_pid").text, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
           S_ISREG(status.st_mode) && status.st_uid == jvm->user;
}

// A JVM that takes the signal and finds no trigger prints its threads. So after a kill, the trigger stays
// until the JVM has seen it.
static void remove_trigger(const void *context, int messages) {
    const Jvm *jvm = context;
    if (!janitor_wait(messages)) await_socket(jvm);
    jvm_become_user(jvm);
    if (has_trigger(jvm)) unlinkat(jvm->tmp, name_for(jvm, ".attach_pid").text, 0);
}

static bool make_trigger(const Jvm *jvm, Error *error) {
    ShortText name = name_for(jvm, ".attach_pid");
    jvm_become_user(jvm);
    int file = openat(jvm->tmp, name.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    jvm_leave_user(jvm);
    if (file >= 0) return close(file) == 0;
    if (errno != EEXIST)
        return error_input(error,
                           "process %d cannot make its socket in /tmp (%s); give it a /tmp that it can write",
                           (int)jvm->pid, strerror(errno));
    return has_trigger(jvm) ||
           error_input(
               error, "/tmp/%s is in the way of attaching to process %d; find out who made it, and remove it",
               name.text, (int)jvm->pid);
}

static bool send_signal(const Jvm *jvm, Error *error) {
    if (!os_signal_process(jvm->process, jvm->pid, SIGQUIT))
        return error_errno(error, "cannot signal process %d", (int)jvm->pid);
    return await_socket(jvm) ||
           error_environment(
               error, "process %d did not open its socket in %d s; if it is in a long collection, try again",
               (int)jvm->pid, START_SECONDS);
}

bool attach_start(const Jvm *jvm, const Launch *launch, Error *error) {
    if (!check_state(jvm, error)) return false;
    if (is_listening(jvm)) return true;
    Janitor janitor;
    if (!check_socket_name(jvm, errno, error) || !check_signal(jvm, launch, error) ||
        !janitor_start(&janitor, remove_trigger, jvm, error))
        return false;
    bool ok = make_trigger(jvm, error) && send_signal(jvm, error);
    janitor_tell(&janitor);
    janitor_finish(&janitor);
    return ok;
}

// The protocol's version, the operation and three arguments, each with a NUL after it.
static bool send_request(int connection, const AttachRequest *request) {
    const char *const *arguments = request->arguments;
    char bytes[4096];
    int size = snprintf(bytes, sizeof bytes, "1%c%s%c%s%c%s%c%s", 0,
                        request->operation ? request->operation : "jcmd", 0, arguments[0] ? arguments[0] : "",
                        0, arguments[1] ? arguments[1] : "", 0, arguments[2] ? arguments[2] : "") +
               1;
    return size <= (int)sizeof bytes && write(connection, bytes, (size_t)size) == size;
}

// NULL if it is given up.
static char *receive(int connection, const AttachRequest *request, Arena *arena) {
    enum { STEP_BYTES = 1 << 16, STEP_MILLISECONDS = 200, PATIENCE = 30 };
    ARRAY(char) bytes = {0};
    ssize_t count = -1;
    double end = os_uptime() + ANSWER_SECONDS + PATIENCE * request->expected_seconds;
    while (count != 0 && os_uptime() < end && bytes.count < MOST_ANSWER_BYTES &&
           !(request->is_stopped && *request->is_stopped)) {
        if (poll(&(struct pollfd){.fd = connection, .events = POLLIN}, 1, STEP_MILLISECONDS) <= 0) continue;
        ARRAY_RESERVE(&bytes, STEP_BYTES);
        count = read(connection, bytes.items + bytes.count, STEP_BYTES);
        if (count < 0 && errno != EAGAIN && errno != EINTR) break;
        bytes.count += (size_t)MAX(count, 0);
    }
    char *answer = count == 0 && bytes.count > 0 ? arena_text_of(arena, bytes.items, bytes.count) : NULL;
    free(bytes.items);
    return answer;
}

char *attach_request(const Jvm *jvm, AttachRequest request, Arena *arena, Error *error) {
    const char *what = request.operation ? request.operation : request.arguments[0];
    int length = (int)strcspn(what, " "), connection = connect_to(jvm);
    char *answer =
        connection >= 0 && send_request(connection, &request) ? receive(connection, &request, arena) : NULL;
    if (connection >= 0) close(connection);
    // The first line is a status.
    if (answer && text_starts_with(answer, "0\n")) return answer + 2;
    if (answer) {
        answer += strcspn(answer, "\n");
        answer += strspn(answer, "\n");
        error_environment(error, "process %d refused %.*s: %.*s", (int)jvm->pid, length, what,
                          (int)strcspn(answer, "\n"), answer);
    } else {
        error_environment(error, "process %d %s %.*s", (int)jvm->pid,
                          jvm_state(jvm) ? "did not answer" : "ended during", length, what);
    }
    return NULL;
}
