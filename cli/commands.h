// The commands. To add one, write its function in a file of its own, declare it here and add its row to
// commands.c. Help, the man page and the completions follow from the row.
#pragma once

#include "analyzer/heap/query.h"
#include "cli/options.h"

typedef struct {
    DocNode *document; // Rendered when the command succeeds, unless it is left empty.
    // The output itself, for what is no report. A file given to -o appears only if the command succeeds.
    RenderTarget target;
    bool budget_broken; // The exit status is 1.
    bool has_streamed;  // output that cannot be taken back
    uint64_t next_skip; // What --skip gives the next page; 0 if the answer has no pages.
    // If set, the command is answered by this query, on a heap that the caller keeps open.
    Query *query;
} Reply;

// The options are valid for the command, and the count of arguments is within its bounds.
typedef bool CommandFunction(const Options *options, Reply *reply, Error *error);

#define REPORT_OPTIONS "format output"
#define OWNER_OPTIONS "app-package knowledge"
#define DUMP_OPTIONS "index model dump threads max-memory"

typedef struct {
    const char *name;
    CommandFunction *run;
    const char *arguments;    // "DUMP [ADDRESS]", "LOG...": it also sets how many are allowed.
    const char *options;      // Names, between spaces.
    const char *required;     // An option that must be given, or NULL.
    const char *surplus_hint; // What one argument too many was likely meant for; may be NULL.
    const char *summary;
    const char *details; // Prose; may be NULL.
    const char *examples[3];
    uint64_t top;     // The default of --top; 0 is all.
    bool owns_output; // The command itself writes the path given to -o, and its report goes to standard
                      // output.
    bool has_junit;   // Its main rows have the keys `rule` and `passed`.
    // It only reads, and fills the reply's document, by the reply's query if it has a dump. The explorer and
    // the MCP server then offer it. It must heed the query's `hides_contents`.
    bool is_question;
    bool shows_only_contents; // So it is no tool for an assistant who may see none.
} Command;

extern const Command COMMANDS[];
extern const size_t COMMAND_COUNT;

// NULL if there is none; then the error suggests the nearest.
const Command *command_named(const char *name, Error *error);
bool command_lists_option(const Command *command, const Option *option);

#define FOR_EACH_OPTION_OF(option, command)                                                                  \
    for (const Option *(option) = OPTIONS; (option) < OPTIONS + OPTION_COUNT; (option)++)                    \
        if (command_lists_option(command, option))

CommandFunction command_analyze;
CommandFunction command_suspects;
CommandFunction command_overview;
CommandFunction command_histogram;
CommandFunction command_dominators;
CommandFunction command_paths;
CommandFunction command_retained;
CommandFunction command_object;
CommandFunction command_instances;
CommandFunction command_strings;
CommandFunction command_extract;
CommandFunction command_threads;
CommandFunction command_loaders;
CommandFunction command_waste;
CommandFunction command_redact;
CommandFunction command_sql;
CommandFunction command_export;
CommandFunction command_gc;
CommandFunction command_ps;
CommandFunction command_watch;
CommandFunction command_capture;
CommandFunction command_diff;
CommandFunction command_baseline;
CommandFunction command_check;
CommandFunction command_run;
CommandFunction command_explore;
CommandFunction command_mcp;
CommandFunction command_help;
