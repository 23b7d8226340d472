// From the command line to a command, and from its reply to the output and the exit status.
#include "analyzer/report/escape.h"
#include "base/output.h"
#include "base/progress.h"
#include "cli/usage.h"

#include <signal.h>
#include <sqlite3.h>
#include <string.h>

enum { STATUS_BUDGET_BROKEN = 1 };

static bool show_version(const Options *options, Reply *reply, Error *error) {
    (void)options;
    (void)error;
    fputs("heapsift " HEAPSIFT_VERSION "\n", reply->target.stream);
    return true;
}

// Takes the command's name off the arguments. `heapsift DUMP` is short for `heapsift analyze DUMP`.
static const Command *take_command(Words *arguments, Error *error) {
    const Command *command = command_named(arguments->items[0], error);
    if (!command && !options_looks_like_a_file(arguments->items[0])) return NULL;
    if (!command && arguments->count > 1 && (command = command_named(arguments->items[1], error))) {
        error_input(error, "the command comes first: heapsift %s %s", command->name, arguments->items[0]);
        return NULL;
    }
    if (!command) return command_named("analyze", error);
    memmove(arguments->items, arguments->items + 1, --arguments->count * sizeof *arguments->items);
    return command;
}

// The output is opened first, so that a bad path fails before the long work does.
static bool answer(CommandFunction *run, const Options *options, const char *path, int *status,
                   Error *error) {
    Output output;
    if (!output_open(&output, path, options->events ? FILE_EVENT_LOG : 0, error)) return false;
    Reply reply = {.document = doc_create(), .target = render_target(output.stream, output.descriptor)};
    bool done = run(options, &reply, error);
    progress_end();
    if (done && !doc_is_empty(reply.document)) render(reply.document, options->format, reply.target);
    doc_destroy(reply.document);
    if (reply.budget_broken) *status = STATUS_BUDGET_BROKEN;
    if (done) return output_commit(&output, error);
    output_discard(&output);
    return false;
}

static bool dispatch(Options *options, int *status, Error *error) {
    if (options->version) return answer(show_version, options, NULL, status, error);
    if (options->arguments.count == 0) {
        if (!options->help) *status = ERROR_INPUT;
        return answer(command_help, &(Options){0}, options->help ? NULL : "/dev/stderr", status, error);
    }
    const Command *command = take_command(&options->arguments, error);
    if (!command) return false;
    if (options->help) {
        const char *name = command->name;
        return answer(command_help, &(Options){.arguments = {&name, 1, 1}}, NULL, status, error);
    }
    usage_apply_defaults(command, options);
    return usage_check(command, options, error) &&
           answer(command->run, options, command->owns_output ? NULL : options->output, status, error);
}

// A message may quote a dump, so its control characters are spelled out; its own line breaks stay.
static void print_error(Error *error) {
    TextBuffer visible = {0};
    fputs("heapsift: ", stderr);
    for (char *rest = error->message; rest;)
        fprintf(stderr, "%s\n", escape_controls(&visible, strsep(&rest, "\n")));
    free(visible.items);
}

int main(int argc, char **argv) {
    // A closed pipe and a file size limit then fail the write instead of killing the process.
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    // SQLite otherwise takes a lock around each allocation, to count it.
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    progress_enable();
    Options options;
    Error error = {0};
    int status = 0;
    if (!options_parse(&options, argc, argv, &error) || !dispatch(&options, &status, &error)) {
        print_error(&error);
        status = error.kind == ERROR_ENVIRONMENT ? ERROR_ENVIRONMENT : ERROR_INPUT;
    }
    options_destroy(&options);
    return status;
}
