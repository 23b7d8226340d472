#include "cli/serve/question.h"

#include "base/progress.h"
#include "cli/usage.h"

#include <inttypes.h>
#include <string.h>

enum { ROWS_OF_A_PAGE = 100, MOST_TREE_ROWS = 100000, NARROWEST_TREE = 3 };

void job_cancel(Job *job) {
    pthread_mutex_lock(&job->lock);
    job->is_cancelled = true;
    if (job->query) query_cancel(job->query);
    pthread_mutex_unlock(&job->lock);
}

bool job_is_cancelled(Job *job) {
    pthread_mutex_lock(&job->lock);
    bool is_cancelled = job->is_cancelled;
    pthread_mutex_unlock(&job->lock);
    return is_cancelled;
}

QueryProgress job_progress(Job *job) {
    pthread_mutex_lock(&job->lock);
    QueryProgress progress = job->query ? query_progress(job->query) : (QueryProgress){0};
    pthread_mutex_unlock(&job->lock);
    return progress;
}

static void job_set_query(Job *job, Query *query) {
    pthread_mutex_lock(&job->lock);
    job->query = query;
    if (query && job->is_cancelled) query_cancel(query);
    pthread_mutex_unlock(&job->lock);
}

const Command *question_command(const char *name, Error *error) {
    for (const Command *command = COMMANDS; command < COMMANDS + COMMAND_COUNT; command++)
        if (command->is_question && strcmp(command->name, name) == 0) return command;
    error_input(error, "'%.100s' is no question that can be asked here", name);
    return NULL;
}

bool question_reads_a_dump(const Command *command) {
    return strstr(command->options, DUMP_OPTIONS);
}

// ---- The command line

typedef struct {
    Words arguments, options; // an option is one word, with its value after an equals sign
    Arena arena;
} Line;

static void add_path(Line *line, const char *option, const char *path) {
    if (path && option) ARRAY_PUSH(&line->options, arena_format(&line->arena, "--%s=%s", option, path));
    if (path && !option) ARRAY_PUSH(&line->arguments, path);
}

static void add_paths(Line *line, const Parameter *parameter, const Question *question) {
    const char *option = parameter->option ? parameter->name : NULL;
    if (parameter->path == PATH_DUMP) add_path(line, option, question->dump_path);
    if (parameter->path == PATH_BASELINE) add_path(line, option, question->baseline);
    for (size_t i = 0; parameter->path == PATH_LOG && i < question->gc_logs.count; i++)
        add_path(line, option, question->gc_logs.items[i]);
}

static bool add_parameters(Line *line, const Question *question, Error *error) {
    Parameters parameters = parameters_of(question->command, &line->arena);
    const cJSON **values = arena_new(&line->arena, parameters.count, sizeof *values);
    for (const cJSON *value = question->arguments->child; value; value = value->next) {
        const Parameter *parameter = parameters_find(parameters, value->string, error);
        if (!parameter) return false;
        values[parameter - parameters.items] = value;
    }
    for (size_t i = 0; i < parameters.count; i++) {
        const Parameter *parameter = &parameters.items[i];
        Words *words = parameter->option ? &line->options : &line->arguments;
        size_t before = words->count;
        if (parameter->path != PATH_NONE)
            add_paths(line, parameter, question);
        else if (!values[i] && question->settings->show_values && strcmp(parameter->name, "show-values") == 0)
            ARRAY_PUSH(words, "--show-values");
        else if (!parameter_words(parameter, values[i], words, &line->arena, error))
            return false;
        if (parameter->is_required && words->count == before)
            return error_input(error, "'%s' is missing", parameter->name);
    }
    return true;
}

// Those of the server's own options that bear on the answer.
static void add_settings(Line *line, const Question *question) {
    const Options *settings = question->settings;
    if (!question->dump) return;
    add_path(line, "index", settings->index);
    if (options_given(settings, "model"))
        ARRAY_PUSH(&line->options, settings->model ? "--model=mat" : "--model=jvm");
    if (settings->dump)
        ARRAY_PUSH(&line->options, arena_format(&line->arena, "--dump=%" PRIu64, settings->dump));
    for (size_t i = 0; i < settings->app_packages.count; i++)
        add_path(line, "app-package", settings->app_packages.items[i]);
    for (size_t i = 0; i < settings->packs.count; i++) add_path(line, "knowledge", settings->packs.items[i]);
}

static void write_quoted(FILE *stream, const char *word) {
    static const char PLAIN[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+/.,:@";
    // SQL is full of single quotes, and reads better in double ones.
    const char *quote = *word && !word[strspn(word, PLAIN)]               ? ""
                        : strchr(word, '\'') && !strpbrk(word, "\"$`\\!") ? "\""
                                                                          : "'";
    fprintf(stream, " %s", quote);
    for (; *word; word++)
        if (*word == *quote)
            fputs("'\\''", stream);
        else
            fputc(*word, stream);
    fputs(quote, stream);
}

static void write_options(FILE *stream, Words options) {
    for (size_t i = 0; i < options.count; i++) {
        const char *word = options.items[i], *equals = strchr(word, '=');
        bool is_split = equals && equals[1] != '-';
        if (is_split) fprintf(stream, " %.*s", (int)(equals - word), word);
        write_quoted(stream, is_split ? equals + 1 : word);
    }
}

static FILE *open_text(char **text, size_t *size) {
    FILE *stream = open_memstream(text, size);
    if (!stream) memory_exhausted(0);
    return stream;
}

static void close_text(FILE *stream) {
    bool has_failed = ferror(stream);
    if (fclose(stream) != 0 || has_failed) memory_exhausted(0);
}

static char *quote_line(const Line *line, const Command *command) {
    char *text;
    size_t size;
    FILE *stream = open_text(&text, &size);
    bool looks_like_option = false;
    for (size_t i = 0; i < line->arguments.count; i++) looks_like_option |= *line->arguments.items[i] == '-';
    fprintf(stream, "heapsift %s", command->name);
    if (looks_like_option) {
        write_options(stream, line->options);
        fputs(" --", stream);
    }
    for (size_t i = 0; i < line->arguments.count; i++) write_quoted(stream, line->arguments.items[i]);
    if (!looks_like_option) write_options(stream, line->options);
    close_text(stream);
    return text;
}

static bool parse_line(const Line *line, Options *options, Error *error) {
    Words words = {0};
    ARRAY_PUSH(&words, "heapsift");
    for (size_t i = 0; i < line->options.count; i++) ARRAY_PUSH(&words, line->options.items[i]);
    ARRAY_PUSH(&words, "--");
    for (size_t i = 0; i < line->arguments.count; i++) ARRAY_PUSH(&words, line->arguments.items[i]);
    bool ok = options_parse(options, (int)words.count, (char *const *)words.items, error);
    free(words.items);
    return ok;
}

// ---- Running it

static bool bound_rows(const Question *question, Options *options, Error *error) {
    bool has_top = options_given(options, "top");
    if (has_top && options->top > MOST_ROWS)
        return error_input(error, "'top' takes a number from 1 to %d here", MOST_ROWS);
    if (options->top == UINT64_MAX && text_has_word(question->command->options, "skip"))
        options->top = ROWS_OF_A_PAGE;
    if (question->most_rows && question->most_rows < options->top)
        options_set_top(options, question->most_rows);
    // Each level of a tree multiplies its rows. Grouped by class, the whole of it is small.
    double rows = pow(has_top ? (double)options->top : NARROWEST_TREE, (double)options->depth);
    return rows <= MOST_TREE_ROWS || options_given(options, "by") ||
           error_input(error, "that could be over %s rows; lower 'depth' or 'top'",
                       text_count(MOST_TREE_ROWS).text);
}

static bool run(const Question *question, const Options *options, Job *job, Answer *answer, Error *error) {
    for (bool is_retry = false;; is_retry = true) {
        Query *query = question->dump ? open_dump_begin(question->dump, error) : NULL;
        if (question->dump && !query) return false;
        if (query) query->hides_contents = question->hides_contents;
        job_set_query(job, query);
        Reply reply = {.document = doc_create(), .query = query};
        bool ok = question->command->run(options, &reply, error);
        job_set_query(job, NULL);
        progress_end();
        answer->document = reply.document;
        answer->next_skip = reply.next_skip;
        if (!query || !open_dump_end(question->dump, query) || ok || is_retry) return ok;
        doc_destroy(answer->document);
        answer->document = NULL;
    }
}

bool question_ask(const Question *question, Job *job, Answer *answer, Error *error) {
    *answer = (Answer){0};
    Line line = {0};
    Options options = {0};
    bool ok = add_parameters(&line, question, error);
    add_settings(&line, question);
    if ((ok = ok && parse_line(&line, &options, error))) {
        options.is_served = true;
        options.format = question->format;
        options.threads = question->settings->threads;
        options.max_memory = question->settings->max_memory;
        usage_apply_defaults(question->command, &options);
        ok = usage_check(question->command, &options, error) && bound_rows(question, &options, error) &&
             run(question, &options, job, answer, error);
    }
    if (ok) answer->command_line = quote_line(&line, question->command);
    answer->top = options.top;
    options_destroy(&options);
    free(line.arguments.items);
    free(line.options.items);
    arena_destroy(&line.arena);
    return ok;
}

char *answer_text(const Answer *answer, Format format, size_t *size) {
    char *text;
    FILE *stream = open_text(&text, size);
    if (format == FORMAT_HTML)
        render_html_cards(answer->document, stream);
    else
        render(answer->document, FORMAT_JSON, (RenderTarget){.stream = stream});
    close_text(stream);
    return text;
}

void answer_destroy(Answer *answer) {
    if (answer->document) doc_destroy(answer->document);
    free(answer->command_line);
}
