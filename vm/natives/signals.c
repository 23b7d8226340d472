// Signals, which Java code handles on a thread of its own.
#include "vm/natives/natives.h"

#include "vm/runtime/options.h"

#include <fcntl.h>
#include <signal.h>

// A handler can do next to nothing, so it passes the signal's number to a thread.
static int signal_pipe[2];

static void forward_signal(int number) {
    int error = errno;
    if (write(signal_pipe[1], &(char){(char)number}, 1) < 0) errno = error;
}

static void dispatch_signals(Thread *thread) {
    for (char number; BLOCKING(read(signal_pipe[0], &number, 1)) == 1; exception_take(thread)) {
        const Class *class = loader_library_class(thread, "jdk/internal/misc/Signal");
        if (class) CALL(thread, class, "dispatch", NULL, of_int(number));
    }
}

static bool open_signal_pipe(void) {
    // A signal comes at no fixed point of a run, so deterministic mode leaves signals to the operating
    // system.
    return !vm_options.deterministic && (signal_pipe[1] || pipe2(signal_pipe, O_CLOEXEC) == 0);
}

void natives_start_signal_thread(Thread *thread, Handle group) {
    if (open_signal_pipe()) natives_start_daemon(thread, group, "Signal Dispatcher", dispatch_signals);
}

NATIVE(find_signal) {
    Symbol name = string_to_symbol(args[0].ref);
    for (int number = 1; number < NSIG; number++)
        if (sigabbrev_np(number) && strcmp(sigabbrev_np(number), name) == 0) return of_int(number);
    return of_int(-1);
}

// Handlers are numbered: 0 is the default, 1 ignores, 2 is Java's, and -1 means refused.
NATIVE(handle_signal) {
    void (*const HANDLERS[])(int) = {SIG_DFL, SIG_IGN, forward_signal};
    int number = args[0].i;
    struct sigaction old;
    if ((uint64_t)args[1].j >= COUNT_OF(HANDLERS) || !open_signal_pipe() ||
        sigaction(number, NULL, &old) != 0)
        return of_int(-1);
    // Under nohup, a signal that would end the VM stays ignored.
    if (old.sa_handler == SIG_IGN && (number == SIGHUP || number == SIGINT || number == SIGTERM))
        return of_int(1);
    if (sigaction(number, &(struct sigaction){.sa_handler = HANDLERS[args[1].j], .sa_flags = SA_RESTART},
                  NULL) != 0)
        return of_int(-1);
    return of_int(old.sa_handler == forward_signal ? 2 : old.sa_handler == SIG_IGN);
}

NATIVE(raise_signal) {
    raise(args[0].i);
    return NOTHING;
}

const Native SIGNAL_NATIVES[] = {
    {.name = "jdk/internal/misc/Signal"},
    {"findSignal0", find_signal},
    {"handle0", handle_signal},
    {"raise0", raise_signal},
    {0},
};
