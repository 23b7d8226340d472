#include "cli/usage.h"

#include "analyzer/index/history_file.h"
#include "analyzer/index/index.h"
#include "base/machine.h"
#include "base/output.h"
#include "cli/help.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool refuse_surplus(const Command *command, const char *word, Error *error) {
    return error_input(error, "unexpected argument '%s'%s%s", word, command->surplus_hint ? "; " : "",
                       command->surplus_hint ? command->surplus_hint : "");
}

static bool check_arguments(const Command *command, const Options *options, Error *error) {
    const char *const *words = options->arguments.items;
    size_t given = options->arguments.count, allowed = 0;
    for (const char *word = command->arguments; *word; allowed++, word += strspn(word, " ")) {
        int length = (int)strcspn(word, " .");
        if (allowed >= given && *word != '[') return error_input(error, "%.*s is missing", length, word);
        word += strcspn(word, " ");
    }
    if (given > allowed && !strstr(command->arguments, "..."))
        return refuse_surplus(command, words[allowed], error);
    if (given == 2 && text_starts_with(command->arguments, "DUMP ") && strcmp(words[0], "-") != 0 &&
        access(words[0], F_OK) != 0 && access(words[1], F_OK) == 0)
        return error_input(error, "there is no file '%s', and the dump comes first", words[0]);
    return !command->required || options_given(options, command->required) ||
           error_input(error, "--%s is missing", command->required);
}

static bool is_among(const char *output, const char *const *inputs, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (inputs[i] && output_same_file(output, strcmp(inputs[i], "-") == 0 ? "/dev/stdin" : inputs[i]))
            return true;
    return false;
}

static bool is_input(const Options *options, const char *output) {
    struct stat status;
    if (!output || stat(output, &status) != 0 || !S_ISREG(status.st_mode)) return false;
    for (const Option *option = OPTIONS; option < OPTIONS + OPTION_COUNT; option++) {
        const void *field = (const char *)options + option->field;
        const Words *words = field;
        if (option->kind == OPTION_INPUT && is_among(output, field, 1)) return true;
        if (option->kind == OPTION_INPUTS && is_among(output, words->items, words->count)) return true;
    }
    Arena arena = {0};
    bool is_history = false;
    for (size_t i = 0; i < options->arguments.count; i++)
        is_history |= output_same_file(output, history_file_path(options->arguments.items[i], &arena));
    arena_destroy(&arena);
    return is_history || is_among(output, options->arguments.items, options->arguments.count);
}

static bool protect_inputs(const Options *options, Error *error) {
    const char *output = options->output, *index = options->index;
    if (is_input(options, output)) return error_input(error, "-o %s would overwrite an input", output);
    if (is_input(options, index)) return error_input(error, "--index %s would overwrite an input", index);
    if (!output) return true;
    bool is_index = index && (strcmp(output, index) == 0 || output_same_file(output, index));
    for (size_t i = 0; i < options->arguments.count; i++)
        is_index |= index_is_beside(output, options->arguments.items[i]);
    return !is_index || error_input(error, "-o %s would overwrite the index", output);
}

void usage_apply_defaults(const Command *command, Options *options) {
    if (!options_given(options, "format") && options->output && !command->owns_output)
        options->format = render_format_of(options->output);
    if (!options_given(options, "top")) options->top = command->top;
    if (options->top == 0) options->top = UINT64_MAX;
    options->shows_owners = strstr(command->options, OWNER_OPTIONS);
    if (options->threads == 0) options->threads = machine_processors();
}

bool usage_check(const Command *command, const Options *options, Error *error) {
    for (size_t i = 0; i < OPTION_COUNT; i++)
        if (options->given >> i & 1 && !OPTIONS[i].common && !command_lists_option(command, &OPTIONS[i]))
            return error_input(error, "%s has no option --%s; see heapsift %s --help", command->name,
                               OPTIONS[i].name, command->name);
    if (options->format == FORMAT_JUNIT && !command->has_junit)
        return error_input(error, "%s has no JUnit XML report; only check and run have", command->name);
    if (check_arguments(command, options, error)) return protect_inputs(options, error);
    Arena arena = {0};
    error_input(error, "%s; usage: %s", error->message, help_usage(&arena, command));
    arena_destroy(&arena);
    return false;
}
