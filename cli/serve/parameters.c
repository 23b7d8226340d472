#include "cli/serve/parameters.h"

#include <ctype.h>
#include <string.h>

// The words that stand for arguments in the rows of commands. Any other is plain text.
static const struct {
    const char *word;
    PathRole path;
    const char *help;
} ARGUMENTS[] = {
    {"DUMP", PATH_DUMP, "The path of the heap dump"},
    {"FILE", PATH_DUMP, "The path of the heap dump"},
    {"LATER", PATH_DUMP, "The path of the later heap dump"},
    {"EARLIER", PATH_BASELINE, "The path of an earlier dump or baseline"},
    {"LOG", PATH_LOG, "The path of a GC log, or those of a rotated set"},
    {"ADDRESS", PATH_NONE, "An object's address, such as 0x7ff00010, or a class's name"},
    {"THREAD", PATH_NONE, "A thread's address or name, where * matches anything"},
    {"PATTERN", PATH_NONE, "A class's name, where * matches anything"},
    {"QUERY", PATH_NONE, "One SELECT statement"},
    {"TEXT", PATH_NONE, "The text to look for"},
};

// These are settled when the server starts, or make a command write something other than a report.
static const char SETTLED_OPTIONS[] = REPORT_OPTIONS " " DUMP_OPTIONS " " OWNER_OPTIONS " events keep";

static Parameter argument_parameter(const char *spelled, size_t length, Arena *arena) {
    bool is_optional = *spelled == '[';
    char *word = arena_text_of(arena, spelled + is_optional, strcspn(spelled + is_optional, " .]"));
    Parameter parameter = {
        .name = word, .is_required = !is_optional, .is_repeated = memchr(spelled, '.', length) != NULL};
    for (size_t i = 0; i < COUNT_OF(ARGUMENTS); i++) {
        if (strcmp(ARGUMENTS[i].word, word) != 0) continue;
        parameter.path = ARGUMENTS[i].path;
        parameter.help = ARGUMENTS[i].help;
    }
    // On the command line, a missing query opens the prompt.
    parameter.is_required |= strcmp(word, "QUERY") == 0;
    for (; *word; word++) *word = (char)tolower((unsigned char)*word);
    return parameter.path == PATH_DUMP ? (Parameter){"dump", parameter.help, NULL, PATH_DUMP, true, false}
                                       : parameter;
}

static PathRole path_of_option(const Option *option) {
    if (option->field == offsetof(Options, baseline)) return PATH_BASELINE;
    return option->field == offsetof(Options, gc_logs) ? PATH_LOG : PATH_NONE;
}

static bool is_offered(const Option *option) {
    bool is_path =
        option->kind == OPTION_OUTPUT || option->kind == OPTION_INPUT || option->kind == OPTION_INPUTS;
    return is_path ? path_of_option(option) != PATH_NONE : !text_has_word(SETTLED_OPTIONS, option->name);
}

Parameters parameters_of(const Command *command, Arena *arena) {
    Parameters parameters = {
        .items = arena_new(arena, strlen(command->arguments) + OPTION_COUNT, sizeof(Parameter))};
    for (const char *word = command->arguments; *word; word += strspn(word, " ")) {
        size_t length = strcspn(word, " ");
        parameters.items[parameters.count++] = argument_parameter(word, length, arena);
        word += length;
    }
    FOR_EACH_OPTION_OF (option, command) {
        if (!is_offered(option)) continue;
        parameters.items[parameters.count++] =
            (Parameter){.name = option->name,
                        .help = option->field == offsetof(Options, top) ? "The rows to show" : option->help,
                        .option = option,
                        .path = path_of_option(option),
                        .is_repeated = option->kind == OPTION_TEXTS || option->kind == OPTION_INPUTS};
    }
    return parameters;
}

static bool is_same_name(const char *name, const char *given) {
    for (; *name && *name == (*given == '_' ? '-' : *given); name++) given++;
    return !*name && !*given;
}

const Parameter *parameters_find(Parameters parameters, const char *name, Error *error) {
    for (size_t i = 0; i < parameters.count; i++)
        if (is_same_name(parameters.items[i].name, name)) return &parameters.items[i];
    error_input(error, "there is no argument '%.100s'; there are:", name);
    for (size_t i = 0; i < parameters.count; i++)
        error_input(error, "%s%s %s", error->message, i ? "," : "", parameters.items[i].name);
    return NULL;
}

static bool is_flag(const Parameter *parameter) {
    return parameter->option && parameter->option->kind == OPTION_FLAG;
}

// NULL if it is neither text nor a whole number that a double holds exactly.
static const char *text_of(const cJSON *value, Arena *arena) {
    if (cJSON_IsString(value)) return arena_text(arena, value->valuestring);
    double number = value->valuedouble;
    bool is_whole = cJSON_IsNumber(value) && fabs(number) < 0x1p53 && number == floor(number);
    return is_whole ? arena_format(arena, "%.0f", number) : NULL;
}

static bool add_word(const Parameter *parameter, const cJSON *value, Words *words, Arena *arena,
                     Error *error) {
    const char *text = text_of(value, arena);
    if (!text) return error_input(error, "'%s' takes text or a whole number", parameter->name);
    // Joined to its option, a value cannot be taken for another option.
    ARRAY_PUSH(words, parameter->option ? arena_format(arena, "--%s=%s", parameter->name, text) : text);
    return true;
}

bool parameter_words(const Parameter *parameter, const cJSON *value, Words *words, Arena *arena,
                     Error *error) {
    if (!value || cJSON_IsNull(value)) return true;
    if (is_flag(parameter)) {
        if (cJSON_IsTrue(value)) ARRAY_PUSH(words, arena_format(arena, "--%s", parameter->name));
        return cJSON_IsBool(value) || error_input(error, "'%s' takes true or false", parameter->name);
    }
    if (!cJSON_IsArray(value) || !parameter->is_repeated)
        return add_word(parameter, value, words, arena, error);
    for (const cJSON *item = value->child; item; item = item->next)
        if (!add_word(parameter, item, words, arena, error)) return false;
    return true;
}

static void add_choices(cJSON *schema, const char *choices) {
    cJSON *list = cJSON_AddArrayToObject(schema, "enum");
    char *copy = memory_copy_text(choices);
    for (char *rest = copy; rest;) cJSON_AddItemToArray(list, cJSON_CreateString(strsep(&rest, "|")));
    free(copy);
}

cJSON *parameter_schema(const Parameter *parameter) {
    const Option *option = parameter->option;
    OptionKind kind = option ? option->kind : OPTION_TEXT;
    cJSON *schema = cJSON_CreateObject(), *one = schema;
    if (parameter->help) cJSON_AddStringToObject(schema, "description", parameter->help);
    if (parameter->is_repeated) {
        cJSON_AddStringToObject(schema, "type", "array");
        one = cJSON_AddObjectToObject(schema, "items");
    }
    cJSON_AddStringToObject(one, "type",
                            kind == OPTION_FLAG     ? "boolean"
                            : kind == OPTION_NUMBER ? "integer"
                                                    : "string");
    if (kind == OPTION_CHOICE) add_choices(one, option->value);
    if (kind != OPTION_NUMBER) return schema;
    bool is_top = option->field == offsetof(Options, top);
    cJSON_AddNumberToObject(one, "minimum", is_top ? 1 : (double)option->least);
    if (is_top) cJSON_AddNumberToObject(one, "maximum", MOST_ROWS);
    return schema;
}
