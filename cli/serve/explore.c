// `explore`: serves one dump to a browser until it is interrupted.
#include "base/os.h"
#include "base/progress.h"
#include "cli/serve/browser.h"
#include "cli/serve/routes.h"

#include <limits.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { TICK_NANOSECONDS = 50 * 1000 * 1000 };

static bool check_file(const char *path, Error *error) {
    struct stat status;
    bool is_stream =
        path && (strcmp(path, "-") == 0 || (stat(path, &status) == 0 && S_ISFIFO(status.st_mode)));
    return !is_stream ||
           error_input(error, "%s: explore reads its files again and again, so save this pipe first", path);
}

// A diagnosis reads every input, so a bad one fails here and not in the browser. It also builds the
// baseline's index, and puts the GC events where SQL finds them.
static bool check_inputs(const Options *options, Error *error) {
    if (!check_file(options->arguments.items[0], error) || !check_file(options->baseline, error))
        return false;
    for (size_t i = 0; i < options->gc_logs.count; i++)
        if (!check_file(options->gc_logs.items[i], error)) return false;
    if (!options->baseline && options->gc_logs.count == 0) return true;
    Options own = *options;
    own.top = 1;
    Reply unused = {.document = doc_create()};
    bool ok = command_analyze(&own, &unused, error);
    doc_destroy(unused.document);
    progress_end();
    return ok;
}

static void explain_tunnel(unsigned port) {
    char host[_POSIX_HOST_NAME_MAX + 1] = "HOST";
    gethostname(host, sizeof host - 1);
    const char *user = os_user_name(getuid());
    fprintf(stderr,
            "To open it from another machine, first run this there:\n"
            "  ssh -N -L %u:127.0.0.1:%u %s%s%s\n",
            port, port, user ? user : "", user ? "@" : "", host);
}

// Returns the file that the browser was given, or NULL.
static char *announce(const HttpServer *server, const Options *options, FILE *stream) {
    fprintf(stream, "%s\n", http_url(server));
    fflush(stream);
    bool is_at_hand = browser_is_at_hand();
    if (!is_at_hand) explain_tunnel(http_port(server));
    fputs("Whoever has the URL can read the whole heap. Ctrl-C ends the explorer.\n", stderr);
    return is_at_hand && !options->no_open ? browser_open(http_url(server)) : NULL;
}

static bool serve(HttpServer *server, Routes *routes, FILE *stream, Error *error) {
    // The server's threads inherit the mask, so only this one sees the signals.
    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    // Under nohup it is ignored, and must stay so.
    if (signal(SIGHUP, SIG_IGN) != SIG_IGN) {
        signal(SIGHUP, SIG_DFL);
        sigaddset(&endings, SIGHUP);
    }
    pthread_sigmask(SIG_BLOCK, &endings, NULL);
    open_dump_prepare(routes->dump);
    if (!http_serve(server, routes_handle, routes, error)) return false;
    char *file = announce(server, routes->settings, stream);
    while (sigtimedwait(&endings, NULL, &(struct timespec){.tv_nsec = TICK_NANOSECONDS}) < 0) {
        routes_cancel_abandoned(routes);
        if (!atomic_load(&routes->was_visited)) continue;
        browser_remove_file(file);
        file = NULL;
    }
    browser_remove_file(file);
    routes_close(routes);
    // A second Ctrl-C need not wait for the questions to end.
    pthread_sigmask(SIG_UNBLOCK, &endings, NULL);
    return true;
}

bool command_explore(const Options *options, Reply *reply, Error *error) {
    // A port that is taken fails before the long work does.
    HttpServer *server = http_listen((uint16_t)options->port, error);
    Routes routes = {.settings = options, .lock = PTHREAD_MUTEX_INITIALIZER};
    bool ok = server && check_inputs(options, error) &&
              (routes.dump = open_dump_create(options->arguments.items[0], options, error)) &&
              serve(server, &routes, reply->target.stream, error);
    http_close(server);
    open_dump_destroy(routes.dump);
    return ok;
}
