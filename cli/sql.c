// `sql`: one query, a script from standard input, or the prompt.
#include "base/progress.h"
#include "base/stream.h"
#include "cli/prompt.h"
#include "cli/session.h"

#include <string.h>
#include <unistd.h>

enum { LONGEST_SCRIPT = 16 << 20, LONGEST_SERVED_VALUE = 4 << 20 };

typedef struct {
    const char *sql; // NULL for the prompt
    Results results;
} Inquiry;

static bool answer_sql(Query *query, const Options *options, Reply *reply, void *context, Error *error) {
    Inquiry *inquiry = context;
    progress_end();
    Results *results = &inquiry->results;
    *results = (Results){.database = database_open(query, NULL, options->max_memory, error),
                         .format = options->format,
                         .target = reply->target,
                         .document = reply->query ? reply->document : NULL,
                         .skip = session_page(options, options->top, reply).offset,
                         .most_rows = options->top};
    if (!results->database) return false;
    if (results->document) {
        database_limit_values(results->database, LONGEST_SERVED_VALUE);
        view_caveats(results->document, query->heap);
    } else if (!query->heap->summary.is_complete)
        fputs("heapsift: the dump is truncated, so the tables hold only part of the heap\n", stderr);
    bool ok = inquiry->sql ? results_run(results, inquiry->sql, error) &&
                                 (results->statements > 0 || error_input(error, "the query is empty"))
                           : prompt_run(results, query, error);
    reply->has_streamed = inquiry->sql && results->statements > 0;
    database_close(results->database);
    return ok;
}

// NULL on failure.
static char *read_script(Error *error) {
    size_t size;
    char *script = stream_read_whole("-", LONGEST_SCRIPT, "SQL", &size, error);
    if (!script || strlen(script) == size) return script;
    error_input(error, "standard input: byte %zu is zero; save the SQL as UTF-8 text", strlen(script));
    free(script);
    return NULL;
}

bool command_sql(const Options *options, Reply *reply, Error *error) {
    Inquiry inquiry = {.sql = options->arguments.count > 1 ? options->arguments.items[1] : NULL};
    if (!inquiry.sql && strcmp(options->arguments.items[0], "-") == 0)
        return error_input(error, "standard input holds the dump, so give the QUERY as an argument");
    char *script = NULL;
    if (!inquiry.sql && !isatty(STDIN_FILENO) && !(inquiry.sql = script = read_script(error))) return false;
    bool ok = session_answer(options, reply, answer_sql, &inquiry, error);
    free(script);
    return ok;
}
