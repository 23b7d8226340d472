// Unified logging, JDK 9 and later: finds the message in a line and reads the decorators before it.
#include "analyzer/gclog/messages.h"
#include "base/memory.h"

#include <math.h>

// A JVM logs its collector's name well within this many seconds.
enum { LATEST_START = 60 };
// Milliseconds above this count from 1970, not from the JVM's start.
#define EARLIEST_MILLISECOND_DATE 9e11

typedef struct {
    GcOutput *output;
    GcMessages *messages;
    GcText before; // What precedes the current message.
    bool decorated;
    double nanosecond_origin;
} Unified;

// Takes the last "[...]" off the text.
static bool take_decorator(GcText *text, GcText *decorator) {
    enum { LONGEST_DECORATOR = 128 };
    if (text->end == text->at || text->end[-1] != ']') return false;
    size_t searched = MIN(gc_text_length(*text), (size_t)LONGEST_DECORATOR);
    const char *open = memrchr(text->end - searched, '[', searched);
    if (!open) return false;
    *decorator = (GcText){open + 1, text->end - 1};
    text->end = open;
    return true;
}

static void keep_first(double *kept, double value) {
    if (isnan(*kept)) *kept = value;
}

// Decorators touch each other, which sets them apart from most prefixes that something else added. Of two
// that tell the same, the later counts: a prefix comes first, and so does timenanos before uptimenanos.
static GcStamp read_stamp(void *context, bool at_jvm_start) {
    Unified *unified = context;
    GcText text = unified->before, decorator;
    GcStamp stamp = {NAN, NAN};
    double nanoseconds = NAN, value;
    if (text.end > text.at && text.end[-1] == ' ') text.end--;
    while (take_decorator(&text, &decorator)) {
        if (!gc_is_digit(gc_peek(decorator))) continue;
        // The JVM writes its time zone in digits, so a date that ends in Z is a wrapper's.
        int64_t zone;
        if (gc_scan_zoned_date(&decorator, &value, &zone)) {
            if (decorator.at[-1] == 'Z' || !isnan(stamp.date)) continue;
            stamp.date = value;
            unified->output->jvm.zone = zone;
        } else if (!gc_scan_decimal(&decorator, &value)) {
            continue;
        } else if (gc_scan(&decorator, "s")) {
            keep_first(&stamp.time, value);
        } else if (gc_scan(&decorator, "ms")) {
            keep_first(value > EARLIEST_MILLISECOND_DATE ? &stamp.date : &stamp.time, value / 1e3);
        } else if (gc_scan(&decorator, "ns")) {
            keep_first(&nanoseconds, value / 1e9);
        }
    }
    // Alone, timenanos looks like an uptime, but it counts from the machine's start.
    if (at_jvm_start) unified->nanosecond_origin = nanoseconds > LATEST_START ? nanoseconds : 0;
    if (isnan(stamp.time)) stamp.time = nanoseconds - unified->nanosecond_origin;
    if (stamp.time > GC_LARGEST_TIME) stamp.time = NAN;
    if (stamp.date > GC_LARGEST_TIME) stamp.date = NAN;
    return stamp;
}

static bool read_message(Unified *unified, GcText before, GcText text, int64_t id) {
    unified->before = before;
    return gc_messages_read(unified->messages, (GcMessage){.text = text,
                                                           .of_collection = id != GC_UNKNOWN,
                                                           .id = id,
                                                           .stamp = read_stamp,
                                                           .context = unified});
}

// Finds the next "GC(n) ", and moves past it.
static const char *find_id(GcText *text, int64_t *id) {
    for (const char *open = text->at; (open = memchr(open, '(', (size_t)(text->end - open))); open++) {
        GcText rest = {open + 1, text->end};
        if (open - text->at >= 2 && open[-2] == 'G' && open[-1] == 'C' && gc_scan_integer(&rest, id) &&
            gc_scan(&rest, ") ")) {
            *text = rest;
            return open - 2;
        }
    }
    return NULL;
}

// A line holds a second message where a JVM was killed in the middle of the first, or files were joined.
static bool read_numbered_messages(Unified *unified, GcText line) {
    GcText rest = line;
    int64_t id, next_id = 0;
    const char *start = find_id(&rest, &id);
    if (!start) return false;
    unified->decorated = start - line.at >= 2 && start[-2] == ']';
    for (; start; id = next_id) {
        GcText before = {line.at, start}, text = rest;
        start = find_id(&rest, &next_id);
        if (start) text.end = start;
        read_message(unified, before, text, id);
    }
    return true;
}

// Whether the text ends in decorators, rather than in an application's "[INFO]" or "[main]".
static bool ends_in_decorators(GcText text) {
    for (GcText decorator; take_decorator(&text, &decorator);)
        if (gc_is_digit(gc_peek(decorator)) || gc_scan(&decorator, "gc") || gc_scan(&decorator, "info"))
            return true;
    return false;
}

// The header, stalls and a few other messages belong to no collection.
static bool read_other_message(Unified *unified, GcText line) {
    enum { LONGEST_PREFIX = 400 };
    const char *last = line.at + MIN(gc_text_length(line), (size_t)LONGEST_PREFIX);
    for (const char *at = line.at; (at = memchr(at, ']', (size_t)(last - at)));) {
        if (++at == line.end || *at != ' ' || !ends_in_decorators((GcText){line.at, at})) continue;
        unified->decorated = true;
        if (read_message(unified, (GcText){line.at, at}, (GcText){at + 1, line.end}, GC_UNKNOWN)) return true;
        if (at + 1 == line.end || at[1] != '[') return false;
    }
    // With no decorators, a message can start at any word. That is too loose for a log that has them.
    const GcDialect *dialect = unified->output->dialect;
    if (unified->decorated || (dialect && dialect != &GC_UNIFIED_DIALECT)) return false;
    for (const char *at = line.at; at < last; at++)
        if (*at >= 'A' && *at <= 'Z' && (at == line.at || at[-1] == ' ' || gc_ends_field(at[-1])) &&
            read_message(unified, (GcText){at, at}, (GcText){at, line.end}, GC_UNKNOWN))
            return true;
    return false;
}

static bool read_line(void *state, GcText line) {
    Unified *unified = state;
    if (read_numbered_messages(unified, line)) return true;
    // Amid another dialect's lines, it takes a JVM's start or an event to show that the message is no
    // lookalike.
    return read_other_message(unified, line) && !unified->output->unflushed;
}

static void *create(GcOutput *output) {
    Unified *unified = memory_new(1, sizeof *unified);
    unified->output = output;
    unified->messages = gc_messages_create(output);
    return unified;
}

static void flush(void *state) {
    gc_messages_flush(((Unified *)state)->messages);
}

static void destroy(void *state) {
    gc_messages_destroy(((Unified *)state)->messages);
    free(state);
}

const GcDialect GC_UNIFIED_DIALECT = {
    .create = create, .read_line = read_line, .flush = flush, .destroy = destroy};
