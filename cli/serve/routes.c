#include "cli/serve/routes.h"

#include "analyzer/heap/values.h"
#include "base/parse.h"

#include <string.h>

extern const char CHART_LIBRARY[], PAGE_SCRIPT[], PAGE_STYLE[];
extern const char EXPLORER_PAGE[], EXPLORER_SCRIPT[], EXPLORER_STYLE[], SQL_MANUAL[];

static const char API[] = "api/", JSON_TYPE[] = "application/json";

static const struct {
    const char *path, *type;
    const char *parts[4];
} FILES[] = {
    {"", "text/html; charset=utf-8", {EXPLORER_PAGE}},
    {"dygraph.js", "text/javascript; charset=utf-8", {CHART_LIBRARY}},
    {"explorer.js", "text/javascript; charset=utf-8", {PAGE_SCRIPT, EXPLORER_SCRIPT}},
    {"sql.md", "text/plain; charset=utf-8", {SQL_MANUAL}},
    {"explorer.css", "text/css; charset=utf-8", {PAGE_STYLE, EXPLORER_STYLE}},
};

static HttpResponse send_file(const char *path) {
    for (size_t i = 0; i < COUNT_OF(FILES); i++) {
        if (strcmp(FILES[i].path, path) != 0) continue;
        const char *const *parts = FILES[i].parts;
        size_t size = 0, count = 0;
        while (count < COUNT_OF(FILES[i].parts) && parts[count]) size += strlen(parts[count++]);
        char *body = memory_new(size + 1, 1), *end = body;
        for (size_t k = 0; k < count; k++) end = stpcpy(end, parts[k]);
        return (HttpResponse){HTTP_OK, FILES[i].type, body};
    }
    return http_text(HTTP_NOT_FOUND, "There is no such page.");
}

// Takes over the value.
static HttpResponse send_json(cJSON *value) {
    char *body = cJSON_PrintUnformatted(value);
    cJSON_Delete(value);
    if (!body) memory_exhausted(0);
    return (HttpResponse){HTTP_OK, JSON_TYPE, body};
}

static HttpResponse send_failure(const Error *error) {
    return http_text(error->kind == ERROR_INPUT ? HTTP_BAD_REQUEST : HTTP_FAILED, error->message);
}

// Whether the explorer was started with every file that the command needs.
static bool has_files_for(const Options *settings, Parameters parameters) {
    for (const Parameter *parameter = parameters.items; parameter < parameters.items + parameters.count;
         parameter++) {
        if (parameter->is_required && parameter->path == PATH_BASELINE && !settings->baseline) return false;
        if (parameter->is_required && parameter->path == PATH_LOG && !settings->gc_logs.count) return false;
    }
    return true;
}

static HttpResponse send_session(Routes *routes) {
    const Options *settings = routes->settings;
    Error error;
    Query *query = open_dump_begin(routes->dump, &error);
    if (!query) return send_failure(&error);
    cJSON *session = cJSON_CreateObject();
    cJSON_AddStringToObject(session, "version", HEAPSIFT_VERSION);
    cJSON_AddStringToObject(session, "dump", settings->arguments.items[0]);
    cJSON_AddBoolToObject(session, "has_values", values_available(query));
    cJSON_AddBoolToObject(session, "show_values", settings->show_values);
    cJSON_AddItemToObject(session, "baseline",
                          settings->baseline ? cJSON_CreateString(settings->baseline) : cJSON_CreateNull());
    cJSON *logs = cJSON_AddArrayToObject(session, "gc_logs"),
          *commands = cJSON_AddArrayToObject(session, "commands");
    for (size_t i = 0; i < settings->gc_logs.count; i++)
        cJSON_AddItemToArray(logs, cJSON_CreateString(settings->gc_logs.items[i]));
    for (const Command *command = COMMANDS; command < COMMANDS + COMMAND_COUNT; command++)
        if (command->is_question && has_files_for(settings, parameters_of(command, &query->arena)))
            cJSON_AddItemToArray(commands, cJSON_CreateString(command->name));
    open_dump_end(routes->dump, query);
    return send_json(session);
}

// ---- Running questions

// 0 if it has none.
static uint64_t id_of(const HttpRequest *request) {
    const char *text = http_parameter(request, "id");
    uint64_t id;
    return text && parse_count(text, &id) ? id : 0;
}

#define FOR_EACH_RUNNING(place, routes)                                                                      \
    for (Running * (place) = (routes)->running; (place) < (routes)->running + MOST_RUNNING_QUESTIONS;        \
         (place)++)                                                                                          \
        if ((place)->request)

static HttpResponse send_progress(Routes *routes, uint64_t id) {
    QueryProgress progress = {0};
    pthread_mutex_lock(&routes->lock);
    FOR_EACH_RUNNING(place, routes) {
        if (id && place->id == id) progress = job_progress(&place->job);
    }
    pthread_mutex_unlock(&routes->lock);
    cJSON *value = cJSON_CreateObject();
    cJSON_AddItemToObject(value, "phase",
                          progress.step ? cJSON_CreateString(progress.step) : cJSON_CreateNull());
    cJSON_AddNumberToObject(value, "done", (double)progress.done);
    cJSON_AddNumberToObject(value, "total", (double)progress.total);
    return send_json(value);
}

void routes_cancel_abandoned(Routes *routes) {
    pthread_mutex_lock(&routes->lock);
    FOR_EACH_RUNNING(place, routes) {
        if (routes->is_closed || http_is_abandoned(place->request)) job_cancel(&place->job);
    }
    pthread_mutex_unlock(&routes->lock);
}

void routes_close(Routes *routes) {
    pthread_mutex_lock(&routes->lock);
    routes->is_closed = true;
    pthread_mutex_unlock(&routes->lock);
    routes_cancel_abandoned(routes);
}

// NULL if all are taken.
static Running *take_place(Routes *routes, const HttpRequest *request) {
    Running *found = NULL;
    pthread_mutex_lock(&routes->lock);
    for (size_t i = 0; i < MOST_RUNNING_QUESTIONS && !found && !routes->is_closed; i++)
        if (!routes->running[i].request) found = &routes->running[i];
    if (found) *found = (Running){request, id_of(request), NEW_JOB};
    pthread_mutex_unlock(&routes->lock);
    return found;
}

static void leave_place(Routes *routes, Running *place) {
    pthread_mutex_lock(&routes->lock);
    place->request = NULL;
    pthread_mutex_unlock(&routes->lock);
}

// ---- Questions

static bool check_question(const Question *question, Error *error) {
    if (!cJSON_IsObject(question->arguments))
        return error_input(error, "the body must be a JSON object of arguments");
    Arena arena = {0};
    Parameters parameters = parameters_of(question->command, &arena);
    bool ok = has_files_for(question->settings, parameters) ||
              error_input(error, "for this, start the explorer with --baseline EARLIER or --gc-log LOG");
    for (const cJSON *value = question->arguments->child; ok && value; value = value->next) {
        const Parameter *parameter = parameters_find(parameters, value->string, error);
        ok =
            parameter && (parameter->path == PATH_NONE || error_input(error, "a request cannot name a file"));
    }
    arena_destroy(&arena);
    return ok;
}

static HttpResponse send_answer(const Answer *answer, Format format) {
    size_t size;
    char *text = answer_text(answer, format, &size);
    if (size > MOST_ANSWER_BYTES) {
        free(text);
        return http_text(HTTP_BAD_REQUEST, "the answer is over 32 MB; ask for fewer rows");
    }
    if (format == FORMAT_JSON) return (HttpResponse){HTTP_OK, JSON_TYPE, text};
    cJSON *value = cJSON_CreateObject();
    cJSON_AddStringToObject(value, "command", answer->command_line);
    cJSON_AddItemToObject(value, "html", cJSON_CreateStringReference(text));
    HttpResponse response = send_json(value);
    free(text);
    return response;
}

static HttpResponse ask(Routes *routes, const HttpRequest *request, const Command *command) {
    Running *place = take_place(routes, request);
    if (!place) return http_text(HTTP_TOO_MANY, "Too many questions are running; cancel one, or wait.");
    const Options *settings = routes->settings;
    const char *form = http_parameter(request, "form");
    cJSON *arguments = cJSON_ParseWithOpts(*request->body ? request->body : "{}", NULL, true);
    Question question = {.command = command,
                         .arguments = arguments,
                         .settings = settings,
                         .dump_path = settings->arguments.items[0],
                         .baseline = settings->baseline,
                         .gc_logs = settings->gc_logs,
                         .dump = question_reads_a_dump(command) ? routes->dump : NULL,
                         .format = form && strcmp(form, "json") == 0 ? FORMAT_JSON : FORMAT_HTML};
    Answer answer = {0};
    Error error = {0};
    bool ok = check_question(&question, &error) && question_ask(&question, &place->job, &answer, &error);
    HttpResponse response = ok ? send_answer(&answer, question.format) : send_failure(&error);
    answer_destroy(&answer);
    cJSON_Delete(arguments);
    leave_place(routes, place);
    return response;
}

HttpResponse routes_handle(void *context, const HttpRequest *request) {
    Routes *routes = context;
    atomic_store(&routes->was_visited, true);
    if (!text_starts_with(request->path, API)) return send_file(request->path);
    const char *name = request->path + strlen(API);
    if (strcmp(name, "session") == 0) return send_session(routes);
    if (strcmp(name, "progress") == 0) return send_progress(routes, id_of(request));
    Error error;
    const Command *command = question_command(name, &error);
    if (!command) return http_text(HTTP_NOT_FOUND, error.message);
    return request->is_post ? ask(routes, request, command)
                            : http_text(HTTP_WRONG_METHOD, "A question is asked with POST.");
}
