// The commands as an assistant's tools. A tool has its command's name and parameters, and gives its JSON.
#pragma once

#include "cli/serve/question.h"

enum { MOST_RESULT_BYTES = 48 * 1024, MOST_OPEN_DUMPS = 3 };

// `{.settings = options}` is a new one. If the settings name any dump, tools may read only the files that
// they name.
typedef struct {
    const Options *settings;
    OpenDump *dumps[MOST_OPEN_DUMPS]; // the last used first; NULL after the last
} Tools;

void tools_destroy(Tools *tools);

// The results of MCP's `tools/list` and `tools/call`, which the caller owns. Calls run one at a time. One
// that fails has a result too, with `isError`, so that the assistant can read why.
cJSON *tools_list(const Options *settings);
cJSON *tools_call(Tools *tools, const Command *command, const cJSON *arguments, Job *job);
