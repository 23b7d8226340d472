#include "vm/diag/log.h"

#include "base/output.h"
#include "vm/diag/diag.h"
#include "vm/runtime/options.h"
#include "vm/runtime/scheduler.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static const char *const TAGS[] = {"gc",        "init", "start", "task",  "phases", "heap",  "metaspace",
                                   "promotion", "age",  "exit",  "class", "load",   "unload"};
// A selector takes the messages if its level comes no later than "info".
static const char *const LEVELS[] = {"trace", "debug", "info", "warning", "error", "off"};
enum { INFO = 2 };

// In the order in which they are printed.
enum {
    TIME,
    UTC_TIME,
    UPTIME,
    TIME_MILLIS,
    UPTIME_MILLIS,
    TIME_NANOS,
    UPTIME_NANOS,
    PID,
    TID,
    LEVEL,
    TAG_LIST,
    DECORATOR_COUNT
};
static const char *const DECORATORS[DECORATOR_COUNT] = {
    "time",        "utctime", "uptime", "timemillis", "uptimemillis", "timenanos",
    "uptimenanos", "pid",     "tid",    "level",      "tags"};
static const char *const SHORT_DECORATORS[DECORATOR_COUNT] = {"t",  "utc", "u",  "tm", "um", "tn",
                                                              "un", "p",   "ti", "l",  "tg"};

typedef struct {
    unsigned tags;
    bool wildcard, enabled;
} Selector;

typedef struct {
    const char *name;
    FILE *stream;
    ARRAY(Selector) selectors; // The last that matches decides.
    unsigned decorators;
    int tags_width;
} LogOutput;

static ARRAY(LogOutput) outputs;

// The index of a word, or `count`.
static size_t find(const char *const *words, size_t count, const char *word, size_t length) {
    size_t index = 0;
    while (index < count && !(strlen(words[index]) == length && strncasecmp(words[index], word, length) == 0))
        index++;
    return index;
}

// A tag that this VM never logs has the bit after the last.
static unsigned tag_set(const char *text) {
    unsigned tags = 0;
    for (size_t length; (length = strcspn(text, "+,*")); text += length + (text[length] != '\0'))
        tags |= 1U << find(TAGS, COUNT_OF(TAGS), text, length);
    return tags;
}

static bool add_selector(LogOutput *output, char *text, Error *error) {
    const char *tags = strsep(&text, "=");
    size_t level = text ? find(LEVELS, COUNT_OF(LEVELS), text, strlen(text)) : INFO;
    if (level == COUNT_OF(LEVELS)) return error_input(error, "Invalid level '%s' in log selection.", text);
    bool all = strcmp(tags, "all") == 0;
    Selector selector = {all ? 0 : tag_set(tags), all || strchr(tags, '*'), level <= INFO};
    if (selector.tags >> COUNT_OF(TAGS) && selector.enabled)
        fprintf(stderr, "heapsift-vm warning: nothing is logged under '%s'\n", tags);
    ARRAY_PUSH(&output->selectors, selector);
    return true;
}

static bool set_decorators(LogOutput *output, char *text, Error *error) {
    output->decorators = 0;
    for (const char *name; (name = strsep(&text, ",")) && strcmp(name, "none") != 0;) {
        size_t index = MIN(find(DECORATORS, DECORATOR_COUNT, name, strlen(name)),
                           find(SHORT_DECORATORS, DECORATOR_COUNT, name, strlen(name)));
        if (index == DECORATOR_COUNT) return error_input(error, "Invalid decorator '%s'.", name);
        output->decorators |= 1U << index;
    }
    return true;
}

// Like HotSpot, this moves an earlier log to NAME.0, NAME.1 and so on, unless it is plainly this VM's own.
static bool make_way(const char *path, Error *error) {
    if (file_kind_of(path) != FILE_GC_LOG) return output_may_replace(path, FILE_VM_GC_LOG, error);
    unsigned number = 0;
    while (access(symbol_format("%s.%u", path, number), F_OK) == 0) number++;
    return rename(path, symbol_format("%s.%u", path, number)) == 0 ||
           error_errno(error, "Error opening log file '%s'", path);
}

static LogOutput *open_output(const char *name, Error *error) {
    if (!name || !*name) name = "stdout";
    for (size_t i = 0; i < outputs.count; i++)
        if (strcmp(outputs.items[i].name, name) == 0) return &outputs.items[i];
    FILE *stream = strcmp(name, "stdout") == 0 ? stdout : strcmp(name, "stderr") == 0 ? stderr : NULL;
    if (!stream) {
        char *path = diag_expand_path(strncmp(name, "file=", 5) == 0 ? name + 5 : name);
        if (make_way(path, error) && !(stream = fopen(path, "we")))
            error_errno(error, "Error opening log file '%s'", path);
        free(path);
        if (!stream) return NULL;
    }
    ARRAY_PUSH(&outputs, (LogOutput){.name = symbol(name),
                                     .stream = stream,
                                     .decorators = 1U << UPTIME | 1U << LEVEL | 1U << TAG_LIST});
    return &outputs.items[outputs.count - 1];
}

bool log_configure(const char *text, Error *error) {
    if (strcmp(text, "disable") == 0) {
        outputs.count = 0;
        return true;
    }
    char *copy = memory_copy_text(text), *rest = copy, all[] = "all";
    char *selectors = strsep(&rest, ":");
    LogOutput *output = open_output(strsep(&rest, ":"), error);
    char *decorators = strsep(&rest, ":");
    bool valid = output && (!decorators || !*decorators || set_decorators(output, decorators, error));
    if (!*selectors) selectors = all;
    for (char *selector; valid && (selector = strsep(&selectors, ","));)
        valid = add_selector(output, selector, error);
    if (valid && rest && *rest && !strstr(rest, "filecount=0"))
        fprintf(stderr, "heapsift-vm warning: logs are not rotated; '%s' has no effect\n", rest);
    free(copy);
    return valid;
}

bool log_is_configured(void) {
    return outputs.count;
}

static void print_date(FILE *stream, bool utc) {
    int64_t now = clock_wall();
    struct tm parts;
    (utc ? gmtime_r : localtime_r)(&(time_t){now / NANOS_PER_SECOND}, &parts);
    char date[32], zone[8];
    strftime(date, sizeof date, "%FT%T", &parts);
    strftime(zone, sizeof zone, "%z", &parts);
    fprintf(stream, "[%s.%03d%s]", date, (int)(now / NANOS_PER_MILLI % 1000), zone);
}

static void print_decoration(LogOutput *output, unsigned decorator, const char *tags) {
    FILE *stream = output->stream;
    switch (decorator) {
    case TIME:
    case UTC_TIME: print_date(stream, decorator == UTC_TIME); break;
    case UPTIME: fprintf(stream, "[%.3fs]", (double)clock_uptime() / NANOS_PER_SECOND); break;
    case TIME_MILLIS: fprintf(stream, "[%" PRId64 "ms]", clock_wall() / NANOS_PER_MILLI); break;
    case UPTIME_MILLIS: fprintf(stream, "[%" PRId64 "ms]", clock_uptime() / NANOS_PER_MILLI); break;
    case TIME_NANOS:
    case UPTIME_NANOS: fprintf(stream, "[%" PRId64 "ns]", clock_uptime()); break;
    case PID: fprintf(stream, "[%d]", getpid()); break;
    case TID: fprintf(stream, "[%d]", gettid()); break;
    case LEVEL: fputs("[info]", stream); break;
    default:
        output->tags_width = MAX(output->tags_width, (int)strlen(tags));
        fprintf(stream, "[%-*s]", output->tags_width, tags);
    }
}

static bool selects(const LogOutput *output, unsigned tags) {
    for (size_t i = output->selectors.count; i--;) {
        Selector selector = output->selectors.items[i];
        if (selector.wildcard ? (tags & selector.tags) == selector.tags : tags == selector.tags)
            return selector.enabled;
    }
    return false;
}

void log_line(const char *tags, const char *format, ...) {
    for (size_t i = 0; i < outputs.count; i++) {
        LogOutput *output = &outputs.items[i];
        if (!selects(output, tag_set(tags))) continue;
        flockfile(output->stream);
        for (unsigned decorator = 0; decorator < DECORATOR_COUNT; decorator++)
            if (output->decorators >> decorator & 1) print_decoration(output, decorator, tags);
        if (output->decorators) fputc(' ', output->stream);
        va_list arguments;
        va_start(arguments, format);
        vfprintf(output->stream, format, arguments);
        va_end(arguments);
        fputc('\n', output->stream);
        fflush(output->stream);
        funlockfile(output->stream);
    }
}
