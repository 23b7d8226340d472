// From a command's name and named arguments to its document, on a dump that is kept open. The explorer and
// the MCP server both ask this way. The arguments become a command line, which is parsed and checked like any
// other, so the answer is the one that this command line gives.
#pragma once

#include "cli/serve/open_dump.h"
#include "cli/serve/parameters.h"

// Lets other threads follow and cancel the work on one question.
typedef struct {
    pthread_mutex_t lock;
    Query *query; // NULL while none is open
    bool is_cancelled;
} Job;

#define NEW_JOB ((Job){.lock = PTHREAD_MUTEX_INITIALIZER})

void job_cancel(Job *job);
bool job_is_cancelled(Job *job);
QueryProgress job_progress(Job *job);

typedef struct {
    const Command *command;
    const cJSON *arguments;  // an object, in which the parameters that are paths are passed over
    const Options *settings; // the server's own
    // The paths come from these alone. Each is left out where the command has no use for it.
    const char *dump_path, *baseline;
    Words gc_logs;
    OpenDump *dump; // NULL for a command that reads none
    Format format;
    bool hides_contents;
    uint64_t most_rows; // if not 0, it replaces a greater `top`
} Question;

typedef struct {
    DocNode *document;
    char *command_line; // quoted for a shell
    uint64_t top;       // as it was in effect
    uint64_t next_skip; // as in Reply
} Answer;

// NULL if there is no such command, or if it is not offered.
const Command *question_command(const char *name, Error *error);
bool question_reads_a_dump(const Command *command);
// Destroy the answer after a failure too.
bool question_ask(const Question *question, Job *job, Answer *answer, Error *error);
// The document as JSON, or else as the cards of an HTML page. Release it with free().
char *answer_text(const Answer *answer, Format format, size_t *size);
void answer_destroy(Answer *answer);
