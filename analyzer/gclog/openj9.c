// OpenJ9's verbose GC log. A pause runs from <exclusive-start> to <exclusive-end>.
//
// The files are rarely well-formed: they lack their end while the JVM runs and their start when cut, and on
// standard error they are mixed with other output. Nesting tells nothing that order does not, so each tag
// that matters goes to the XML parser as an empty element of one endless document.
#include "analyzer/gclog/dialect.h"
#include "analyzer/gclog/output.h"
#include "base/memory.h"

#include <expat.h>
#include <math.h>
#include <xxhash.h>

enum { LONGEST_TAG = 1024 };

typedef struct Element Element;

typedef struct {
    GcOutput *output;
    XML_Parser parser;
    const Element *element; // The one being parsed.
    GcEvent event;
    // Which side of the collection the sizes describe; neither, outside <gc-start> and <gc-end>.
    enum { IGNORED, BEFORE, AFTER } side;
    bool in_nursery, started;
    uint64_t tags;     // Parsed since the document began.
    uint64_t last_tag; // Its hash.
} OpenJ9;

struct Element {
    GcWord start;
    void (*read)(OpenJ9 *log, const char **attributes);
    const char *cause;
};

static const char *attribute(const char **attributes, const char *name) {
    for (; *attributes; attributes += 2)
        if (strcmp(attributes[0], name) == 0) return attributes[1];
    return "";
}

static GcText attribute_text(const char **attributes, const char *name) {
    const char *value = attribute(attributes, name);
    return (GcText){value, value + strlen(value)};
}

static double milliseconds(const char **attributes, const char *name) {
    GcText text = attribute_text(attributes, name);
    double value;
    return gc_scan_decimal(&text, &value) && value < GC_LARGEST_TIME ? value / 1000 : NAN;
}

static int64_t size(const char **attributes, const char *name) {
    const char *text = attribute(attributes, name);
    long long value = strtoll(text, NULL, 0);
    return gc_is_digit(*text) && (double)value < GC_LARGEST_SIZE ? value : GC_UNKNOWN;
}

static void read_jvm_start(OpenJ9 *log, const char **attributes) {
    // Each file of a rotated set repeats the element, but only a JVM's very first record has this id.
    if (size(attributes, "id") == 1) gc_output_new_run(log->output);
}

static void read_setting(OpenJ9 *log, const char **attributes) {
    if (strcmp(attribute(attributes, "name"), "maxHeapSize") == 0)
        log->output->jvm.heap_max = size(attributes, "value");
}

static void read_pause_start(OpenJ9 *log, const char **attributes) {
    (void)attributes;
    log->event = GC_BLANK_EVENT;
    log->side = IGNORED;
    log->started = false;
}

static void read_pause_end(OpenJ9 *log, const char **attributes) {
    GcEvent *event = &log->event;
    GcText date = attribute_text(attributes, "timestamp");
    event->duration = milliseconds(attributes, "durationms");
    if (gc_scan_date(&date, &event->date)) event->date -= event->duration;
    if (!isnan(event->user)) event->real = event->duration;
    if (event->kind == GC_PHASE) event->name = gc_label("Concurrent Phase");
    gc_output_sign(log->output, (GcSign){"openj9", GC_SIGN_STATED});
    if (isnan(event->duration))
        gc_output_not_understood(log->output, log->output->line);
    else
        gc_output_event(log->output, event);
    read_pause_start(log, attributes);
}

static void read_cause(OpenJ9 *log, const char **attributes) {
    (void)attributes;
    if (!log->event.cause.text[0]) log->event.cause = gc_label(log->element->cause);
}

static void read_requested_collection(OpenJ9 *log, const char **attributes) {
    const char *reason = attribute(attributes, "reason");
    log->event.cause = gc_label(!*reason || strcmp(reason, "explicit") == 0 ? "System.gc()" : reason);
}

// What fails to fit in the nursery is merely tenured early.
static void read_copy_failure(OpenJ9 *log, const char **attributes) {
    if (strcmp(attribute(attributes, "type"), "tenure") == 0) log->event.flags |= GC_PROMOTION_FAILURE;
}

// A pause may hold several collections. It has the sizes before the first and after the last.
static void read_collection_start(OpenJ9 *log, const char **attributes) {
    (void)attributes;
    log->side = log->started ? IGNORED : BEFORE;
    log->started = true;
}

static void read_collection_end(OpenJ9 *log, const char **attributes) {
    static const struct {
        const char *type;
        GcKind kind;
    } TYPES[] = {{"scavenge", GC_YOUNG},
                 {"partial gc", GC_MIXED},
                 {"global mark phase", GC_REMARK},
                 {"global", GC_FULL},
                 {"global garbage collect", GC_FULL}};
    GcEvent *event = &log->event;
    for (size_t i = 0; i < COUNT_OF(TYPES); i++)
        if (event->kind != GC_FULL && strcmp(attribute(attributes, "type"), TYPES[i].type) == 0)
            event->kind = TYPES[i].kind;
    event->user = milliseconds(attributes, "usertimems") + gc_or_zero(event->user);
    event->system = milliseconds(attributes, "systemtimems") + gc_or_zero(event->system);
    log->side = AFTER;
}

static void read_side_end(OpenJ9 *log, const char **attributes) {
    (void)attributes;
    log->side = IGNORED;
}

static int64_t *side_of(const OpenJ9 *log, GcSpace *space) {
    return log->side == BEFORE ? &space->before : &space->after;
}

static void read_memory(OpenJ9 *log, const char **attributes) {
    int64_t total = size(attributes, "total"), unused = size(attributes, "free");
    if (log->side == IGNORED || unused == GC_UNKNOWN || total < unused) return;
    GcEvent *event = &log->event;
    const char *type = attribute(attributes, "type");
    GcSpace *space = NULL;
    if (!*type) {
        space = &event->heap;
        log->in_nursery = false;
    } else if (strcmp(type, "nursery") == 0 || strcmp(type, "eden") == 0) {
        space = &event->young;
        log->in_nursery = *type == 'n';
    } else if (strcmp(type, "tenure") == 0) {
        space = &event->old;
    } else if (strcmp(type, "survivor") == 0 && log->in_nursery && unused == 0) {
        // The empty half of the nursery is logged as having nothing free.
        *side_of(log, &event->heap) = MAX(*side_of(log, &event->heap) - total, GC_UNKNOWN);
        *side_of(log, &event->young) = MAX(*side_of(log, &event->young) - total, GC_UNKNOWN);
    }
    if (!space) return;
    *side_of(log, space) = total - unused;
    space->capacity = total;
}

static const Element ELEMENTS[] = {
    {GC_WORD("<mem "), .read = read_memory},
    {GC_WORD("<mem-info "), .read = read_memory},
    {GC_WORD("<exclusive-start "), .read = read_pause_start},
    {GC_WORD("<exclusive-end "), .read = read_pause_end},
    {GC_WORD("<gc-start "), .read = read_collection_start},
    {GC_WORD("<gc-end "), .read = read_collection_end},
    {GC_WORD("<cycle-end "), .read = read_side_end},
    {GC_WORD("<af-start "), read_cause, .cause = "Allocation Failure"},
    {GC_WORD("<allocation-taxation "), read_cause, .cause = "Allocation Taxation"},
    {GC_WORD("<concurrent-collection-start "), read_cause, .cause = "Concurrent Collection"},
    {GC_WORD("<concurrent-global-final "), read_cause, .cause = "Concurrent Collection"},
    {GC_WORD("<sys-start "), .read = read_requested_collection},
    {GC_WORD("<copy-failed "), .read = read_copy_failure},
    {GC_WORD("<initialized "), .read = read_jvm_start},
    {GC_WORD("<attribute "), .read = read_setting},
};

static void XMLCALL on_element(void *state, const XML_Char *name, const XML_Char **attributes) {
    (void)name;
    OpenJ9 *log = state;
    if (log->element) log->element->read(log, attributes);
    log->element = NULL;
}

static void start_document(OpenJ9 *log) {
    log->element = NULL;
    // Any byte is a character in this encoding, and the text that matters is ASCII.
    XML_ParserReset(log->parser, "ISO-8859-1");
    XML_SetUserData(log->parser, log);
    XML_SetStartElementHandler(log->parser, on_element);
    XML_Parse(log->parser, "<log>", (int)strlen("<log>"), XML_FALSE);
}

// The parser keeps every attribute name that it meets, so it starts afresh now and then.
enum { TAGS_IN_DOCUMENT = 4096 };

// CSV doubles each quote, and JSON puts a backslash before it. The first value shows which, as none is empty.
static size_t copy_tag(GcText tag, char *to) {
    GcText value = tag;
    size_t length = 0;
    if (!gc_scan_past(&value, "=") || !(gc_scan(&value, "\"\"") || gc_scan(&value, "\\\""))) {
        memcpy(to, tag.at, gc_text_length(tag));
        return gc_text_length(tag);
    }
    while (tag.at < tag.end) to[length++] = gc_scan(&tag, "\"\"") || gc_scan(&tag, "\\\"") ? '"' : *tag.at++;
    return length;
}

static void parse_tag(OpenJ9 *log, const Element *element, GcText text) {
    const char *close = memchr(text.at, '>', MIN(gc_text_length(text), (size_t)LONGEST_TAG));
    if (close) {
        char tag[LONGEST_TAG + 2];
        size_t length = copy_tag((GcText){text.at, close - (close[-1] == '/')}, tag);
        // No tag that matters comes twice in a row, unless its line was doubled.
        uint64_t key = XXH3_64bits(tag, length);
        if (key == log->last_tag) return;
        log->last_tag = key;
        tag[length++] = '/';
        tag[length++] = '>';
        if (log->tags++ % TAGS_IN_DOCUMENT == 0) start_document(log);
        log->element = element;
        if (XML_Parse(log->parser, tag, (int)length, XML_FALSE) == XML_STATUS_OK && !log->element) return;
        log->tags = 0;
    }
    if (log->output->dialect == &GC_OPENJ9_DIALECT) gc_output_not_understood(log->output, log->output->line);
}

static bool read_line(void *state, GcText line) {
    OpenJ9 *log = state;
    bool recognised = false;
    for (; (line.at = memchr(line.at, '<', gc_text_length(line))); line.at++) {
        recognised |= log->output->dialect == &GC_OPENJ9_DIALECT;
        for (const Element *element = ELEMENTS; element < ELEMENTS + COUNT_OF(ELEMENTS); element++) {
            if (gc_text_length(line) < 2 || line.at[1] != element->start.text[1] ||
                !gc_scan_word(&(GcText){line.at, line.end}, element->start))
                continue;
            parse_tag(log, element, line);
            recognised = true;
            break;
        }
    }
    return recognised;
}

static void *create(GcOutput *output) {
    OpenJ9 *log = memory_new(1, sizeof *log);
    *log = (OpenJ9){.output = output, .parser = XML_ParserCreate(NULL), .event = GC_BLANK_EVENT};
    if (!log->parser) memory_exhausted(LONGEST_TAG);
    return log;
}

static void destroy(void *state) {
    XML_ParserFree(((OpenJ9 *)state)->parser);
    free(state);
}

const GcDialect GC_OPENJ9_DIALECT = {.create = create, .read_line = read_line, .destroy = destroy};
