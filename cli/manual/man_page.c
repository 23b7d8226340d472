#include "analyzer/report/escape.h"
#include "cli/manual/manual.h"

static const char *roff(Arena *arena, const char *text) {
    static const struct {
        char character;
        const char *escape;
    } ESCAPES[] = {{'\\', "\\e"}, {'-', "\\-"}, {'\'', "\\(aq"}, {'"', "\\(dq"}};
    for (size_t i = 0; i < COUNT_OF(ESCAPES); i++)
        text = manual_replace(arena, text, ESCAPES[i].character, ESCAPES[i].escape);
    return text;
}

static void write_prose(FILE *stream, Arena *arena, const char *text, const char *end) {
    text = roff(arena, text);
    // A line that starts with a dot would be a request.
    fputs("\\&", stream);
    for (ProseSpan span; escape_next_span(&text, &span);)
        fprintf(stream, "%s%.*s%s", span.code ? "\\fB" : "", (int)span.length, span.text,
                span.code ? "\\fR" : "");
    fprintf(stream, "%s\n", end);
}

static void write_command(FILE *stream, Arena *arena, const Command *command) {
    fprintf(stream, ".SS \"%s\"\n", roff(arena, help_usage(arena, command)));
    write_prose(stream, arena, command->summary, ".");
    if (command->details) write_prose(stream, arena, command->details, "");
    const char *before = ".PP\nOptions: ";
    FOR_EACH_OPTION_OF (option, command) {
        fprintf(stream, "%s\\fB\\-\\-%s\\fR", before, roff(arena, option->name));
        before = ", ";
    }
    fputs(*command->options ? ".\n.PP\n.RS 4\n.EX\n" : ".PP\n.RS 4\n.EX\n", stream);
    for (size_t i = 0; i < COUNT_OF(command->examples) && command->examples[i]; i++)
        fprintf(stream, "\\&%s\n", roff(arena, command->examples[i]));
    fputs(".EE\n.RE\n", stream);
}

void manual_man_page(FILE *stream, Arena *arena) {
    fprintf(stream,
            ".TH HEAPSIFT 1 \"\" \"heapsift " HEAPSIFT_VERSION "\" \"User Commands\"\n.nh\n.ad l\n"
            ".SH NAME\nheapsift \\- %s\n"
            ".SH SYNOPSIS\n.B heapsift\n.I DUMP\n.br\n.B heapsift\n.I COMMAND\n.RI [ ARGUMENTS ]\n.RI [ "
            "OPTIONS ]\n"
            ".SH DESCRIPTION\n"
            "heapsift reads HPROF heap dumps and GC logs, and needs no JVM.\n"
            "The first command on a dump builds an index beside it, and later commands reuse it.\n"
            "Results go to standard output, and progress and errors to standard error.\n"
            ".SH COMMANDS\n",
            HELP_TAGLINE);
    for (const Command *command = COMMANDS; command < COMMANDS + COMMAND_COUNT; command++)
        write_command(stream, arena, command);
    fputs(".SH OPTIONS\n", stream);
    for (const Option *option = OPTIONS; option < OPTIONS + OPTION_COUNT; option++) {
        fprintf(stream, ".TP\n\\fB%s\\fR\n", roff(arena, help_option_usage(arena, option)));
        write_prose(stream, arena, option->help, ".");
    }
    fprintf(stream,
            ".SH EXIT STATUS\n%s\n"
            ".SH ENVIRONMENT\n.TP\n.B NO_COLOR\nTurns colour off.\n.TP\n.B COLUMNS\nOverrides the width of "
            "the terminal.\n"
            ".SH SEE ALSO\n.BR jcmd (1),\nand the manual in\n.IR share/doc/heapsift .\n",
            HELP_EXIT_STATUS);
}
