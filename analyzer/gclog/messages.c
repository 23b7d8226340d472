#include "analyzer/gclog/messages.h"

#include "analyzer/gclog/aside.h"
#include "analyzer/gclog/draft.h"
#include "analyzer/gclog/ids.h"
#include "analyzer/gclog/phases.h"
#include "base/memory.h"

#include <math.h>
#include <xxhash.h>

enum { MEGABYTE = 1 << 20, MOST_REGIONS = 1 << 24 };

typedef struct Row Row;

struct GcMessages {
    GcOutput *output;
    const Row *first_rows['Z' - 'A' + 1];
    GcDraft draft;
    GcDraft major; // ZGC's major collection, during which minor ones run.
    GcDraft phase; // A pause within a concurrent cycle.
    GcEvent waiting;
    GcEvent phases; // Shenandoah's cycle, which has no line of its own.
    GcStamp cycle_start;
    bool is_waiting, has_phases, in_cms_cycle, promotion_failed, in_young_cycle, has_doubled_lines;
    int64_t region_size;
    GcIds ids;
    uint64_t last_counted; // A key for the last message that adds to a figure.
};

// A message, from just after the text of its row.
typedef struct {
    GcMessage message;
    const Row *row;
    const char *start;
    char generation; // Of ZGC's "Y: ", "y: " and "O: ", or NUL.
} Match;

struct Row {
    GcWord start;
    void (*read)(GcMessages *messages, Match *match);
    GcSign sign;
    GcKind kind;
    bool loose;   // It is also written outside collections.
    size_t which; // The offset of a space in GcEvent, or a GcRegionKind.
};

static GcStamp stamp_of(const Match *match) {
    return match->message.stamp(match->message.context, false);
}

// Where two outputs of a JVM go to one file, each line comes twice, perhaps with other decorators.
static bool is_doubled(GcMessages *messages, const Match *match) {
    uint64_t key = XXH3_64bits(match->start, (size_t)(match->message.text.end - match->start));
    int64_t place = match->message.id;
    if (place == GC_UNKNOWN) {
        GcStamp stamp = stamp_of(match);
        place = llround(1e3 * (gc_or_zero(stamp.time) + gc_or_zero(stamp.date)));
    }
    key = map_mix(map_mix(key, (uint64_t)place), (uint64_t)match->generation);
    bool doubled = key == messages->last_counted;
    messages->last_counted = key;
    messages->has_doubled_lines |= doubled;
    return doubled;
}

static GcDraft *draft_for(GcMessages *messages, const Match *match) {
    int64_t id = match->message.id;
    GcDraft *draft = id != GC_UNKNOWN && messages->major.event.id == id ? &messages->major : &messages->draft;
    if (draft->event.id != id) gc_draft_clear(draft, id);
    draft->is_blank = false;
    return draft;
}

static void pass_waiting(GcMessages *messages) {
    if (messages->is_waiting) gc_output_event(messages->output, &messages->waiting);
    messages->is_waiting = false;
}

void gc_messages_flush(GcMessages *messages) {
    pass_waiting(messages);
    if (messages->has_phases) gc_output_event(messages->output, &messages->phases);
    messages->has_phases = false;
}

static void set_times(GcEvent *event, GcStamp end, double duration) {
    double back = gc_or_zero(duration);
    event->duration = duration;
    event->time = end.time - back;
    event->date = end.date - back;
}

// Reads what follows a name: asides in parentheses, sizes, and the duration, which it returns.
static double read_ending(GcMessages *messages, GcText text, GcEvent *event, bool has_cause) {
    double duration = NAN;
    for (GcText aside;;) {
        while (gc_peek(text) == ' ' || gc_peek(text) == ',') text.at++;
        if (gc_scan_parentheses(&text, &aside)) {
            if (has_cause) gc_aside_apply(messages->output, event, aside, true);
        } else if (!gc_scan_change(&text, &event->heap)) {
            gc_scan_duration(&text, &duration);
            return duration;
        }
    }
}

// Moves past the words that go on from a row's text, and returns them all.
static GcText read_name(Match *match, const char *from) {
    GcText *text = &match->message.text;
    for (char c; (c = gc_peek(*text)) && c != '(' && c != ',' && c != '[' && !gc_is_digit(c);) text->at++;
    GcText name = {from, text->at};
    while (name.end > name.at && name.end[-1] == ' ') name.end--;
    return name;
}

static void finish_pause(GcMessages *messages, GcDraft *draft) {
    GcEvent *event = &draft->event;
    gc_draft_complete_sizes(draft, messages->region_size);
    if (messages->promotion_failed) event->flags |= GC_PROMOTION_FAILURE;
    messages->promotion_failed = false;
    if (event->kind == GC_FULL) {
        // CMS logs the failure only at debug level, but this is what it is.
        if (messages->in_cms_cycle && strcmp(event->cause.text, "Allocation Failure") == 0)
            event->flags |= GC_CONCURRENT_MODE_FAILURE;
        messages->in_cms_cycle = false;
    }
    if (messages->is_waiting && gc_draft_absorb(draft, &messages->waiting)) messages->is_waiting = false;
    pass_waiting(messages);
    GcEvent *phases = &messages->phases;
    bool starts_cycle = strcmp(event->name.text, "Init Mark") == 0;
    if (starts_cycle) messages->cycle_start = (GcStamp){event->time, event->date};
    if (event->kind != GC_PHASE || starts_cycle)
        gc_messages_flush(messages);
    else if (messages->has_phases)
        phases->duration =
            fmax(phases->duration, fmax(event->time - phases->time, event->date - phases->date));
    messages->waiting = *event;
    messages->is_waiting = true;
}

static void read_pause(GcMessages *messages, Match *match) {
    GcText name = read_name(match, match->start + strlen("Pause "));
    GcText rest = match->message.text;
    // Most of these lines only announce a pause, and end with its name or cause.
    if (rest.at == rest.end || (rest.end[-1] == ')' && !memchr(rest.at, '>', gc_text_length(rest)))) {
        gc_ids_see_pause(&messages->ids, match->message.id, match->row->kind, messages->output, false);
        return;
    }
    if (is_doubled(messages, match)) return;
    GcKind kind = match->row->kind;
    // The details of a concurrent cycle are not those of the pauses within it.
    GcDraft *draft = kind == GC_PHASE ? &messages->phase : draft_for(messages, match);
    if (kind == GC_PHASE) gc_draft_clear(draft, match->message.id);
    draft->is_blank = false;
    GcEvent *event = &draft->event;
    event->kind = kind;
    double duration = read_ending(messages, rest, event, kind != GC_PHASE && kind != GC_DEGENERATED);
    bool is_damaged = isnan(duration) && gc_scan_past(&(GcText){rest.at, rest.end}, "->");
    gc_ids_see_pause(&messages->ids, match->message.id, match->row->kind, messages->output,
                     is_damaged || !isnan(duration));
    if (is_damaged) gc_output_not_understood(messages->output, messages->output->line);
    if (isnan(duration)) return;
    if (kind == GC_DEGENERATED && gc_aside_is_among(rest, GC_NAME_YOUNG))
        event->name = gc_label(GC_NAME_YOUNG);
    if (kind == GC_PHASE && gc_scan(&(GcText){name.at, name.end}, "Init Mark"))
        messages->in_young_cycle = gc_aside_is_among(rest, GC_NAME_YOUNG);
    if (kind == GC_PHASE) gc_label_set(&event->name, name.at, gc_text_length(name));
    set_times(event, stamp_of(match), duration);
    finish_pause(messages, draft);
    gc_draft_clear(draft, GC_UNKNOWN);
}

// G1 of JDK 9 and 10 gave this name to a young collection, with a cause. CMS gives none.
static void read_initial_mark(GcMessages *messages, Match *match) {
    static const Row young = {.kind = GC_YOUNG, .sign = {"g1", GC_SIGN_STRONG}};
    GcText rest = match->message.text;
    if (gc_scan(&rest, " (") && !gc_is_digit(gc_peek(rest))) match->row = &young;
    messages->in_cms_cycle = match->row != &young;
    gc_output_sign(messages->output, messages->in_cms_cycle ? (GcSign){"cms", GC_SIGN_STRONG} : young.sign);
    read_pause(messages, match);
}

static void read_cms_cycle_end(GcMessages *messages, Match *match) {
    (void)match;
    messages->in_cms_cycle = false;
}

// ZGC pauses again until marking is complete. Two such pauses may read alike, and are no doubled line.
static void read_zgc_mark_continue(GcMessages *messages, Match *match) {
    (void)match;
    messages->last_counted = 0;
}

static void read_zgc_cycle(GcMessages *messages, Match *match) {
    if (is_doubled(messages, match)) return;
    GcEvent ending = GC_BLANK_EVENT;
    double duration = read_ending(messages, match->message.text, &ending, true);
    GcStamp stamp = stamp_of(match);
    if (ending.heap.after == GC_UNKNOWN) {
        GcDraft *draft = match->row->kind == GC_CYCLE ? &messages->major : &messages->draft;
        gc_draft_clear(draft, match->message.id);
        draft->start = stamp;
        draft->is_blank = false;
        return;
    }
    GcDraft *draft = draft_for(messages, match);
    GcEvent *event = &draft->event;
    event->kind = match->row->kind;
    event->heap = ending.heap;
    event->cause = ending.cause;
    event->flags = ending.flags;
    if (messages->output->jvm.heap_max != GC_UNKNOWN) event->heap.capacity = messages->output->jvm.heap_max;
    if (event->kind == GC_CYCLE && draft->young_live != GC_UNKNOWN)
        event->live = draft->young_live + draft->old_live;
    if (isnan(duration))
        duration = isnan(stamp.time) ? stamp.date - draft->start.date : stamp.time - draft->start.time;
    set_times(event, stamp, duration >= 0 ? duration : NAN);
    pass_waiting(messages);
    gc_output_event(messages->output, event);
    gc_draft_clear(draft, GC_UNKNOWN);
}

// Reads a row of ZGC's table, whose columns are stages of the cycle. Returns false if it holds no size.
static bool read_zgc_row(GcText text, int64_t *first, int64_t *last) {
    *first = GC_UNKNOWN;
    for (GcText share;;) {
        while (gc_peek(text) == ' ' || gc_peek(text) == '-') text.at++;
        if (gc_scan_parentheses(&text, &share)) continue;
        if (!gc_scan_size(&text, last)) return *first != GC_UNKNOWN;
        if (*first == GC_UNKNOWN) *first = *last;
    }
}

static void read_zgc_live(GcMessages *messages, Match *match) {
    GcDraft *draft = draft_for(messages, match);
    int64_t first, last;
    if (read_zgc_row(match->message.text, &first, &last))
        *(match->generation == 'O' ? &draft->old_live : &draft->young_live) = first;
}

static void read_zgc_reclaimed(GcMessages *messages, Match *match) {
    GcEvent *event = &draft_for(messages, match)->event;
    int64_t first, last;
    if (read_zgc_row(match->message.text, &first, &last) && !is_doubled(messages, match))
        event->freed = MIN(MAX(event->freed, 0) + last, (int64_t)GC_LARGEST_SIZE);
}

// Each generation's table follows one for the whole heap, so the last of these rows is the generation's.
static void read_zgc_used(GcMessages *messages, Match *match) {
    GcEvent *event = &draft_for(messages, match)->event;
    GcSpace *space = match->generation == 'O' ? &event->old : &event->young;
    int64_t first, last;
    if (match->generation && read_zgc_row(match->message.text, &first, &last))
        *space = (GcSpace){first, last, GC_UNKNOWN};
}

// Only Shenandoah gives sizes for concurrent phases.
static void read_concurrent_phase(GcMessages *messages, Match *match) {
    if (!memchr(match->message.text.at, '>', gc_text_length(match->message.text))) return;
    read_name(match, match->start);
    GcText rest = match->message.text;
    GcEvent phase = GC_BLANK_EVENT, *cycle = &messages->phases;
    double duration = read_ending(messages, rest, &phase, false);
    if (isnan(duration) || phase.heap.after == GC_UNKNOWN || is_doubled(messages, match)) return;
    gc_output_sign(messages->output, (GcSign){"shenandoah", GC_SIGN_STRONG});
    set_times(&phase, stamp_of(match), duration);
    // The marking of the old generation goes on from a young cycle, under the same id.
    bool is_old = gc_aside_is_among(rest, GC_NAME_OLD);
    if (messages->has_phases && (cycle->id != match->message.id || is_old != (cycle->name.text[0] != '\0')))
        gc_messages_flush(messages);
    if (!messages->has_phases) {
        *cycle = phase;
        cycle->id = match->message.id;
        bool is_young = messages->in_young_cycle || gc_aside_is_among(rest, GC_NAME_YOUNG);
        cycle->kind = is_young && !is_old ? GC_YOUNG_CYCLE : GC_CYCLE;
        if (is_old) cycle->name = gc_label(GC_NAME_OLD);
        cycle->freed = 0;
        if (messages->cycle_start.time <= phase.time || messages->cycle_start.date <= phase.date) {
            cycle->time = messages->cycle_start.time;
            cycle->date = messages->cycle_start.date;
        }
        messages->cycle_start = (GcStamp){NAN, NAN};
        messages->has_phases = true;
    }
    cycle->heap.after = phase.heap.after;
    cycle->heap.capacity = phase.heap.capacity;
    cycle->freed = MIN(cycle->freed + MAX(phase.heap.before - phase.heap.after, 0), (int64_t)GC_LARGEST_SIZE);
    cycle->duration = fmax(duration, fmax(phase.time - cycle->time, phase.date - cycle->date) + duration);
}

static void read_space(GcMessages *messages, Match *match) {
    GcEvent *event = &draft_for(messages, match)->event;
    gc_scan_change(&match->message.text, (GcSpace *)((char *)event + match->row->which));
}

static void read_metaspace(GcMessages *messages, Match *match) {
    GcText *text = &match->message.text;
    GcSpace space;
    if (!gc_scan_change(text, &space)) {
        // ZGC: "125M used, 128M committed"
        if (!gc_scan_size(text, &space.after) || !gc_scan(text, " used, ") ||
            !gc_scan_size(text, &space.capacity))
            return;
        space.before = GC_UNKNOWN;
    }
    // Shenandoah writes it after the collection, and the others before.
    if (!gc_output_is_of(messages->output, "shenandoah"))
        draft_for(messages, match)->event.metaspace = space;
    else
        (messages->has_phases ? &messages->phases : &messages->waiting)->metaspace = space;
}

static void read_regions(GcMessages *messages, Match *match) {
    GcText *text = &match->message.text;
    GcSpace count = {0};
    if (!gc_scan_integer(text, &count.before) || !gc_scan(text, "->") || !gc_scan_integer(text, &count.after))
        return;
    if (gc_scan(text, "(")) gc_scan_integer(text, &count.capacity);
    if (MAX(MAX(count.before, count.after), count.capacity) > MOST_REGIONS) return;
    GcDraft *draft = draft_for(messages, match);
    draft->regions[match->row->which] = count;
    // A log that starts among these lines has only some of them.
    draft->has_regions |= match->row->which == GC_EDEN;
}

static void read_cpu_times(GcMessages *messages, Match *match) {
    if (messages->is_waiting && messages->waiting.id == match->message.id)
        gc_scan_cpu_times(&match->message.text, &messages->waiting);
}

static void read_evacuation_failure(GcMessages *messages, Match *match) {
    draft_for(messages, match)->event.flags |= GC_EVACUATION_FAILURE;
}

static void read_promotion_failure(GcMessages *messages, Match *match) {
    // Shenandoah goes on with more words, and means only that an object stays young.
    messages->promotion_failed |=
        gc_is_at_message_end(match->message.text) && gc_peek(match->message.text) != ',';
}

// "Allocation Stall (thread name) 31.480ms", "Out Of Memory (thread name)", "Failed to allocate TLAB, 4096K"
static void read_failed_allocation(GcMessages *messages, Match *match) {
    GcEvent event = GC_BLANK_EVENT;
    GcText text = match->message.text;
    double duration = NAN;
    event.kind = match->row->kind;
    if (event.kind == GC_OUT_OF_MEMORY) {
        event.area = gc_label("heap");
    } else if (text.at[-1] == '(') {
        // A thread's name may hold anything.
        while (gc_scan_past(&text, ") ") && !gc_scan_duration(&text, &duration)) continue;
        if (isnan(duration)) return;
    } else if (!gc_scan_size(&text, &event.requested) &&
               !(gc_scan_past(&text, ", ") && gc_scan_size(&text, &event.requested))) {
        return;
    }
    // Shenandoah's line names no thread, so two stalls may well read alike.
    bool were_doubled = messages->has_doubled_lines;
    if (is_doubled(messages, match) && (event.requested == GC_UNKNOWN || were_doubled)) return;
    messages->has_doubled_lines = were_doubled;
    set_times(&event, stamp_of(match), duration);
    pass_waiting(messages);
    gc_output_event(messages->output, &event);
}

// The collector's own workers stall too, which holds up no thread of the application.
static void read_relocation_stall(GcMessages *messages, Match *match) {
    if (!gc_scan(&match->message.text, "ZWorker")) read_failed_allocation(messages, match);
}

static void read_shenandoah_stall(GcMessages *messages, Match *match) {
    if (gc_output_is_of(messages->output, "shenandoah") && messages->output->dialect != &GC_LEGACY_DIALECT)
        read_failed_allocation(messages, match);
}

static void read_exit(GcMessages *messages, Match *match) {
    // The same word heads the heap's description around a collection, but with an id.
    if (!gc_is_at_message_end(match->message.text) || match->message.id != GC_UNKNOWN) return;
    // JDK 8 has the word too, and a wrapper's timestamp before it looks like a decorator.
    if (messages->output->dialect == &GC_LEGACY_DIALECT) return;
    GcEvent event = GC_BLANK_EVENT;
    event.kind = GC_EXIT;
    set_times(&event, stamp_of(match), NAN);
    gc_messages_flush(messages);
    gc_output_event(messages->output, &event);
}

static void read_jvm_start(GcMessages *messages, Match *match) {
    gc_messages_flush(messages);
    match->message.stamp(match->message.context, true);
    if (messages->output->run.events > 0) messages->region_size = 0;
    gc_output_new_run(messages->output);
    messages->in_cms_cycle = messages->in_young_cycle = false;
    messages->ids = (GcIds){0};
    gc_draft_clear(&messages->draft, GC_UNKNOWN);
    gc_draft_clear(&messages->major, GC_UNKNOWN);
}

static void read_version(GcMessages *messages, Match *match) {
    GcText text = match->message.text;
    const char *space = memchr(text.at, ' ', gc_text_length(text));
    if (space && gc_scan_past(&(GcText){space, text.end}, " ("))
        gc_label_set(&messages->output->jvm.version, text.at, (size_t)(space - text.at));
}

static void read_heap_max(GcMessages *messages, Match *match) {
    gc_scan_size(&match->message.text, &messages->output->jvm.heap_max);
}

// JDK 11 has no line of its own for the maximum: "Heap address: 0x00000000fc000000, size: 64 MB, ..."
static void read_heap_address(GcMessages *messages, Match *match) {
    GcText *text = &match->message.text;
    int64_t megabytes;
    if (gc_scan_past(text, "size: ") && gc_scan_integer(text, &megabytes) && gc_scan(text, " MB") &&
        megabytes < (int64_t)GC_LARGEST_SIZE / MEGABYTE)
        messages->output->jvm.heap_max = megabytes * MEGABYTE;
}

static void read_region_size(GcMessages *messages, Match *match) {
    // It is written only at the start, and in JDK 11 before the collector's name.
    read_jvm_start(messages, match);
    int64_t size;
    if (gc_scan_size(&match->message.text, &size) && size <= 512 * MEGABYTE) messages->region_size = size;
}

#define SIGN(collector) .sign = {collector, GC_SIGN_STRONG}
#define STATES(collector) .sign = {collector, GC_SIGN_STATED}, .loose = true
#define SPACE(member) read_space, .which = offsetof(GcEvent, member)

// The first row whose text starts the message reads it. Rows with the same first letter stand together.
static const Row ROWS[] = {
    {GC_WORD("Allocation Stall ("), read_failed_allocation, .kind = GC_STALL, .loose = true},
    {GC_WORD("Archive regions: "), read_regions, .which = GC_ARCHIVE},
    {GC_WORD("CMS: "), SPACE(old), SIGN("cms")},
    {GC_WORD("Concurrent Abortable Preclean"), NULL, SIGN("cms")},
    {GC_WORD("Concurrent Mark Continue"), read_zgc_mark_continue, SIGN("zgc")},
    {GC_WORD("Concurrent Sweep"), NULL, SIGN("cms")},
    {GC_WORD("Concurrent Reset Relocation Set"), NULL, SIGN("zgc")},
    {GC_WORD("Concurrent Reset"), read_cms_cycle_end, .kind = GC_PHASE},
    {GC_WORD("Concurrent "), read_concurrent_phase, .kind = GC_PHASE},
    {GC_WORD("DefNew: "), SPACE(young), .sign = {"serial", GC_SIGN_WEAK}},
    {GC_WORD("Eden regions: "), read_regions, .which = GC_EDEN, SIGN("g1")},
    {GC_WORD("Failed to allocate "), read_shenandoah_stall, .kind = GC_STALL, .loose = true},
    {GC_WORD("Full GC"), read_pause, .kind = GC_FULL, SIGN("native-image")},
    {GC_WORD("Garbage Collection"), read_zgc_cycle, .kind = GC_CYCLE, SIGN("zgc")},
    {GC_WORD("Humongous regions: "), read_regions, .which = GC_HUMONGOUS},
    {GC_WORD("Heap Max Capacity: "), .read = read_heap_max, .loose = true},
    {GC_WORD("Heap Region Size: "), .read = read_region_size, .loose = true},
    {GC_WORD("Heap region size: "), .read = read_region_size, .loose = true},
    {GC_WORD("Heap address: "), .read = read_heap_address, .loose = true},
    {GC_WORD("Heap"), .read = read_exit, .loose = true},
    {GC_WORD("Incremental GC"), read_pause, .kind = GC_YOUNG, SIGN("native-image")},
    {GC_WORD("Initializing The Z Garbage Collector"), STATES("zgc")},
    {GC_WORD("Live: "), .read = read_zgc_live},
    {GC_WORD("Metaspace: "), .read = read_metaspace, .loose = true},
    {GC_WORD("Major Collection"), read_zgc_cycle, .kind = GC_CYCLE, SIGN("zgc")},
    {GC_WORD("Minor Collection"), read_zgc_cycle, .kind = GC_YOUNG_CYCLE, SIGN("zgc")},
    {GC_WORD("Max Capacity: "), .read = read_heap_max, .loose = true},
    {GC_WORD("Old regions: "), read_regions, .which = GC_OLD},
    {GC_WORD("Out Of Memory ("), read_failed_allocation, .kind = GC_OUT_OF_MEMORY, .loose = true},
    {GC_WORD("Pause Young"), read_pause, .kind = GC_YOUNG},
    {GC_WORD("Pause Mixed"), read_pause, .kind = GC_MIXED, SIGN("g1")},
    {GC_WORD("Pause Incremental GC"), read_pause, .kind = GC_YOUNG, SIGN("native-image")},
    {GC_WORD("Pause Full GC"), read_pause, .kind = GC_FULL, SIGN("native-image")},
    {GC_WORD("Pause Full"), read_pause, .kind = GC_FULL},
    {GC_WORD("Pause Remark"), read_pause, .kind = GC_REMARK},
    {GC_WORD("Pause Cleanup"), read_pause, .kind = GC_PHASE, SIGN("g1")},
    {GC_WORD("Pause Initial Mark"), read_initial_mark, .kind = GC_PHASE},
    {GC_WORD("Pause Degenerated"), read_pause, .kind = GC_DEGENERATED, SIGN("shenandoah")},
    {GC_WORD("Pause Init "), read_pause, .kind = GC_PHASE, SIGN("shenandoah")},
    {GC_WORD("Pause Final "), read_pause, .kind = GC_PHASE, SIGN("shenandoah")},
    {GC_WORD("Pause Mark Start"), read_pause, .kind = GC_PHASE, SIGN("zgc")},
    {GC_WORD("Pause Mark End"), read_pause, .kind = GC_PHASE, SIGN("zgc")},
    {GC_WORD("Pause Relocate Start"), read_pause, .kind = GC_PHASE, SIGN("zgc")},
    // At debug level ZGC logs the parts of a pause in the form of a pause.
    {GC_WORD("Pause Roots"), .read = NULL},
    {GC_WORD("Pause Weak Roots"), .read = NULL},
    {GC_WORD("Pause Mark Try Complete"), .read = NULL},
    {GC_WORD("Pause Remap TLABS"), .read = NULL},
    {GC_WORD("Pause Retire TLABS"), .read = NULL},
    {GC_WORD("Pause "), read_pause, .kind = GC_PHASE},
    {GC_WORD("PSYoungGen: "), SPACE(young), SIGN("parallel")},
    {GC_WORD("PSOldGen: "), SPACE(old), SIGN("parallel")},
    {GC_WORD("ParOldGen: "), SPACE(old), SIGN("parallel")},
    {GC_WORD("ParNew: "), SPACE(young), .sign = {"cms", GC_SIGN_WEAK}},
    {GC_WORD("Promotion failed"), .read = read_promotion_failure, .loose = true},
    {GC_WORD("Reclaimed: "), .read = read_zgc_reclaimed},
    {GC_WORD("Relocation Stall ("), read_relocation_stall, .kind = GC_STALL, .loose = true},
    {GC_WORD("Survivor regions: "), read_regions, .which = GC_SURVIVOR},
    {GC_WORD("Tenured: "), SPACE(old), SIGN("serial")},
    {GC_WORD("To-space exhausted"), .read = read_evacuation_failure},
    {GC_WORD("User="), .read = read_cpu_times},
    {GC_WORD("Used: "), .read = read_zgc_used},
    {GC_WORD("Using Serial"), STATES("serial")},
    {GC_WORD("Using ParNew"), STATES("parnew")},
    {GC_WORD("Using Parallel"), STATES("parallel")},
    {GC_WORD("Using Concurrent Mark Sweep"), STATES("cms")},
    {GC_WORD("Using G1"), STATES("g1")},
    {GC_WORD("Using The Z Garbage Collector"), STATES("zgc")},
    {GC_WORD("Using Shenandoah"), STATES("shenandoah")},
    {GC_WORD("Using Mark Sweep"), STATES("marksweep")},
    {GC_WORD("Using Semispace"), STATES("semispace")},
    {GC_WORD("Using Mark Compact"), STATES("markcompact")},
    {GC_WORD("Version: "), .read = read_version, .loose = true},
};

bool gc_messages_read(GcMessages *messages, GcMessage message) {
    Match match = {.message = message};
    GcText *text = &match.message.text;
    if (message.id != GC_UNKNOWN) gc_ids_see(&messages->ids, message.id, messages->output);
    if (gc_text_length(*text) > 3 && text->at[1] == ':' && strchr("YyO", *text->at)) {
        match.generation = *text->at;
        text->at += 2;
    }
    gc_skip_spaces(text);
    match.start = text->at;
    char first = gc_peek(*text);
    if (first < 'A' || first > 'Z') return false;
    for (const Row *row = messages->first_rows[first - 'A'];
         row && row < ROWS + COUNT_OF(ROWS) && *row->start.text == first; row++) {
        if (!(message.of_collection || row->loose) || !gc_scan_word(text, row->start)) continue;
        if (row->sign.strength == GC_SIGN_STATED && !gc_is_at_message_end(*text)) return false;
        match.row = row;
        // A JVM that names its collector has just started, and the name is not the last run's.
        if (row->sign.strength == GC_SIGN_STATED) read_jvm_start(messages, &match);
        gc_output_sign(messages->output, row->sign);
        if (row->read) row->read(messages, &match);
        return true;
    }
    GcText name;
    double seconds;
    if (message.id == GC_UNKNOWN || !gc_scan_phase(*text, &name, &seconds)) return false;
    gc_phase_offer(&draft_for(messages, &match)->event, name, seconds);
    return true;
}

GcMessages *gc_messages_create(GcOutput *output) {
    GcMessages *messages = memory_new(1, sizeof *messages);
    messages->output = output;
    messages->cycle_start = (GcStamp){NAN, NAN};
    gc_draft_clear(&messages->draft, GC_UNKNOWN);
    gc_draft_clear(&messages->major, GC_UNKNOWN);
    for (size_t i = COUNT_OF(ROWS); i-- > 0;) messages->first_rows[*ROWS[i].start.text - 'A'] = &ROWS[i];
    return messages;
}

void gc_messages_destroy(GcMessages *messages) {
    free(messages);
}
