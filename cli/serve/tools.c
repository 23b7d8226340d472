#include "cli/serve/tools.h"

#include "analyzer/report/escape.h"
#include "base/output.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

enum { LONGEST_TEXT = 500, LONGEST_TABLE = 50 }; // in an answer that would be too large

void tools_destroy(Tools *tools) {
    for (size_t i = 0; i < MOST_OPEN_DUMPS; i++) open_dump_destroy(tools->dumps[i]);
}

// The files that the server was started with, which stand in for a path that is left out.
static Words default_paths(const Options *settings, PathRole role) {
    if (role == PATH_LOG) return settings->gc_logs;
    if (role == PATH_BASELINE)
        return (Words){(const char **)&settings->baseline, settings->baseline != NULL, 0};
    return role == PATH_DUMP && settings->arguments.count == 1 ? settings->arguments : (Words){0};
}

static bool is_show_values(const Parameter *parameter) {
    return parameter->option && parameter->option->field == offsetof(Options, show_values);
}

// ---- The list

static cJSON *input_schema(const Command *command, const Options *settings, Arena *arena) {
    cJSON *schema = cJSON_CreateObject();
    cJSON_AddStringToObject(schema, "type", "object");
    cJSON *properties = cJSON_AddObjectToObject(schema, "properties"),
          *required = cJSON_AddArrayToObject(schema, "required");
    Parameters parameters = parameters_of(command, arena);
    for (const Parameter *parameter = parameters.items; parameter < parameters.items + parameters.count;
         parameter++) {
        if (is_show_values(parameter) && !settings->show_values) continue;
        cJSON *property = parameter_schema(parameter);
        if (parameter->path == PATH_DUMP && settings->arguments.count > 0)
            cJSON_AddItemToObject(
                property, "examples",
                cJSON_CreateStringArray(settings->arguments.items, (int)settings->arguments.count));
        cJSON_AddItemToObject(properties, parameter->name, property);
        if (parameter->is_required && default_paths(settings, parameter->path).count == 0)
            cJSON_AddItemToArray(required, cJSON_CreateString(parameter->name));
    }
    cJSON_AddFalseToObject(schema, "additionalProperties");
    return schema;
}

// The command's help, less its sentences on what only a command line can do.
static const char *describe(const Command *command, Arena *arena) {
    static const char *const SIGNS[] = {"standard input", "folder",   "histogram",
                                        "--top 0",        "--format", "--index"};
    const char *description = arena_format(arena, "%s.", command->summary);
    for (const char *rest = command->details; rest;) {
        const char *end = strstr(rest, ". "),
                   *sentence = end ? arena_text_of(arena, rest, (size_t)(end - rest) + 1) : rest;
        bool applies = true;
        for (size_t i = 0; i < COUNT_OF(SIGNS); i++) applies &= !strstr(sentence, SIGNS[i]);
        if (applies) description = arena_format(arena, "%s %s", description, sentence);
        rest = end ? end + 2 : NULL;
    }
    return description;
}

cJSON *tools_list(const Options *settings) {
    cJSON *result = cJSON_CreateObject(), *list = cJSON_AddArrayToObject(result, "tools");
    Arena arena = {0};
    for (const Command *command = COMMANDS; command < COMMANDS + COMMAND_COUNT; command++) {
        if (!command->is_question || (command->shows_only_contents && !settings->show_values)) continue;
        cJSON *tool = cJSON_CreateObject();
        cJSON_AddItemToArray(list, tool);
        cJSON_AddStringToObject(tool, "name", command->name);
        cJSON_AddStringToObject(tool, "description", describe(command, &arena));
        cJSON_AddItemToObject(tool, "inputSchema", input_schema(command, settings, &arena));
        cJSON *hints = cJSON_AddObjectToObject(tool, "annotations");
        cJSON_AddTrueToObject(hints, "readOnlyHint");
        cJSON_AddFalseToObject(hints, "openWorldHint");
    }
    arena_destroy(&arena);
    return result;
}

// ---- Files

static bool is_among(const char *path, Words paths) {
    for (size_t i = 0; i < paths.count; i++)
        if (output_same_file(path, paths.items[i])) return true;
    return false;
}

static bool check_path(const Options *settings, const char *path, Error *error) {
    if (settings->arguments.count > 0 && !is_among(path, settings->arguments) &&
        !is_among(path, settings->gc_logs) && !is_among(path, default_paths(settings, PATH_BASELINE)))
        return error_input(error, "%s is not among the files that this server was started with", path);
    struct stat status;
    if (stat(path, &status) != 0) return error_errno(error, "cannot read %s", path);
    // Standard input carries the protocol, and a pipe could keep the server waiting.
    return (S_ISREG(status.st_mode) && strcmp(path, "-") != 0) ||
           error_input(error, "%s is not a regular file", path);
}

// `paths` has a list for each role.
static bool read_paths(const Question *question, Words *paths, Arena *arena, Error *error) {
    const Options *settings = question->settings;
    Parameters parameters = parameters_of(question->command, arena);
    for (const cJSON *value = question->arguments->child; value; value = value->next) {
        const Parameter *parameter = parameters_find(parameters, value->string, error);
        if (!parameter) return false;
        if (is_show_values(parameter) && cJSON_IsTrue(value) && !settings->show_values)
            return error_input(error,
                               "only the user can allow values, by starting the server with --show-values");
        Parameter bare = {.name = parameter->name, .is_repeated = parameter->is_repeated};
        if (parameter->path != PATH_NONE &&
            !parameter_words(&bare, value, &paths[parameter->path], arena, error))
            return false;
    }
    for (const Parameter *parameter = parameters.items; parameter < parameters.items + parameters.count;
         parameter++) {
        Words *given = &paths[parameter->path];
        Words defaults = given->count == 0 ? default_paths(settings, parameter->path) : (Words){0};
        for (size_t i = 0; i < defaults.count; i++) ARRAY_PUSH(given, defaults.items[i]);
        if (parameter->path != PATH_NONE && parameter->is_required && given->count == 0)
            return error_input(error, "'%s' is missing", parameter->name);
        for (size_t i = 0; i < given->count; i++)
            if (!check_path(settings, given->items[i], error)) return false;
    }
    return true;
}

// NULL on failure.
static OpenDump *find_dump(Tools *tools, const char *path, Error *error) {
    OpenDump **dumps = tools->dumps;
    size_t place = 0;
    while (place < MOST_OPEN_DUMPS - 1 && dumps[place] && !open_dump_is(dumps[place], path)) place++;
    if (dumps[place] && !(open_dump_is(dumps[place], path) && open_dump_is_current(dumps[place]))) {
        open_dump_destroy(dumps[place]);
        dumps[place] = NULL;
    }
    OpenDump *dump = dumps[place] ? dumps[place] : open_dump_create(path, tools->settings, error);
    if (!dump) return NULL;
    memmove(dumps + 1, dumps, place * sizeof *dumps);
    return dumps[0] = dump;
}

// ---- Calls

static void add_text(cJSON *content, const char *text) {
    cJSON *block = cJSON_CreateObject();
    cJSON_AddStringToObject(block, "type", "text");
    cJSON_AddStringToObject(block, "text", text);
    cJSON_AddItemToArray(content, block);
}

typedef struct {
    char *json;
    size_t size;
    const char *note; // what was done to make it fit
} Abridged;

static void render_again(Abridged *text, const Answer *answer) {
    free(text->json);
    text->json = answer_text(answer, FORMAT_JSON, &text->size);
}

// The result may still be too large.
static Abridged abridge(const Answer *answer, Arena *arena) {
    Abridged text = {.note = ""};
    render_again(&text, answer);
    if (text.size > MOST_RESULT_BYTES && doc_cut_texts(answer->document, LONGEST_TEXT)) {
        text.note = "To fit, long texts were cut, and end in …. ";
        render_again(&text, answer);
    }
    // Some tables pay no heed to `top`, as that of all threads. A page must stay whole, or the next would not
    // fit it.
    bool may_cut = text.size > MOST_RESULT_BYTES && !answer->next_skip;
    const char *table = may_cut ? doc_cut_tables(answer->document, LONGEST_TABLE) : NULL;
    if (table) {
        text.note = arena_format(arena, "%sTo fit, `%s` and any other long table was cut to %d rows. ",
                                 text.note, table, LONGEST_TABLE);
        render_again(&text, answer);
    }
    return text;
}

static void add_note(cJSON *content, const Question *question, const Answer *answer, const char *note,
                     Arena *arena) {
    const char *rest = doc_first_rest(answer->document, arena);
    if (question->most_rows)
        note = arena_format(arena, "%sTo fit, top was lowered to %" PRIu64 ". ", note, answer->top);
    if (rest && answer->next_skip)
        note =
            arena_format(arena, "%s%s; the next page has skip %" PRIu64 ".", note, rest, answer->next_skip);
    else if (rest)
        note = arena_format(arena, "%s%s; %s.", note, rest,
                            *note ? "ask a narrower question" : "raise top to see them");
    if (*note) add_text(content, note);
}

// An answer that is too large even when abridged is asked again, with fewer rows.
static bool answer_within_bound(Question *question, Job *job, cJSON *content, Arena *arena, Error *error) {
    for (;;) {
        Answer answer;
        Abridged text = question_ask(question, job, &answer, error) ? abridge(&answer, arena) : (Abridged){0};
        bool fits = text.json && text.size <= MOST_RESULT_BYTES,
             is_over = fits || !text.json || answer.top == 1;
        if (fits) {
            add_text(content, text.json);
            add_note(content, question, &answer, text.note, arena);
        } else if (!is_over) {
            question->most_rows =
                MAX(MIN(answer.top, MOST_ROWS) * (MOST_RESULT_BYTES * 3 / 4) / text.size, 1);
        } else if (text.json) {
            error_input(error, "even one row of this answer is over %s; ask a narrower question, or run: %s",
                        text_bytes(MOST_RESULT_BYTES).text, answer.command_line);
        }
        free(text.json);
        answer_destroy(&answer);
        if (is_over) return fits;
    }
}

static const char *only_path(Words paths) {
    return paths.count > 0 ? paths.items[0] : NULL;
}

cJSON *tools_call(Tools *tools, const Command *command, const cJSON *arguments, Job *job) {
    cJSON *result = cJSON_CreateObject(), *content = cJSON_AddArrayToObject(result, "content");
    Question question = {.command = command,
                         .arguments = arguments,
                         .settings = tools->settings,
                         .format = FORMAT_JSON,
                         .hides_contents = !tools->settings->show_values};
    Words paths[PATH_ROLE_COUNT] = {{0}};
    Arena arena = {0};
    Error error = {0};
    bool ok = read_paths(&question, paths, &arena, &error);
    question.dump_path = only_path(paths[PATH_DUMP]);
    question.baseline = only_path(paths[PATH_BASELINE]);
    question.gc_logs = paths[PATH_LOG];
    ok = ok && (!question.dump_path || (question.dump = find_dump(tools, question.dump_path, &error))) &&
         answer_within_bound(&question, job, content, &arena, &error);
    if (!ok) add_text(content, escape_repair_utf8(&arena, error.message));
    cJSON_AddBoolToObject(result, "isError", !ok);
    for (size_t role = 0; role < PATH_ROLE_COUNT; role++) free(paths[role].items);
    arena_destroy(&arena);
    return result;
}
