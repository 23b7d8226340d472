// What the explorer's page can ask for. Each path follows the token of http.h. No request names a file: the
// dump, the baseline and the GC logs are those that the explorer was started with.
//
//     GET  (nothing), explorer.js, explorer.css    the page, which is compiled in
//     GET  api/session          {version, dump, has_values, show_values, baseline, gc_logs, commands}
//     POST api/COMMAND?id=N     {command, html}: the same question as a command line, and its answer as cards
//          ...&form=json        the command's own JSON
//     GET  api/progress?id=N    {phase, done, total} of that question; `phase` is null if it is not running
//
// The body of a question is a JSON object of its parameters (parameters.h). The page picks the `id`, and may
// leave it out. Closing the connection cancels the question. A failure has its message as plain text.
#pragma once

#include "cli/serve/http.h"
#include "cli/serve/question.h"

enum { MOST_RUNNING_QUESTIONS = 8, MOST_ANSWER_BYTES = 32 << 20 };

typedef struct {
    const HttpRequest *request; // NULL if the place is free
    uint64_t id;
    Job job;
} Running;

typedef struct {
    const Options *settings;
    OpenDump *dump;
    atomic_bool was_visited;
    pthread_mutex_t lock; // for the rest
    bool is_closed;
    Running running[MOST_RUNNING_QUESTIONS];
} Routes;

// Its context is a Routes.
HttpHandler routes_handle;
// Cancels the questions whose answers nobody waits for.
void routes_cancel_abandoned(Routes *routes);
// Cancels all, and takes no more.
void routes_close(Routes *routes);
