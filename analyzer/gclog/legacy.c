// HotSpot's logs up to JDK 8. A pause is a record in square brackets that ends with its duration:
//
//     1.0: [GC (Allocation Failure) 1.0: [ParNew: 70K->6K(79K), 0.005 secs] 70K->6K(253K), 0.006 secs]
//
// Lines mean nothing: other threads, other flags and the application write into the middle of a record. So
// the reader follows the brackets that it knows, as a stack of frames, and passes over all other text.
#include "analyzer/gclog/aside.h"
#include "analyzer/gclog/messages.h"
#include "analyzer/gclog/phases.h"
#include "base/memory.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <xxhash.h>

enum { MOST_FRAMES = 8 };

typedef struct Row Row;

typedef struct {
    GcEvent event;
    uint64_t line;
    const Row *frames[MOST_FRAMES]; // Those open inside the record.
    size_t depth;
    bool open, holds_record, has_unread_size, is_stamped_at_end;
} Record;

typedef struct {
    GcOutput *output;
    GcMessages *shenandoah;
    const Row *first_rows[128];
    GcText line;
    const char *bracket; // The one being read.
    bool recognised;     // Whether the line is of this dialect.
    Record record;
    // A record that was still open when another began. It was either cut off, or is a remark that holds a
    // young collection; only its own end can tell.
    Record outer;
    GcEvent waiting; // Has ended, but its sizes and CPU times may follow.
    bool is_waiting, expects_cpu_times, after_initial_mark, rotated;
    // A young collection in a remark, which is no pause of its own.
    bool waiting_is_inner;
    // The line on which the last record began, from its bracket on.
    GcStamp opening_stamp;
    uint64_t opening_key;
    int64_t file_number; // In a rotated set.
} Legacy;

struct Row {
    GcWord start;
    // Reads on from the row's text.
    void (*read)(Legacy *legacy, const Row *row, GcText *text);
    GcSign sign;
    GcKind kind;      // Of the record that it opens, or what it makes of the one that it is in.
    const char *name; // For GC_PHASE.
    size_t space;     // The offset in GcEvent of what its sizes describe, or 0.
    bool timed;       // Only a duration ends it, and it may span lines.
    bool permanent;
    bool standalone; // It shows by itself that the line is a collector's.
};

// Takes a "...: " off the end of the text, and returns the digits and punctuation that it holds.
static GcText take_stamp(GcText *text) {
    if (gc_text_length(*text) < 3 || text->end[-2] != ':' || text->end[-1] != ' ')
        return (GcText){text->end, text->end};
    GcText stamp = {text->end - 2, text->end - 2};
    while (stamp.at > text->at && (gc_is_digit(stamp.at[-1]) || stamp.at[-1] == '.' || stamp.at[-1] == ','))
        stamp.at--;
    // What comes before a comma and a number with a point is another column of a table.
    const char *comma = memrchr(stamp.at, ',', gc_text_length(stamp));
    if (comma && memchr(comma, '.', (size_t)(stamp.end - comma))) stamp.at = comma + 1;
    text->end = stamp.at;
    return stamp;
}

// Reads "date: uptime: #id: " backwards from the bracket. Stamps that two threads mixed up stay unknown.
static GcStamp read_stamp(const Legacy *legacy, int64_t *id) {
    enum { DATE_LENGTH = sizeof "2026-03-16T16:44:04.148+0100: " - 1, DECIMALS = 3 };
    GcStamp stamp = {NAN, NAN};
    GcText before = {legacy->line.at, legacy->bracket}, rest = before, part = take_stamp(&rest);
    if (rest.end > rest.at && rest.end[-1] == '#' && gc_scan_integer(&part, id)) {
        before.end = --rest.end;
        part = take_stamp(&rest);
    }
    double time;
    // Such a number is the end of a time zone, or the seconds of a wrapper's time of day.
    bool glued = rest.end > rest.at && (rest.end[-1] == '+' || rest.end[-1] == '-' || rest.end[-1] == ':');
    if (!glued && gc_text_length(part) > DECIMALS + 1 && !gc_is_digit(part.end[-DECIMALS - 1]) &&
        gc_scan_decimal(&part, &time) && part.at == part.end && time < GC_LARGEST_TIME) {
        stamp.time = time;
        before = rest;
    }
    if (gc_text_length(before) >= DATE_LENGTH && before.end[-2] == ':')
        gc_scan_zoned_date(&(GcText){before.end - DATE_LENGTH, before.end}, &stamp.date,
                           &legacy->output->jvm.zone);
    return stamp;
}

static void pass_waiting(Legacy *legacy) {
    if (legacy->is_waiting && !legacy->waiting_is_inner) gc_output_event(legacy->output, &legacy->waiting);
    legacy->is_waiting = legacy->waiting_is_inner = legacy->expects_cpu_times = false;
}

static void abandon(Legacy *legacy, Record *record) {
    if (record->open) gc_output_not_understood(legacy->output, record->line);
    record->open = false;
}

static void flush(void *state) {
    Legacy *legacy = state;
    pass_waiting(legacy);
    abandon(legacy, &legacy->outer);
    abandon(legacy, &legacy->record);
    gc_messages_flush(legacy->shenandoah);
}

// Whether the text before `close` ends in ", 0.0123 secs".
static bool ends_in_duration(const char *start, const char *close, double *duration) {
    size_t unit = strlen(" secs");
    if ((size_t)(close - start) <= unit || memcmp(close - unit, " secs", unit) != 0) return false;
    GcText number = {close - unit, close - unit};
    while (number.at > start && (gc_is_digit(number.at[-1]) || number.at[-1] == '.' || number.at[-1] == ','))
        number.at--;
    gc_scan(&number, ",");
    // "real=0.01 secs]" and "0.1/0.2 secs]" end other things.
    if (number.at > start && number.at[-1] != ' ' && number.at[-1] != ',') return false;
    return gc_scan_decimal(&number, duration) && number.at == number.end && *duration < GC_LARGEST_TIME;
}

static const char *next_bracket(GcText text) {
    while (text.at < text.end && *text.at != '[' && *text.at != ']') text.at++;
    return text.at;
}

static void skip_bracket(Legacy *legacy, const Row *row, GcText *text) {
    (void)legacy, (void)row;
    text->at = next_bracket(*text);
    gc_scan(text, "]");
}

// A concurrent phase is written in one piece, wherever it falls. CPU times that follow it are its own.
static void skip_concurrent(Legacy *legacy, const Row *row, GcText *text) {
    legacy->expects_cpu_times = false;
    skip_bracket(legacy, row, text);
}

// Moves past a bracket that closes without a duration, such as an application's "[GC-monitor]" or "[CMS]".
static bool skip_untimed(GcText *text) {
    const char *next = next_bracket(*text);
    double duration;
    if (next == text->end || *next != ']' || ends_in_duration(text->at, next, &duration)) return false;
    text->at = next + 1;
    return true;
}

static void open_frame(Legacy *legacy, const Row *row, GcText *text) {
    Record *record = &legacy->record;
    if (row->timed && skip_untimed(text)) return;
    if (!record->open || record->depth == MOST_FRAMES) return;
    record->frames[record->depth++] = row;
}

// G1 lists the phases of a young collection after its record. Those of a remark are inside.
static void note_phase(Legacy *legacy) {
    GcText name;
    double seconds;
    bool follows = !legacy->record.open && legacy->is_waiting;
    if ((follows || (legacy->record.open && legacy->record.event.kind == GC_REMARK)) &&
        gc_scan_phase((GcText){legacy->bracket + 1, legacy->line.end}, &name, &seconds))
        gc_phase_offer(follows ? &legacy->waiting : &legacy->record.event, name, seconds);
}

static void open_phase(Legacy *legacy, const Row *row, GcText *text) {
    note_phase(legacy);
    open_frame(legacy, row, text);
}

// A frame that shows what kind of record it is in.
static void open_telling_frame(Legacy *legacy, const Row *row, GcText *text) {
    size_t depth = legacy->record.depth;
    open_frame(legacy, row, text);
    if (legacy->record.depth == depth) return;
    // In the foreground, CMS goes through the steps of its cycle within one full collection.
    if (legacy->record.event.kind == GC_FULL) return;
    legacy->record.event.kind = row->kind;
    if (row->name) legacy->record.event.name = gc_label(row->name);
}

// Whether the line of the last record has come again. Its details would otherwise go to the repeat.
static bool is_doubled(Legacy *legacy, GcStamp stamp) {
    uint64_t key = XXH3_64bits(legacy->bracket, (size_t)(legacy->line.end - legacy->bracket));
    bool doubled = key == legacy->opening_key &&
                   (stamp.time == legacy->opening_stamp.time || stamp.date == legacy->opening_stamp.date);
    legacy->opening_key = key;
    legacy->opening_stamp = stamp;
    return doubled;
}

// GraalVM puts the time inside the bracket, and it is that of the end: "[1234 msec: Full GC".
static GcStamp read_record_stamp(const Legacy *legacy, int64_t *id) {
    GcText inside = {legacy->bracket + 1, legacy->line.end};
    int64_t milliseconds;
    if (gc_scan_integer(&inside, &milliseconds) && (double)milliseconds < GC_LARGEST_TIME)
        return (GcStamp){(double)milliseconds / 1e3, NAN};
    return read_stamp(legacy, id);
}

static void open_record(Legacy *legacy, const Row *row, GcText *text) {
    if (skip_untimed(text)) return;
    int64_t id = GC_UNKNOWN;
    GcStamp stamp = read_record_stamp(legacy, &id);
    if (is_doubled(legacy, stamp)) {
        text->at = text->end;
        return;
    }
    pass_waiting(legacy);
    abandon(legacy, &legacy->outer);
    Record *record = &legacy->record;
    if (record->depth > 0 || record->holds_record) abandon(legacy, record);
    if (record->open) legacy->outer = *record;
    record->event = GC_BLANK_EVENT;
    record->line = legacy->output->line;
    record->depth = 0;
    record->open = true;
    record->holds_record = record->has_unread_size = false;
    record->is_stamped_at_end = gc_is_digit(legacy->bracket[1]);
    GcEvent *event = &record->event;
    event->kind = row->kind;
    if (row->name) event->name = gc_label(row->name);
    event->id = id;
    event->time = stamp.time;
    event->date = stamp.date;
    GcText cause;
    gc_skip_spaces(text);
    if (gc_scan_parentheses(text, &cause)) gc_aside_apply(legacy->output, event, cause, true);
    if (event->cause.text[0] == 'C' && strcmp(event->cause.text, "CMS Final Remark") == 0 &&
        !legacy->outer.open)
        event->kind = GC_REMARK;
}

static void close_record(Legacy *legacy, double duration) {
    Record *record = &legacy->record;
    GcEvent *event = &record->event, *inner = &legacy->waiting;
    if (record->holds_record && legacy->is_waiting) {
        if (duration < inner->duration) return;
        event->flags |= inner->flags;
        if (inner->kind == GC_FULL) event->kind = GC_FULL;
        if (inner->heap.before != GC_UNKNOWN) event->heap.before = inner->heap.before;
        if (event->heap.after == GC_UNKNOWN) event->heap = inner->heap;
        if (event->young.after == GC_UNKNOWN) event->young = inner->young;
    }
    event->duration = duration;
    if (record->is_stamped_at_end) event->time -= duration;
    if (record->has_unread_size && event->heap.after == GC_UNKNOWN)
        gc_output_not_understood(legacy->output, record->line);
    if (event->kind != GC_YOUNG) legacy->after_initial_mark = event->kind == GC_PHASE;
    legacy->waiting = *event;
    legacy->is_waiting = legacy->expects_cpu_times = legacy->recognised = true;
    legacy->waiting_is_inner = legacy->outer.open && legacy->outer.event.kind == GC_REMARK;
    record->open = false;
    if (!legacy->outer.open) return;
    *record = legacy->outer;
    record->holds_record = true;
    legacy->outer.open = false;
}

static void read_close(Legacy *legacy, const char *close) {
    Record *record = &legacy->record;
    double duration;
    bool timed = ends_in_duration(legacy->line.at, close, &duration);
    if (record->depth == 0) {
        if (timed) close_record(legacy, duration);
    } else if (timed || !record->frames[record->depth - 1]->timed) {
        record->depth--;
    }
}

// With -verbose:gc alone, CMS's two pauses differ from a young one by having no arrow, and they alternate.
static void read_occupancy(Legacy *legacy, GcText *text) {
    GcEvent *event = &legacy->record.event;
    GcText rest = *text;
    int64_t used, capacity;
    if (!gc_scan_size(&rest, &used) || !gc_scan(&rest, "(") || !gc_scan_size(&rest, &capacity) ||
        !gc_scan(&rest, ")"))
        return;
    *text = rest;
    event->heap = (GcSpace){used, used, capacity};
    gc_output_sign(legacy->output, (GcSign){"cms", GC_SIGN_STRONG});
    if (event->kind != GC_YOUNG) return;
    bool remark =
        event->cause.text[0] ? strstr(event->cause.text, "Remark") != NULL : legacy->after_initial_mark;
    event->kind = remark ? GC_REMARK : GC_PHASE;
    if (!remark) event->name = gc_label("Initial Mark");
}

// JDK 6 and 7 log no cause by default, but a permanent generation without room is one.
static void explain_by_permanent(const Legacy *legacy, GcEvent *event) {
    double full = 0.995 * (double)event->metaspace.capacity;
    if (full <= 0 || (double)event->metaspace.before < full) return;
    if (!event->cause.text[0]) event->cause = gc_label("Permanent Generation Full");
    if ((double)event->metaspace.after >= full &&
        event->metaspace.capacity == legacy->output->jvm.metaspace_max)
        event->flags |= GC_METASPACE_FULL;
}

static void read_number(Legacy *legacy, GcText *text) {
    Record *record = &legacy->record;
    const Row *frame = record->depth > 0 ? record->frames[record->depth - 1] : NULL;
    GcSpace *space = frame ? (GcSpace *)((char *)&record->event + frame->space) : &record->event.heap;
    if ((!frame || frame->space) && gc_scan_change(text, space)) {
        if (frame && frame->permanent) explain_by_permanent(legacy, &record->event);
        return;
    }
    GcText from = *text;
    while (gc_is_digit(gc_peek(*text)) || gc_peek(*text) == '.') text->at++;
    char unit = gc_peek(*text);
    if (frame || (unit != 'K' && unit != 'M' && unit != 'G' && unit != 'B')) return;
    // An arrow was cut in two, or a word processor has made a sign of it.
    char next = gc_peek((GcText){text->at + 1, text->end});
    record->has_unread_size |= next == '-' || (unsigned char)next > 0x7f;
    read_occupancy(legacy, &from);
    text->at = MAX(text->at, from.at);
}

// "[Eden: 127.0M(127.0M)->0.0B(121.0M) Survivors: 16.0M->18.0M Heap: 211.4M(256.0M)->88.5M(256.0M)]"
static void read_g1_sizes(Legacy *legacy, const Row *row, GcText *text) {
    GcSpace eden, survivors, heap;
    GcText rest = *text;
    skip_bracket(legacy, row, text);
    if (!legacy->is_waiting || !gc_scan_change(&rest, &eden) || !gc_scan(&rest, " Survivors: ") ||
        !gc_scan_change(&rest, &survivors) || !gc_scan(&rest, " Heap: ") || !gc_scan_change(&rest, &heap))
        return;
    legacy->waiting.heap = heap;
    legacy->waiting.young = (GcSpace){eden.before + survivors.before, eden.after + survivors.after,
                                      MAX(eden.capacity, 0) + survivors.after};
}

// The older form: "[ 53M->53M(103M)]"
static void read_g1_heap(Legacy *legacy, const Row *row, GcText *text) {
    gc_skip_spaces(text);
    if (legacy->is_waiting) gc_scan_change(text, &legacy->waiting.heap);
    skip_bracket(legacy, row, text);
}

// G1 writes it after the record, and the others inside.
static void read_metaspace(Legacy *legacy, const Row *row, GcText *text) {
    if (!legacy->record.open && legacy->is_waiting) gc_scan_change(text, &legacy->waiting.metaspace);
    open_frame(legacy, row, text);
}

static void read_cpu_times(Legacy *legacy, const Row *row, GcText *text) {
    if (legacy->expects_cpu_times) gc_scan_cpu_times(text, &legacy->waiting);
    legacy->expects_cpu_times = false;
    skip_bracket(legacy, row, text);
}

static GcStamp read_phase_end(void *context, bool at_jvm_start) {
    (void)at_jvm_start;
    int64_t id;
    return read_stamp(context, &id);
}

static void read_shenandoah(Legacy *legacy, const Row *row, GcText *text) {
    GcText message = {legacy->bracket + 1, next_bracket(*text)};
    skip_bracket(legacy, row, text);
    if (message.end[-1] != 's') return;
    legacy->recognised = true;
    gc_messages_read(legacy->shenandoah, (GcMessage){.text = message,
                                                     .of_collection = true,
                                                     .id = GC_UNKNOWN,
                                                     .stamp = read_phase_end,
                                                     .context = legacy});
}

#define SIGN(collector) .sign = {collector, GC_SIGN_STRONG}
#define SPACE(member) .space = offsetof(GcEvent, member)
#define OLD_COLLECTION open_telling_frame, .kind = GC_FULL, SPACE(old), .timed = true

// What follows a "[". The first row that matches reads it. Rows with the same first character stand together.
static const Row ROWS[] = {
    {GC_WORD(" "), .read = read_g1_heap},
    {GC_WORD("1 CMS-initial-mark"), open_telling_frame, .kind = GC_PHASE, .name = "Initial Mark",
     SIGN("cms")},
    {GC_WORD("1 ASCMS-initial-mark"), open_telling_frame, .kind = GC_PHASE, .name = "Initial Mark",
     SIGN("cms")},
    {GC_WORD("1 CMS-remark"), open_telling_frame, .kind = GC_REMARK, SIGN("cms")},
    {GC_WORD("1 ASCMS-remark"), open_telling_frame, .kind = GC_REMARK, SIGN("cms")},
    {GC_WORD("ASParNew"), open_frame, SPACE(young), .timed = true, .sign = {"cms", GC_SIGN_WEAK}},
    {GC_WORD("ASCMS-concurrent"), skip_concurrent, SIGN("cms"), .standalone = true},
    {GC_WORD("ASCMS"), OLD_COLLECTION, SIGN("cms")},
    {GC_WORD("CMS-concurrent"), skip_concurrent, SIGN("cms"), .standalone = true},
    {GC_WORD("CMS Perm"), open_frame, SPACE(metaspace), .permanent = true},
    {GC_WORD("CMS"), OLD_COLLECTION, SIGN("cms")},
    {GC_WORD("Class Histogram"), open_frame, .timed = true},
    {GC_WORD("Concurrent "), .read = read_shenandoah},
    {GC_WORD("DefNew"), open_frame, SPACE(young), .timed = true, .sign = {"serial", GC_SIGN_WEAK}},
    {GC_WORD("Eden: "), .read = read_g1_sizes},
    {GC_WORD("Full GC"), open_record, .kind = GC_FULL},
    {GC_WORD("GC pause"), open_record, .kind = GC_YOUNG, SIGN("g1")},
    {GC_WORD("GC remark"), open_record, .kind = GC_REMARK, SIGN("g1")},
    {GC_WORD("GC cleanup"), open_record, .kind = GC_PHASE, .name = "Cleanup", SIGN("g1")},
    {GC_WORD("GC concurrent-"), skip_bracket, SIGN("g1"), .standalone = true},
    {GC_WORD("GC ref-proc"), open_phase, .timed = true},
    {GC_WORD("GC Worker"), .read = skip_bracket},
    {GC_WORD("GC"), open_record, .kind = GC_YOUNG},
    {GC_WORD("Heap Dump"), open_frame, .timed = true},
    {GC_WORD("Incremental GC"), open_record, .kind = GC_YOUNG, SIGN("native-image")},
    {GC_WORD("Metaspace: "), read_metaspace, SPACE(metaspace)},
    {GC_WORD("PSYoungGen"), open_frame, SPACE(young), SIGN("parallel")},
    {GC_WORD("ParNew"), open_frame, SPACE(young), .timed = true, .sign = {"cms", GC_SIGN_WEAK}},
    {GC_WORD("ParOldGen"), open_frame, SPACE(old), SIGN("parallel")},
    {GC_WORD("PSOldGen"), open_frame, SPACE(old), SIGN("parallel")},
    {GC_WORD("PSPermGen"), open_frame, SPACE(metaspace), .permanent = true},
    {GC_WORD("Perm"), open_frame, SPACE(metaspace), .permanent = true},
    {GC_WORD("Pause Init "), .read = read_shenandoah},
    {GC_WORD("Pause Final "), .read = read_shenandoah},
    {GC_WORD("Pause Degenerated"), .read = read_shenandoah},
    {GC_WORD("Pause Full"), .read = read_shenandoah},
    {GC_WORD("Rescan"), open_phase, .timed = true},
    {GC_WORD("Times: user="), .read = read_cpu_times},
    {GC_WORD("Tenured"), OLD_COLLECTION, SIGN("serial")},
    {GC_WORD("YG occupancy"), open_telling_frame, .kind = GC_REMARK, SIGN("cms")},
};

// Any other bracket: a phase if it follows a time stamp, and else something that ends with its line.
static const Row STAMPED_PHASE = {.timed = false}, STRAY_BRACKET = {.timed = false};

static void read_open(Legacy *legacy, GcText *text) {
    legacy->bracket = text->at++;
    GcText timed = *text;
    int64_t milliseconds;
    if (gc_scan_integer(&timed, &milliseconds) && gc_scan(&timed, " msec: ")) *text = timed;
    unsigned char first = (unsigned char)gc_peek(*text);
    const Row *row = first < COUNT_OF(legacy->first_rows) ? legacy->first_rows[first] : NULL;
    for (; row && row < ROWS + COUNT_OF(ROWS) && *row->start.text == (char)first; row++) {
        if (!gc_scan_word(text, row->start)) continue;
        row->read(legacy, row, text);
        // A bracket that leaves nothing open may be an application's.
        bool certain = row->standalone || (legacy->record.open && text->at[-1] != ']');
        if (certain) gc_output_sign(legacy->output, row->sign);
        // A wrapper's padded timestamp starts with a space too.
        legacy->recognised |= certain || (legacy->output->dialect == &GC_LEGACY_DIALECT && first != ' ');
        return;
    }
    note_phase(legacy);
    // Phases have names. What starts otherwise is an address, a process id or a terminal's colour code.
    if (!legacy->record.open || !isalpha(first) ||
        (legacy->bracket > legacy->line.at && legacy->bracket[-1] == '\x1b'))
        return;
    int64_t id;
    GcStamp stamp = read_stamp(legacy, &id);
    open_frame(legacy, isnan(stamp.time) && isnan(stamp.date) ? &STRAY_BRACKET : &STAMPED_PHASE, text);
}

// Two dashes mark a failure to copy; more are the rule of some table.
static void read_dashes(Legacy *legacy, GcText *text) {
    GcEvent *event = &legacy->record.event;
    const char *first = text->at;
    while (gc_peek(*text) == '-') text->at++;
    if (text->at - first == 2 && event->kind <= GC_MIXED && legacy->record.depth == 0)
        event->flags |= gc_output_is_of(legacy->output, "g1") ? GC_EVACUATION_FAILURE : GC_PROMOTION_FAILURE;
}

// Moves to the next character that means something inside a record. Returns false at the end of the line.
static bool skip_words(GcText *text) {
    static const bool MATTERS[UCHAR_MAX + 1] = {['['] = true, [']'] = true, ['('] = true, ['-'] = true};
    const char *at = text->at;
    while (at < text->end && !MATTERS[(unsigned char)*at] && !gc_is_digit(*at)) at++;
    text->at = at;
    return at < text->end;
}

static void read_in_record(Legacy *legacy, GcText *text) {
    GcEvent *event = &legacy->record.event;
    GcText aside;
    if (!skip_words(text)) return;
    switch (*text->at) {
    case '[': read_open(legacy, text); break;
    case ']': read_close(legacy, text->at++); break;
    case '(':
        if (gc_scan_parentheses(&(GcText){text->at, text->end}, &aside))
            gc_aside_apply(legacy->output, event, aside, false);
        text->at++;
        break;
    case '-': read_dashes(legacy, text); break;
    default: read_number(legacy, text);
    }
}

static const struct {
    const char *flag;
    GcSign sign;
} COLLECTOR_FLAGS[] = {
    {"-XX:+UseConcMarkSweepGC", {"cms", GC_SIGN_STATED}},
    {"-XX:+UseG1GC", {"g1", GC_SIGN_STATED}},
    {"-XX:+UseParallelGC", {"parallel", GC_SIGN_STATED}},
    {"-XX:+UseParallelOldGC", {"parallel", GC_SIGN_STATED}},
    {"-XX:+UseSerialGC", {"serial", GC_SIGN_STATED}},
    {"-XX:+UseShenandoahGC", {"shenandoah", GC_SIGN_STATED}},
};

static void read_size_flag(GcText flags, const char *name, int64_t *size) {
    int64_t value;
    if (gc_scan_past(&flags, name) && gc_scan_integer(&flags, &value) && (double)value < GC_LARGEST_SIZE)
        *size = value;
}

// The files are numbered in turn from 0, and start again at 0 when all have been used.
static void read_rotation(Legacy *legacy, GcText name) {
    GcOutput *output = legacy->output;
    int64_t number = 0;
    while (gc_scan_past(&name, ".")) gc_scan_integer(&name, &number);
    flush(legacy);
    bool is_first = output->run.events == 0 && !output->run.has_header;
    if (is_first || (number != 0 && number != legacy->file_number + 1 && number != legacy->file_number))
        gc_skipped_add(&output->notes->late_starts, output->path, 0);
    legacy->file_number = number;
    legacy->rotated = true;
}

// Every file of a rotated set repeats the header, after a line that says the file was created.
static bool read_header(Legacy *legacy, GcText line) {
    GcOutput *output = legacy->output;
    GcText rest = line, version;
    if (gc_scan_past(&rest, "CommandLine flags:")) {
        for (size_t i = 0; i < COUNT_OF(COLLECTOR_FLAGS); i++)
            if (gc_scan_past(&(GcText){rest.at, rest.end}, COLLECTOR_FLAGS[i].flag))
                gc_output_sign(output, COLLECTOR_FLAGS[i].sign);
        read_size_flag(rest, "-XX:MaxHeapSize=", &output->jvm.heap_max);
        read_size_flag(rest, "-XX:MaxPermSize=", &output->jvm.metaspace_max);
        read_size_flag(rest, "-XX:MaxMetaspaceSize=", &output->jvm.metaspace_max);
        return true;
    }
    if (gc_scan_past(&rest, "GC log file created")) {
        read_rotation(legacy, rest);
        return true;
    }
    if (!gc_scan_past(&rest, "VM (") || !gc_scan_past(&rest, " JRE ")) return false;
    flush(legacy);
    if (!legacy->rotated) {
        gc_output_new_run(output);
        legacy->file_number = 0;
    }
    legacy->rotated = false;
    // A vendor's name may come first: "JRE (Zulu 8.90.0.19-CA-linux64) (1.8.0_472-b08)".
    while (gc_scan_parentheses(&rest, &version)) {
        gc_label_set(&output->jvm.version, version.at, gc_text_length(version));
        gc_skip_spaces(&rest);
    }
    return true;
}

static bool read_line(void *state, GcText line) {
    Legacy *legacy = state;
    Record *record = &legacy->record;
    legacy->line = line;
    legacy->recognised = false;
    bool has_bracket = false;
    for (GcText text = line; text.at < text.end;) {
        if (record->open) {
            read_in_record(legacy, &text);
        } else {
            text.at = memchr(text.at, '[', gc_text_length(text));
            if (!text.at) break;
            has_bracket = true;
            read_open(legacy, &text);
        }
    }
    while (record->depth > 0 && record->frames[record->depth - 1] == &STRAY_BRACKET) record->depth--;
    if (legacy->recognised) return true;
    // The many lines of G1's details need not be offered to the other dialects.
    if (has_bracket && gc_scan(&(GcText){line.at, line.end}, "   ") &&
        legacy->output->dialect == &GC_LEGACY_DIALECT)
        return true;
    return read_header(legacy, line);
}

static void *create(GcOutput *output) {
    Legacy *legacy = memory_new(1, sizeof *legacy);
    legacy->output = output;
    legacy->shenandoah = gc_messages_create(output);
    for (size_t i = COUNT_OF(ROWS); i-- > 0;) legacy->first_rows[(size_t)*ROWS[i].start.text] = &ROWS[i];
    return legacy;
}

static void destroy(void *state) {
    gc_messages_destroy(((Legacy *)state)->shenandoah);
    free(state);
}

const GcDialect GC_LEGACY_DIALECT = {
    .create = create, .read_line = read_line, .flush = flush, .destroy = destroy};
