#include "cli/options.h"

#include "analyzer/knowledge/knowledge.h"
#include "analyzer/knowledge/load.h"
#include "base/nearest.h"
#include "base/parse.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define STORED(option_kind, member) .kind = (option_kind), .field = offsetof(Options, member)

// clang-format off
const Option OPTIONS[] = {
    {.name = "gc-log", STORED(OPTION_INPUTS, gc_logs), .value = "LOG",
     .help = "The GC log of the same run, or the files of a rotated set"},
    {.name = "baseline", STORED(OPTION_INPUT, baseline), .value = "EARLIER",
     .help = "An earlier dump or baseline to measure growth from"},
    {.name = "budget", STORED(OPTION_INPUT, budget), .value = "FILE",
     .help = "The YAML file of limits"},
    {.name = "init", STORED(OPTION_FLAG, init),
     .help = "Write a first budget, with headroom, instead of checking one"},
    {.name = "vm", STORED(OPTION_TEXT, vm), .value = "VM",
     .help = "In place of the scenario's: reference, java, or the path of a java or a JDK"},
    {.name = "min-heap", STORED(OPTION_FLAG, min_heap),
     .help = "Find the smallest heap in which the program completes, if there is one"},
    {.name = "collectors", STORED(OPTION_FLAG, collectors),
     .help = "Compare pauses, throughput and footprint under each collector"},
    {.name = "keep", STORED(OPTION_TEXT, keep), .value = "FOLDER",
     .help = "Leave the dump, the GC log and other evidence in this folder"},
    {.name = "class", STORED(OPTION_TEXT, class_pattern), .value = "PATTERN",
     .help = "Only classes with this name, where * matches anything"},
    {.name = "by", STORED(OPTION_CHOICE, by), .value = "class|package|loader",
     .help = "What to group the objects by"},
    {.name = "of", STORED(OPTION_TEXT, dominated_pattern), .value = "PATTERN",
     .help = "Show who dominates the instances of these classes, past the JDK's own classes"},
    {.name = "all", STORED(OPTION_FLAG, all),
     .help = "Show every independent holder; cutting them all frees the object"},
    {.name = "exclude", STORED(OPTION_TEXTS, exclusions), .value = "CLASS.FIELD",
     .help = "Answer as if this field were null"},
    {.name = "only", STORED(OPTION_CHOICE, only), .value = "contents|incoming|outgoing",
     .help = "Show just one of the object's lists"},
    {.name = "depth", STORED(OPTION_NUMBER, depth), .value = "N", .least = 1, .most = UINT32_MAX,
     .help = "The levels of the tree to show"},
    {.name = "table", STORED(OPTION_TEXT, table), .value = "NAME",
     .help = "The one table to export; by default all, or `objects` for CSV"},
    {.name = "events", STORED(OPTION_FLAG, events),
     .help = "Print every event as a line of JSON instead of a report"},
    {.name = "from", STORED(OPTION_TEXT, from), .value = "TIME",
     .help = "Leave out what came before this uptime or date, such as 10m or 2026-03-01T14:00"},
    {.name = "to", STORED(OPTION_TEXT, to), .value = "TIME",
     .help = "Leave out what came after this uptime or date"},
    {.name = "for", STORED(OPTION_TIME, watch_seconds), .value = "TIME",
     .help = "How long to watch, such as 10m; by default until it can tell"},
    {.name = "every", STORED(OPTION_TIME, sample_seconds), .value = "TIME",
     .help = "The time between two class histograms"},
    {.name = "max-pause", STORED(OPTION_TIME, max_pause), .value = "TIME",
     .help = "The longest pause that may be caused in the JVM without asking; by default 1s"},
    {.name = "port", STORED(OPTION_NUMBER, port), .value = "N", .most = UINT16_MAX,
     .help = "The port to listen on, on loopback; by default any free one"},
    {.name = "no-open", STORED(OPTION_FLAG, no_open),
     .help = "Print the URL without starting a browser"},
    {.name = "top", STORED(OPTION_NUMBER, top), .value = "N", .most = UINT64_MAX, .common = true,
     .help = "The rows to show; 0 shows all"},
    {.name = "skip", STORED(OPTION_NUMBER, skip), .value = "N", .most = UINT32_MAX,
     .help = "The rows to leave out first, to see the next page"},
    {.name = "show-values", STORED(OPTION_FLAG, show_values), .common = true,
     .help = "Show strings, arrays and whole thread names, which may hold secrets"},
    {.name = "format", STORED(OPTION_CHOICE, format), .value = "text|json|csv|markdown|html|junit", .common = true,
     .help = "The report's format; by default it follows the extension given to -o"},
    {.name = "output", .letter = 'o', STORED(OPTION_OUTPUT, output), .value = "FILE", .common = true,
     .help = "Write to this file instead of standard output"},
    {.name = "index", STORED(OPTION_OUTPUT, index), .value = "FILE", .common = true,
     .help = "Where the dump's index is kept; by default DUMP.heapsift.db"},
    {.name = "app-package", STORED(OPTION_TEXTS, app_packages), .value = "PREFIX", .common = true,
     .help = "A package of your own code, such as com.acme; by default the dump tells"},
    {.name = "knowledge", STORED(OPTION_INPUTS, packs), .value = "FILE", .common = true,
     .help = "A YAML pack on your own collections, bounds and known causes"},
    {.name = "model", STORED(OPTION_CHOICE, model), .value = "jvm|mat", .common = true,
     .help = "The JVM's own sizes and strong retention (the default), or Eclipse MAT's numbers"},
    {.name = "dump", STORED(OPTION_NUMBER, dump), .value = "N", .least = 1, .most = UINT32_MAX, .common = true,
     .help = "Which of several dumps in one file to read, from 1; by default the last"},
    {.name = "threads", STORED(OPTION_NUMBER, threads), .value = "N", .least = 1, .most = 1024, .common = true,
     .help = "The most threads to work with; by default one for each processor"},
    {.name = "max-memory", STORED(OPTION_SIZE, max_memory), .value = "SIZE", .least = 32 << 20, .common = true,
     .help = "The most memory to use, such as 512MB"},
    {.name = "help", .letter = 'h', STORED(OPTION_FLAG, help), .common = true,
     .help = "Show this help"},
    {.name = "version", STORED(OPTION_FLAG, version), .common = true,
     .help = "Show the version"},
};
// clang-format on

const size_t OPTION_COUNT = COUNT_OF(OPTIONS);
_Static_assert(COUNT_OF(OPTIONS) <= 64, "Options.given has a bit for each option");

static bool parse_choice(const char *choices, const char *text, unsigned *position) {
    for (*position = 0; *choices; ++*position) {
        size_t length = strcspn(choices, "|");
        if (strlen(text) == length && strncasecmp(choices, text, length) == 0) return true;
        choices += length + (choices[length] == '|');
    }
    return false;
}

static void refuse_option(const char *spelled, Error *error) {
    const char *word = spelled + strspn(spelled, "-");
    Nearest nearest = {.word = word};
    for (const Option *option = OPTIONS; option < OPTIONS + OPTION_COUNT; option++) {
        unsigned position;
        if (option->kind == OPTION_CHOICE && parse_choice(option->value, word, &position)) {
            error_input(error, "unknown option %s; did you mean --%s %s?", spelled, option->name, word);
            return;
        }
        // One letter is near to any short name.
        if (strlen(word) > 1) nearest_offer(&nearest, option->name);
    }
    if (nearest.name)
        error_input(error, "unknown option %s; did you mean --%s?", spelled, nearest.name);
    else
        error_input(error, "unknown option %s; `heapsift COMMAND --help` lists a command's options", spelled);
}

// `spelled` is "--name" or "-l".
static const Option *find_option(const char *spelled, Error *error) {
    for (const Option *option = OPTIONS; option < OPTIONS + OPTION_COUNT; option++)
        if (spelled[1] == '-' ? strcmp(spelled + 2, option->name) == 0
                              : spelled[1] == option->letter && !spelled[2])
            return option;
    refuse_option(spelled, error);
    return NULL;
}

static bool store(Options *options, const Option *option, const char *value, Error *error) {
    void *field = (char *)options + option->field;
    uint64_t *number = field, bit = 1ULL << (option - OPTIONS);
    // A second budget or baseline that silently replaced the first could let a gate pass.
    if ((options->given & bit) && option->kind == OPTION_INPUT)
        return error_input(error, "--%s is given twice", option->name);
    options->given |= bit;
    switch (option->kind) {
    case OPTION_FLAG: *(bool *)field = true; return true;
    case OPTION_TEXTS:
    case OPTION_INPUTS: ARRAY_PUSH((Words *)field, value); return true;
    case OPTION_CHOICE:
        return parse_choice(option->value, value, field) ||
               error_input(error, "--%s takes %s, not '%s'", option->name, option->value, value);
    case OPTION_SIZE:
        if (!parse_bytes(value, number) || *number == 0)
            return error_input(error, "--%s takes a size such as 512MB or 2g, not '%s'", option->name, value);
        return *number >= option->least ||
               error_input(error, "--%s takes at least %s", option->name, text_bytes(option->least).text);
    case OPTION_TIME:
        return (parse_seconds(value, field) && *(double *)field > 0) ||
               error_input(error, "--%s takes a time such as 500ms, 30s, 5m or 2h, not '%s'", option->name,
                           value);
    case OPTION_NUMBER:
        if (!parse_count(value, number) || *number < option->least)
            return error_input(error, "--%s takes a whole number from %" PRIu64 ", not '%s'", option->name,
                               option->least, value);
        return *number <= option->most ||
               error_input(error, "--%s takes at most %" PRIu64, option->name, option->most);
    default: *(const char **)field = value; return true;
    }
}

// Reads the option at `*at`, and moves past its value if that is the next word.
static bool parse_option(Options *options, int count, char *const *words, int *at, Error *error) {
    const char *word = words[*at], *equals = strchr(word, '='), *value = equals ? equals + 1 : NULL;
    char spelled[64];
    snprintf(spelled, sizeof spelled, "%.*s", (int)strcspn(word, "="), word);
    const Option *option = find_option(spelled, error);
    if (!option) return false;
    if (option->kind == OPTION_FLAG)
        return value ? error_input(error, "%s takes no value", spelled) : store(options, option, "", error);
    if (!value && *at + 1 < count && !text_starts_with(words[*at + 1], "--")) value = words[++*at];
    if (!value || !*value)
        return error_input(error, "%s needs a value: %s %s", spelled, spelled, option->value);
    return store(options, option, value, error);
}

bool options_looks_like_a_file(const char *word) {
    return strpbrk(word, "./") || strcmp(word, "-") == 0 || access(word, F_OK) == 0;
}

static bool has_its_dump(const Words *arguments) {
    return arguments->count > 1 || (arguments->count == 1 && options_looks_like_a_file(arguments->items[0]));
}

bool options_parse(Options *options, int count, char *const *words, Error *error) {
    *options = (Options){0};
    bool options_ended = false, is_after_log = false;
    for (int at = 1; at < count; at++) {
        const char *word = words[at];
        // "-" is standard input, and an SQL query may start with a comment.
        bool is_option = word[0] == '-' && word[1] && !isspace((unsigned char)word[strspn(word, "-")]);
        size_t logs = options->gc_logs.count;
        // A shell turns `--gc-log gc.log*` into several words.
        if (options_ended || !is_option)
            ARRAY_PUSH(is_after_log && has_its_dump(&options->arguments) ? &options->gc_logs
                                                                         : &options->arguments,
                       word);
        else if (strcmp(word, "--") == 0)
            options_ended = true;
        else if (!parse_option(options, count, words, &at, error))
            return false;
        is_after_log = options->gc_logs.count > logs;
    }
    return options_load_knowledge(options, &options->knowledge, error);
}

bool options_load_knowledge(const Options *options, Knowledge **knowledge, Error *error) {
    KnowledgeOptions added = {options->packs.items, options->packs.count, options->app_packages.items,
                              options->app_packages.count};
    return added.path_count + added.app_package_count == 0 || (*knowledge = knowledge_load(added, error));
}

void options_set_top(Options *options, uint64_t top) {
    options->top = top;
    for (size_t i = 0; i < OPTION_COUNT; i++)
        if (OPTIONS[i].field == offsetof(Options, top)) options->given |= 1ULL << i;
}

void options_destroy(Options *options) {
    knowledge_destroy(options->knowledge);
    free(options->arguments.items);
    for (const Option *option = OPTIONS; option < OPTIONS + OPTION_COUNT; option++)
        if (option->kind == OPTION_INPUTS || option->kind == OPTION_TEXTS)
            free(((Words *)((char *)options + option->field))->items);
}

bool options_given(const Options *options, const char *name) {
    for (size_t i = 0; i < OPTION_COUNT; i++)
        if (strcmp(OPTIONS[i].name, name) == 0) return options->given >> i & 1;
    return false;
}
