#include "cli/help.h"

#include <inttypes.h>
#include <string.h>

const char HELP_TAGLINE[] = "find what holds the memory of a JVM, and whether it is a leak";
const char HELP_EXIT_STATUS[] =
    "0 done, 1 a budget was broken, 2 bad usage or bad input, 3 the disk or the memory failed.";

const char *help_option_usage(Arena *arena, const Option *option) {
    const char *letter = option->letter ? arena_format(arena, "-%c, ", option->letter) : "";
    return arena_format(arena, "%s--%s%s%s", letter, option->name, option->value ? " " : "",
                        option->value ? option->value : "");
}

const char *help_usage(Arena *arena, const Command *command) {
    const char *required = "";
    for (const Option *option = OPTIONS; command->required && option < OPTIONS + OPTION_COUNT; option++) {
        if (strcmp(option->name, command->required) != 0) continue;
        required = option->letter ? arena_format(arena, " -%c %s", option->letter, option->value)
                                  : arena_format(arena, " --%s %s", option->name, option->value);
    }
    return arena_format(arena, "heapsift %s %s%s%s", command->name, command->arguments, required,
                        *command->options ? " [OPTIONS]" : "");
}

static void show_overview(DocNode *document) {
    doc_label(document, "heapsift: %s", HELP_TAGLINE);
    DocNode *usage = doc_lines(document, NULL, "Usage");
    doc_line(usage, "heapsift DUMP                  the whole diagnosis of a heap dump");
    doc_line(usage, "heapsift COMMAND [ARGUMENTS]   one question");
    doc_line(usage, "heapsift COMMAND --help        its options, with examples");
    doc_line(usage, "heapsift --version");
    DocNode *commands = doc_section(document, "commands", "Commands");
    for (const Command *command = COMMANDS; command < COMMANDS + COMMAND_COUNT; command++)
        doc_field(commands, command->name, command->name, doc_text(command->summary));
    doc_paragraph(doc_section(document, NULL, "Exit status"), NULL, "%s", HELP_EXIT_STATUS);
}

static void show_command(DocNode *document, const Command *command) {
    Arena arena = {0};
    doc_label(document, "%s", help_usage(&arena, command));
    doc_paragraph(document, "summary", "%s.", command->summary);
    if (command->details) doc_paragraph(document, "details", "%s", command->details);
    DocNode *options = doc_section(document, NULL, "Options");
    FOR_EACH_OPTION_OF (option, command) {
        const char *help = option->help, *usage = help_option_usage(&arena, option);
        if (option->field == offsetof(Options, top) && command->top)
            help = arena_format(&arena, "%s, and the default is %" PRIu64, help, command->top);
        // A long list of choices would push every description to the right.
        if (option->kind == OPTION_CHOICE) {
            usage = arena_format(&arena, "--%s NAME", option->name);
            help = arena_format(&arena, "%s (%s)", help, option->value);
        }
        doc_field(options, NULL, usage, doc_text(help));
    }
    DocNode *examples = doc_lines(document, "examples", command->examples[1] ? "Examples" : "Example");
    for (size_t i = 0; i < COUNT_OF(command->examples) && command->examples[i]; i++)
        doc_line(examples, "%s", command->examples[i]);
    arena_destroy(&arena);
}

bool command_help(const Options *options, Reply *reply, Error *error) {
    if (options->arguments.count == 0) {
        show_overview(reply->document);
        return true;
    }
    const Command *command = command_named(options->arguments.items[0], error);
    if (command) show_command(reply->document, command);
    return command != NULL;
}
