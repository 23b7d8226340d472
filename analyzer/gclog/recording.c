#include "analyzer/gclog/recording.h"

#include "analyzer/gclog/aside.h"
#include "analyzer/jfr/jvm.h"
#include "base/text.h"

typedef struct {
    const char *name; // As a recording has it.
    GcKind kind;      // GC_REMARK for a cycle of which a log shows only the pauses.
    GcSign sign;
} Collector;

// JDK 8 calls the full collections of G1 and CMS SerialOld too.
static const Collector COLLECTORS[] = {
    {"DefNew", GC_YOUNG, {"serial", GC_SIGN_WEAK}},
    {"SerialOld", GC_FULL, {"serial", GC_SIGN_WEAK}},
    {"ParNew", GC_YOUNG, {"cms", GC_SIGN_WEAK}},
    {"ConcurrentMarkSweep", GC_REMARK, {"cms", GC_SIGN_STRONG}},
    {"ParallelScavenge", GC_YOUNG, {"parallel", GC_SIGN_STRONG}},
    {"ParallelOld", GC_FULL, {"parallel", GC_SIGN_STRONG}},
    {"PSMarkSweep", GC_FULL, {"parallel", GC_SIGN_STRONG}},
    {"G1New", GC_YOUNG, {"g1", GC_SIGN_STRONG}},
    {"G1Old", GC_REMARK, {"g1", GC_SIGN_STRONG}},
    {"G1Full", GC_FULL, {"g1", GC_SIGN_STRONG}},
    {"Z", GC_CYCLE, {"zgc", GC_SIGN_STRONG}},
    {"ZGC Major", GC_CYCLE, {"zgc", GC_SIGN_STRONG}},
    {"ZGC Minor", GC_YOUNG_CYCLE, {"zgc", GC_SIGN_STRONG}},
    {"Shenandoah", GC_CYCLE, {"shenandoah", GC_SIGN_STRONG}},
};

// The pauses that are more than a phase, by how their names start. Shenandoah's "Pause Final Mark" is not.
static const struct {
    const char *start;
    GcKind kind;
} PAUSES[] = {
    {"Pause Remark", GC_REMARK}, {"Remark", GC_REMARK},           {"Final Mark", GC_REMARK},
    {"Pause Full", GC_FULL},     {"Pause Degen", GC_DEGENERATED},
};

static const Collector *find_collector(const GcLabel *name) {
    for (size_t i = 0; i < COUNT_OF(COLLECTORS); i++)
        if (strcmp(COLLECTORS[i].name, name->text) == 0) return &COLLECTORS[i];
    return NULL;
}

static GcText text_of(const GcLabel *label) {
    return (GcText){label->text, label->text + strlen(label->text)};
}

static void learn_jvm(GcOutput *output, const GcJvm *jvm) {
    const Collector *old = find_collector(&jvm->collector);
    // The Serial collector's old generation also serves under other young ones.
    if (old) gc_output_sign(output, old->sign);
    if (jvm->version.text[0]) output->jvm.version = jvm->version;
    if (jvm->heap_max > 0) output->jvm.heap_max = jvm->heap_max;
    if (jvm->metaspace_max > 0) output->jvm.metaspace_max = jvm->metaspace_max;
}

static void apply_cause(GcOutput *output, GcEvent *event) {
    GcLabel cause = event->cause;
    gc_aside_apply(output, event, text_of(&cause), false);
}

// A recording may list only the small phases of a pause, and then none of them explains it.
static void set_phase(GcEvent *pause, const GcEvent *collection) {
    const double least_share = 0.2;
    double share = collection->phase_duration / pause->duration;
    bool explains = share >= least_share && share <= 1;
    pause->phase = explains ? collection->phase : GC_BLANK_EVENT.phase;
    pause->phase_duration = explains ? collection->phase_duration : NAN;
}

static void complete_pause(GcOutput *output, GcEvent *pause, GcRecordedCollection *collection) {
    GcLabel name = pause->name;
    GcText text = text_of(&name);
    bool is_young = gc_aside_is_among(text, GC_NAME_YOUNG);
    for (size_t i = 0; i < COUNT_OF(PAUSES); i++)
        if (text_starts_with(name.text, PAUSES[i].start)) pause->kind = PAUSES[i].kind;
    collection->has_pauses = true;
    collection->has_marked |= text_starts_with(name.text, "Pause Final Mark");
    collection->is_young |= is_young;
    collection->is_old |= gc_aside_is_among(text, GC_NAME_OLD);
    pause->name = gc_label(pause->kind == GC_DEGENERATED && is_young ? GC_NAME_YOUNG : "");
    if (pause->kind != GC_PHASE) set_phase(pause, &collection->event);
    if (pause->kind == GC_PHASE) {
        gc_scan(&text, "Pause ");
        const char *aside = strstr(text.at, " (");
        gc_label_set(&pause->name, text.at, (size_t)((aside ? aside : text.end) - text.at));
    } else if (pause->kind != GC_REMARK) {
        pause->heap = collection->event.heap;
        pause->metaspace = collection->event.metaspace;
        if (pause->kind == GC_FULL) pause->cause = collection->event.cause;
        apply_cause(output, pause);
    }
}

// Where the settings leave a cycle's pauses out, only their sum and the longest are known.
static void add_unlisted_pauses(GcRecorded *recorded, const GcRecordedCollection *collection, GcKind kind) {
    enum { MOST_PAUSES = 16 };
    GcEvent pause = GC_BLANK_EVENT;
    pause.id = collection->event.id;
    pause.date = collection->event.date;
    pause.kind = kind;
    double left = collection->paused;
    for (int i = 0; i < MOST_PAUSES && left > 1e-9; i++) {
        pause.duration = fmin(left, collection->longest_pause);
        ARRAY_PUSH(&recorded->others, pause);
        left -= pause.duration;
        pause.date += pause.duration;
        pause.kind = GC_PHASE;
    }
}

static void add_collection(GcRecorded *recorded, GcOutput *output, const GcRecordedCollection *collection) {
    const Collector *collector = find_collector(&collection->collector);
    GcEvent event = collection->event;
    if (isnan(event.duration)) return;
    if (!collector) return gc_output_not_understood(output, 0);
    gc_output_sign(output, collector->sign);
    event.kind = collection->is_mixed ? GC_MIXED : collector->kind;
    apply_cause(output, &event);
    if (event.kind <= GC_FULL) {
        event.duration = gc_or_zero(collection->paused);
        set_phase(&event, &collection->event);
        ARRAY_PUSH(&recorded->others, event);
        return;
    }
    if (!collection->has_pauses)
        add_unlisted_pauses(recorded, collection, event.kind == GC_REMARK ? GC_REMARK : GC_PHASE);
    // A cycle of Shenandoah that was given up tells no floor, and one in a single pause is that pause.
    bool is_shenandoah = strcmp(collector->sign.collector, "shenandoah") == 0;
    if (event.kind == GC_REMARK || collection->was_given_up ||
        (is_shenandoah && collection->has_pauses && !collection->has_marked))
        return;
    if (collection->is_young && !collection->is_old) event.kind = GC_YOUNG_CYCLE;
    if (collection->is_old) event.name = gc_label(GC_NAME_OLD);
    event.user = event.system = event.real = event.phase_duration = NAN;
    event.phase = GC_BLANK_EVENT.phase;
    ARRAY_PUSH(&recorded->others, event);
}

static double end_of(const GcEvent *event) {
    return gc_or_zero(event->date) + gc_or_zero(event->duration);
}

static int compare_ends(const void *left, const void *right) {
    const GcEvent *a = left, *b = right;
    return end_of(a) != end_of(b) ? COMPARE(end_of(a), end_of(b)) : COMPARE(a->kind, b->kind);
}

static void pass_on(GcRecorded *recorded, GcOutput *output, double origin) {
    for (size_t i = 0; i < recorded->others.count; i++) {
        GcEvent *pause = &recorded->others.items[i];
        if (pause->kind != GC_PHASE) continue;
        bool takes_over = !gc_aside_is_among(text_of(&pause->name), "Outside of Cycle");
        complete_pause(output, pause, gc_recorded_collection(recorded, pause->id));
        if (pause->kind == GC_DEGENERATED && takes_over)
            gc_recorded_collection(recorded, pause->id - 1)->was_given_up = true;
    }
    for (size_t i = 0; i < recorded->collections.count; i++)
        add_collection(recorded, output, &recorded->collections.items[i]);
    ARRAY_SORT(&recorded->others, compare_ends);
    for (size_t i = 0; i < recorded->others.count; i++) {
        GcEvent *event = &recorded->others.items[i];
        if (isnan(event->date) || (gc_is_pause(event->kind) && isnan(event->duration))) continue;
        event->time = event->date - origin;
        // A recording is of a span that the user chose, and always lacks the JVM's very first collections.
        output->run.first_id = 0;
        gc_output_event(output, event);
    }
    gc_recorded_keep_unfinished(recorded);
}

static bool read_chunk(GcRecording *recording, GcOutput *output, JfrReader *reader, const JfrChunk *chunk) {
    const double slack = 1;
    GcRecorded *recorded = &recording->recorded;
    // Another JVM uses the same ids, and its clock started at another time.
    bool goes_on =
        chunk->previous || (recording->has_begun && fabs(jfr_jvm_origin(chunk) - recording->origin) < slack);
    if (!goes_on) gc_recorded_destroy(recorded);
    if (!gc_recorded_read(recorded, reader, output->error)) return false;
    if (!isnan(recorded->jvm_start) && !isnan(recording->jvm_start))
        goes_on = recorded->jvm_start == recording->jvm_start;
    if (!goes_on) gc_output_new_run(output);
    if (goes_on && chunk->start > recording->end + slack)
        gc_skipped_add(&output->notes->late_starts, output->path, 0);
    if (!goes_on || !isnan(recorded->jvm_start)) recording->jvm_start = recorded->jvm_start;
    if (!recording->has_begun) recording->start = chunk->start;
    recording->has_begun = true;
    recording->origin = jfr_jvm_origin(chunk);
    recording->end = chunk->start + chunk->duration;
    learn_jvm(output, &recorded->jvm);
    pass_on(recorded, output, recording->origin);
    return output->error->kind == ERROR_NONE;
}

bool gc_recording_read(GcRecording *recording, GcOutput *output, const GcBlocks *blocks, uint64_t enough) {
    JfrReader *reader = jfr_open(blocks->stream, blocks->text.at, gc_text_length(blocks->text));
    bool ok = true;
    output->line = 0;
    for (const JfrChunk *chunk;
         ok && output->events < enough && (ok = jfr_next_chunk(reader, &chunk, output->error)) && chunk;)
        ok = read_chunk(recording, output, reader, chunk);
    if (ok && !stream_truncated(blocks->stream) && jfr_is_cut(reader))
        gc_skipped_add(&output->notes->truncated_files, output->path, 0);
    if (ok) jfr_check_readable(reader, &recording->unreadable);
    jfr_close(reader);
    return ok;
}

bool gc_recording_refuse_empty(const GcRecording *recording, const char *name, Error *error) {
    if (recording->unreadable.kind != ERROR_NONE) return *error = recording->unreadable, false;
    return error_input(error,
                       "no collections in the flight recording %s\n"
                       "None happened while it ran, or its settings leave out jdk.GarbageCollection, which "
                       "both `default` and `profile` have.",
                       name);
}

void gc_recording_destroy(GcRecording *recording) {
    gc_recorded_destroy(&recording->recorded);
}
