#include "cli/prompt.h"

#include "analyzer/report/escape.h"
#include "base/progress.h"

#include <errno.h>
#include <histedit.h>
#include <locale.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>

enum { HISTORY_ENTRIES = 1000 };

static const char TABLES_QUERY[] =
    "SELECT t.name || iif(max(c.hidden), '(...)', '') AS \"table\","
    " group_concat(iif(c.hidden, NULL, c.name), ', ') AS columns"
    " FROM sqlite_temp_master t, pragma_table_xinfo(t.name) c WHERE t.type = 'table' GROUP BY t.rowid";

static const char HELP[] =
    "End a query with a semicolon. .tables lists the tables, and .quit or Ctrl-D leaves.\n"
    "Values: field(address, 'a.b.c'), string(address), size(address).\n";

static Database *interruptible;

static void interrupt(int number) {
    (void)number;
    database_interrupt(interruptible);
}

static const char *prompt_text(EditLine *editor) {
    const TextBuffer *typed;
    el_get(editor, EL_CLIENTDATA, &typed);
    return typed->count ? "     ...> " : "heapsift> ";
}

// NULL if the user has no home.
static const char *history_path(Arena *arena) {
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    if (!state || state[0] != '/') {
        if (!home || !*home) return NULL;
        mkdir(arena_format(arena, "%s/.local", home), 0700);
        state = arena_format(arena, "%s/.local/state", home);
    }
    mkdir(state, 0700);
    mkdir(arena_format(arena, "%s/heapsift", state), 0700);
    return arena_format(arena, "%s/heapsift/sql_history", state);
}

// Returns false to leave.
static bool obey(Results *results, const char *text) {
    Error error = {0};
    if (text[0] != '.')
        results_run(results, text, &error);
    else if (text_has_word(".tables .schema", text))
        results_run(results, TABLES_QUERY, &error);
    else if (text_has_word(".quit .exit", text))
        return false;
    else
        fputs(HELP, stderr);
    progress_end();
    fflush(results->target.stream);
    TextBuffer visible = {0};
    if (error.kind != ERROR_NONE) fprintf(stderr, "%s\n", escape_controls(&visible, error.message));
    free(visible.items);
    return true;
}

// Adds a line, and returns the text without the space around it once it is a command or a whole statement.
static const char *add_line(TextBuffer *typed, const char *line) {
    if (typed->count == 0) line += strspn(line, " \t\r\n");
    size_t length = strlen(line);
    ARRAY_RESERVE(typed, length + 1);
    memcpy(typed->items + typed->count, line, length + 1);
    typed->count += length;
    if (typed->items[0] != '.' && !database_is_complete(typed->items)) return NULL;
    while (typed->count > 0 && strchr(" \t\r\n", typed->items[typed->count - 1]))
        typed->items[--typed->count] = '\0';
    typed->count = 0;
    return typed->items;
}

bool prompt_run(Results *results, Query *query, Error *error) {
    setlocale(LC_CTYPE, "");
    EditLine *editor = el_init("heapsift", stdin, stderr, stderr);
    History *past = history_init();
    if (!editor || !past) memory_exhausted(BUFSIZ);
    HistEvent event;
    TextBuffer typed = {0};
    const char *path = history_path(&query->arena);
    history(past, &event, H_SETSIZE, HISTORY_ENTRIES);
    history(past, &event, H_SETUNIQUE, 1);
    if (path) history(past, &event, H_LOAD, path);
    el_set(editor, EL_EDITOR, "emacs");
    el_set(editor, EL_HIST, history, past);
    el_set(editor, EL_CLIENTDATA, &typed);
    el_set(editor, EL_PROMPT, prompt_text);
    el_set(editor, EL_SIGNAL, 1);
    el_source(editor, NULL);
    interruptible = results->database;
    struct sigaction before;
    sigaction(SIGINT, &(struct sigaction){.sa_handler = interrupt}, &before);
    fputs(HELP, stderr);
    for (bool is_going = true; is_going && query_check(query, error);) {
        int count;
        const char *line = el_gets(editor, &count);
        if (!line) {
            // Ctrl-C drops what was typed.
            is_going = count < 0 && errno == EINTR;
            typed.count = 0;
            fputc('\n', stderr);
        } else if ((line = add_line(&typed, line))) {
            if (line[0] != '.') history(past, &event, H_ENTER, line);
            if (path) history(past, &event, H_SAVE, path);
            is_going = obey(results, line);
        }
    }
    sigaction(SIGINT, &before, NULL);
    free(typed.items);
    history_end(past);
    el_end(editor);
    return query_check(query, error);
}
