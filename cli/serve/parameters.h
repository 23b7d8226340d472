// A command's arguments and options by name, as the explorer and an assistant give them. They derive from its
// row in the table of commands: an argument has its name in lower case, and an option keeps its own. Options
// on where output goes and on how a dump is opened are never among them.
#pragma once

#include "cli/commands.h"

#include <cJSON.h>

enum { MOST_ROWS = 10000 }; // that `top` may ask for

// What a parameter's value is the path of.
typedef enum { PATH_NONE, PATH_DUMP, PATH_BASELINE, PATH_LOG, PATH_ROLE_COUNT } PathRole;

typedef struct {
    const char *name, *help;
    const Option *option; // NULL for an argument
    PathRole path;
    bool is_required, is_repeated;
} Parameter;

typedef struct {
    Parameter *items; // the arguments first, in their order
    size_t count;
} Parameters;

Parameters parameters_of(const Command *command, Arena *arena);
// An underscore matches a dash. NULL if there is none; then the error lists the names.
const Parameter *parameters_find(Parameters parameters, const char *name, Error *error);

// Appends the value as words of a command line: one for each of a list, and none for null or false.
bool parameter_words(const Parameter *parameter, const cJSON *value, Words *words, Arena *arena,
                     Error *error);
// The JSON Schema of its values. The caller owns it.
cJSON *parameter_schema(const Parameter *parameter);
