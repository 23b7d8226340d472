// The command line. To add an option, add its field here and its row in options.c, and name it in the rows of
// the commands that take it.
#pragma once

#include "analyzer/report/render.h"
#include "base/error.h"

typedef ARRAY(const char *) Words;

// A choice is stored as its position in the option's list of choices. Text that was not given is NULL.
typedef struct {
    Words arguments; // What follows the command's name and is no option.
    const char *output;
    unsigned format; // A Format: as given, or from the output's extension.
    uint64_t top;    // Rows to show: the command's default if not given, and UINT64_MAX for all.
    uint64_t skip;   // Rows to leave out before those.
    const char *index;
    unsigned model;      // 0 is jvm, 1 is mat.
    uint64_t dump;       // Counted from 1; 0 is the last.
    uint64_t threads;    // At least 1; all processors if not given.
    uint64_t max_memory; // 0 if not given.
    bool show_values;
    bool is_served;    // The explorer or an assistant asks, and can ask for more.
    bool shows_owners; // The command does, so the packs and the application's packages bear on it.
    Words gc_logs;
    Words packs, app_packages;
    struct Knowledge *knowledge; // Loaded from those two, or NULL if neither was given.
    const char *baseline;
    const char *budget;
    const char *class_pattern;
    const char *table;
    unsigned by;    // 0 is class, 1 is package, 2 is loader.
    unsigned only;  // An ObjectPart, if it was given.
    uint64_t depth; // 0 if not given.
    const char *dominated_pattern;
    Words exclusions;
    const char *from, *to;
    double watch_seconds, sample_seconds, max_pause; // 0 if not given.
    uint64_t port;                                   // 0 is any free one.
    bool all, no_open;
    const char *vm, *keep;
    bool min_heap, collectors;
    bool init, events, help, version;
    uint64_t given; // A bit for each row of OPTIONS.
} Options;

typedef enum {
    OPTION_FLAG,   // bool
    OPTION_TEXT,   // const char *
    OPTION_NUMBER, // uint64_t, from `least` to `most`
    OPTION_SIZE,   // uint64_t bytes
    OPTION_TIME,   // double, seconds above 0
    OPTION_CHOICE, // unsigned; `value` lists the choices, between bars
    OPTION_OUTPUT, // const char *, a file that is written
    OPTION_INPUT,  // const char *, a file that is read
    OPTION_INPUTS, // Words; the option may be repeated
    OPTION_TEXTS,  // the same, but no files
} OptionKind;

typedef struct {
    const char *name;
    char letter;
    OptionKind kind;
    size_t field;      // Its offset in Options.
    const char *value; // What help calls its value.
    const char *help;
    uint64_t least, most;
    bool common; // Every command accepts it, so that a script can pass one set of options to all.
} Option;

extern const Option OPTIONS[];
extern const size_t OPTION_COUNT;

// The command's name is left as the first argument. Release the options with options_destroy, also on
// failure.
bool options_parse(Options *options, int count, char *const *words, Error *error);
void options_destroy(Options *options);

// Loads a copy of `knowledge` for one more heap, or NULL if the built-in packs will do.
bool options_load_knowledge(const Options *options, struct Knowledge **knowledge, Error *error);
// As if --top had been given.
void options_set_top(Options *options, uint64_t top);

// For telling a dump from a mistyped command.
bool options_looks_like_a_file(const char *word);
bool options_given(const Options *options, const char *name);
