#include "analyzer/views/series.h"

#include "analyzer/heap/names.h"
#include "analyzer/views/heap.h"
#include "analyzer/views/suspects.h"
#include "analyzer/views/verdict.h"

#include <string.h>

enum { MANY_THREADS = 50 };

static DocValue bytes_of(double amount) {
    return doc_bytes((uint64_t)fmin(fmax(amount, 0), 0x1p62));
}

// Two reports of one moment are no series.
static bool is_over_time(const Trend *trend) {
    enum { LEAST_SECONDS = 2 };
    return trend->count > 1 && !(trend->seconds < LEAST_SECONDS) &&
           (trend->count > 2 || trend_gain(trend) != 0);
}

static DocValue gain_of(const Trend *trend) {
    return trend->count > 1 ? doc_bytes_delta((int64_t)trend_gain(trend)) : doc_blank();
}

static DocValue shape_for_people(const Trend *trend) {
    static const char *const WORDS[TREND_SHAPE_COUNT] = {NULL,      "level", "has settled",
                                                         "slowing", "rose",  "climbs"};
    return WORDS[trend->shape] && is_over_time(trend) ? doc_text(WORDS[trend->shape]) : doc_blank();
}

static DocValue rate_for_people(const Trend *trend, Arena *arena) {
    return trend->shape >= TREND_SLOWING && trend->rate > 0
               ? doc_text(measured_rate_text(trend->rate, false, arena))
               : doc_blank();
}

// ---- The verdict

// What else looks the same without a dump.
static const char *rival_of_leak(const SeriesDiagnosis *diagnosis) {
    if (diagnosis->verdict.confidence > CONFIDENCE_LOW) return "";
    if (diagnosis->situation.ran_out) return ", or a need for more";
    return diagnosis->verdict.area == AREA_THREADS ? ", or a pool that is still filling"
                                                   : ", or a cache that is still filling";
}

static void add_headline(DocNode *section, const SeriesDiagnosis *diagnosis, Arena *arena) {
    const Verdict *verdict = &diagnosis->verdict;
    const char *title = VERDICT_TITLES[verdict->kind], *confidence = CONFIDENCE_NAMES[verdict->confidence],
               *area = verdict->area == AREA_NONE ? "" : AREA_LABELS[verdict->area], *what = "";
    DocTone tone = VERDICT_TONES[verdict->kind];
    if (verdict->area == AREA_HEAP && diagnosis->classes.count > 0)
        what =
            arena_format(arena, ": `%s` objects pile up", name_simple(diagnosis->classes.items->class->name));
    const SampledSuspect *sampled = diagnosis->sampled.count > 0 && diagnosis->sampled.items->accumulates
                                        ? diagnosis->sampled.items
                                        : NULL;
    if (verdict->area == AREA_HEAP && sampled && !*what)
        what = sampled->owner
                   ? arena_format(arena, ": `%s` grows", name_simple_member(sampled->owner))
                   : arena_format(arena, ": `%s` objects pile up", name_simple(sampled->class_name));
    if (verdict->area == AREA_THREADS && diagnosis->threads.count > 0)
        what = arena_format(arena, ": `%s` threads pile up", diagnosis->threads.items->name);
    if (verdict->kind == VERDICT_HEALTHY && verdict->confidence == CONFIDENCE_LOW)
        doc_headline(section, "summary", TONE_PLAIN,
                     "No sign of a leak, but one cannot be ruled out (low confidence)");
    else if (verdict->kind == VERDICT_HEALTHY)
        doc_headline(section, "summary", tone, "%s (%s confidence)", title, confidence);
    else if (verdict->kind == VERDICT_LEAK)
        doc_headline(section, "summary", tone, "%s of %s%s%s (%s confidence)", title, area,
                     rival_of_leak(diagnosis), what, confidence);
    else if (verdict->kind == VERDICT_OVERFLOW)
        doc_headline(section, "summary", tone, "%s of %s (%s confidence)", title, area, confidence);
    else if (diagnosis->situation.ran_out || diagnosis->measurements->crash.kind == CRASH_NATIVE)
        doc_headline(section, "summary", tone, "%s: it ran out of %s, and what is here does not show why",
                     title, area);
    else if (verdict->weighing.margin > 0 && *area)
        doc_headline(section, "summary", tone, "%s: the use of %s grew, which may or may not go on", title,
                     area);
    else
        doc_headline(section, "summary", tone, "%s: what is here does not decide it", title);
}

void view_series_rate(DocNode *verdict, const Measured *measured) {
    bool climbs = measured && measured->trend.shape == TREND_CLIMB;
    doc_field(verdict, "rate", NULL, climbs ? doc_real(measured->trend.rate) : doc_null());
    doc_field(verdict, "rate_unit", NULL,
              doc_text(!climbs                            ? NULL
                       : measured_rate_is_count(measured) ? "count/s"
                                                          : "bytes/s"));
    doc_field(verdict, "time_left", NULL, climbs ? doc_seconds(measured->trend.time_left) : doc_null());
}

static void add_class_figures(DocNode *item, const ClassTrend *class) {
    doc_field(item, "count", NULL, doc_count(class->last_objects));
    doc_field(item, "bytes", NULL, bytes_of(class->bytes.last));
    doc_field(item, "growth", NULL, gain_of(&class->bytes));
    doc_field(item, "rate", NULL, doc_rate(class->bytes.rate));
}

// Either may be NULL.
static void add_heap_suspect(DocNode *list, const ClassTrend *class, const SampledSuspect *sampled,
                             Arena *arena) {
    const char *name = class ? class->name : sampled->class_name,
               *summary =
                   class ? arena_format(arena, "%s, from %s to %s objects", name,
                                        text_count(class->first_objects).text,
                                        text_count(class->last_objects).text)
                         : arena_format(arena, "%s, with %s of the old object samples%s", name,
                                        text_percent(sampled->share).text,
                                        sampled->accumulates ? ", made all through the recording" : "");
    if (sampled && sampled->owner)
        summary = arena_format(arena, "%s, held by %s", summary, name_simple_member(sampled->owner));
    DocNode *item = doc_item(list, TONE_PLAIN, "%s", summary);
    doc_field(item, "class", NULL, doc_name(name));
    doc_field(item, "owner", NULL, doc_name(sampled ? sampled->owner : NULL));
    doc_field(item, "area", NULL, doc_text(AREA_NAMES[AREA_HEAP]));
    doc_field(item, "summary", NULL, doc_text(summary));
    if (class) add_class_figures(item, class);
    if (sampled) view_sampled_sites(item, &sampled->sites);
}

static const SampledSuspect *sampled_of(const SeriesDiagnosis *diagnosis, const ClassTrend *class) {
    for (size_t i = 0; i < diagnosis->sampled.count; i++)
        if (strcmp(diagnosis->sampled.items[i].class_name, class->name) == 0)
            return &diagnosis->sampled.items[i];
    return NULL;
}

// Histograms count every object, so with them a recording only adds the owner and the line.
static void add_heap_suspects(DocNode *list, const SeriesDiagnosis *diagnosis, uint64_t top, Arena *arena) {
    for (size_t i = 0; i < MIN(diagnosis->classes.count, top); i++) {
        const ClassTrend *class = diagnosis->classes.items[i].class;
        add_heap_suspect(list, class, sampled_of(diagnosis, class), arena);
    }
    for (size_t i = 0; i < MIN(diagnosis->sampled.count, top) && diagnosis->classes.count == 0; i++)
        add_heap_suspect(list, NULL, &diagnosis->sampled.items[i], arena);
}

static void add_thread_suspect(DocNode *list, const ThreadSuspect *group) {
    DocNode *item = doc_item(list, TONE_PLAIN, "%s", group->name);
    doc_field(item, "class", NULL, doc_null());
    doc_field(item, "area", NULL, doc_text(AREA_NAMES[AREA_THREADS]));
    doc_field(item, "count", NULL, doc_count(group->last));
    doc_field(item, "name", NULL, doc_text(group->name));
    doc_field(item, "owner", NULL, doc_name(group->frame));
}

void view_series_verdict(DocNode *parent, const SeriesDiagnosis *diagnosis, uint64_t top) {
    const Verdict *verdict = &diagnosis->verdict;
    Arena arena = {0};
    DocNode *section = doc_section(parent, "verdict", "");
    add_headline(section, diagnosis, &arena);
    bool is_sampled =
        verdict->area == AREA_HEAP && diagnosis->sampled.count > 0 && diagnosis->sampled.items->accumulates;
    view_verdict_body(section, verdict, is_sampled ? diagnosis->sampled.items->owner : NULL,
                      &diagnosis->areas[verdict->area == AREA_NONE ? AREA_HEAP : verdict->area].facts);
    view_series_rate(section, series_diagnosis_subject(diagnosis));
    // Without a recording, the tables of view_series() tell people more.
    DocNode *list = doc_list(parent, "suspects", diagnosis->sampled.count > 0 ? "Suspects" : NULL);
    doc_main_rows(list);
    bool has_threads = verdict->area == AREA_THREADS && diagnosis->threads.count > 0;
    if (has_threads) add_thread_suspect(list, diagnosis->threads.items);
    add_heap_suspects(list, diagnosis, top - has_threads, &arena);
    arena_destroy(&arena);
}

// ---- The tables

static void add_classes(DocNode *parent, const SeriesDiagnosis *diagnosis, uint64_t top, Arena *arena) {
    const Trends *trends = &diagnosis->trends;
    if (trends->class_count == 0) return;
    bool is_series = trends->histograms.count > 1;
    DocNode *table = NULL;
    const ClassTrend *first = diagnosis->classes.count > 0 ? diagnosis->classes.items->class : NULL;
    for (size_t i = 0, shown = 0; i < trends->class_count; i++) {
        const ClassTrend *class = &trends->classes[i];
        const Trend *trend = &class->bytes;
        if ((shown >= top && class != first) ||
            (is_series && (trend->shape == TREND_LEVEL || trend_gain(trend) <= 0)))
            continue;
        if (shown++ == 0)
            table = DOC_TABLE(parent, "classes", is_series ? "Classes that grew" : "Largest classes",
                              {"growth", "Growth"}, {"rate", NULL}, {NULL, "Rate"}, {"shape", NULL},
                              {NULL, "Trend"}, {"instances_before", is_series ? "Objects before" : NULL},
                              {"instances", is_series ? "Now" : "Objects"}, {"bytes", "Size"},
                              {"class", "Class"});
        DOC_ROW(table, gain_of(trend), doc_rate(trend->rate), rate_for_people(trend, arena),
                doc_text(TREND_SHAPE_NAMES[trend->shape]), shape_for_people(trend),
                doc_count(class->first_objects), doc_count(class->last_objects), bytes_of(trend->last),
                doc_name(class->name));
    }
}

static void add_threads(DocNode *parent, const SeriesDiagnosis *diagnosis, uint64_t top) {
    if (diagnosis->threads.count == 0) return;
    const ThreadSuspect *groups = diagnosis->threads.items;
    bool has_changed = groups->last > groups->first,
         is_shown =
             has_changed || groups->last >= MANY_THREADS || diagnosis->verdict.kind == VERDICT_INCONCLUSIVE;
    DocNode *table = DOC_TABLE(parent, "thread_groups", is_shown ? "Threads" : NULL,
                               {"count_before", has_changed ? "Before" : NULL}, {"count", "Threads"},
                               {"name", "Name"}, {"frame", "In"});
    for (size_t i = 0; i < MIN(diagnosis->threads.count, top); i++)
        DOC_ROW(table, doc_count(groups[i].first), doc_count(groups[i].last), doc_text(groups[i].name),
                groups[i].frame ? doc_name(groups[i].frame) : doc_blank());
}

static void add_part(DocNode *table, const char *name, const Trend *trend, const char *figure, Arena *arena) {
    DOC_ROW(table, doc_text(name), bytes_of(trend->last),
            trend->limit > 0 ? bytes_of(trend->limit) : doc_blank(),
            is_over_time(trend) ? gain_of(trend) : doc_blank(), doc_rate(trend->rate),
            rate_for_people(trend, arena), doc_text(TREND_SHAPE_NAMES[trend->shape]), shape_for_people(trend),
            doc_text(figure));
}

static void add_account(DocNode *parent, const Account *account, Arena *arena) {
    static const char *const FIGURES[] = {"resident", "committed", "in use", "estimated", "the rest"};
    const Trend *rest = &account->parts[PART_UNEXPLAINED].trend;
    if (account->total.count == 0 && !account->is_tracked) return;
    DocNode *section = doc_section(parent, "process", "The process's memory");
    doc_field(section, "resident", NULL, account->total.count ? bytes_of(account->total.last) : doc_null());
    doc_field(section, "limit", NULL, account->total.limit > 0 ? bytes_of(account->total.limit) : doc_null());
    doc_field(section, "unexplained", NULL, rest->count ? bytes_of(rest->last) : doc_null());
    DocNode *table = DOC_TABLE(section, "rows", "", {"area", "Area"}, {"bytes", "Size"}, {"limit", "Limit"},
                               {"growth", "Growth"}, {"rate", NULL}, {NULL, "Rate"}, {"shape", NULL},
                               {NULL, "Trend"}, {"figure", "Figure"});
    for (Part part = 0; part < PART_COUNT; part++)
        if (account->parts[part].trend.count > 0)
            add_part(table, PART_NAMES[part], &account->parts[part].trend,
                     FIGURES[account->parts[part].figure], arena);
    if (account->total.count > 0)
        add_part(table, "total", &account->total, account->is_of_container ? "container" : "resident", arena);
}

static void add_chart(DocNode *parent, const Measurements *measurements) {
    static const struct {
        Level level;
        const char *label;
    } LINES[] = {{LEVEL_RESIDENT, "resident"},
                 {LEVEL_HEAP_COMMITTED, "heap committed"},
                 {LEVEL_HEAP_FLOOR, "heap after GC"},
                 {LEVEL_METASPACE, "metaspace"},
                 {LEVEL_DIRECT, "direct"}};
    DocNode *chart = NULL;
    Arena arena = {0};
    double start = 0;
    for (size_t i = 0; i < COUNT_OF(LINES); i++) {
        Series points =
            shape_comparable(&measurements->levels[LINES[i].level], measurements->sources.items, &arena);
        if (points.count < 3 || measurements->sources.items[points.items->source].date_kind != DATE_STATED)
            continue;
        if (!chart)
            start = points.items->date, chart = doc_chart(parent, "Memory over time", DOC_SECONDS, DOC_BYTES);
        DocNode *line = doc_series(chart, LINES[i].label, SERIES_LINE);
        for (size_t k = 0; k < points.count; k++)
            if (points.items[k].date >= start)
                doc_point(line, points.items[k].date - start, (double)points.items[k].value);
    }
    arena_destroy(&arena);
}

// The few collections of a crash log seldom decide anything, but a reader wants to see them.
static void add_crash(DocNode *parent, const Measurements *measurements) {
    static const char *const KINDS[] = {NULL, "heap", "metaspace", "native", "threads", "other"};
    if (measurements->crash.kind == CRASH_NONE) return;
    DocNode *section = doc_section(parent, "crash", ""), *table = NULL;
    doc_field(section, "kind", NULL, doc_text(KINDS[measurements->crash.kind]));
    doc_field(section, "cause", NULL, doc_text(measurements->crash.cause));
    const Series *floor = &measurements->levels[LEVEL_HEAP_FLOOR];
    for (size_t i = 0; i < floor->count; i++) {
        const Source *source = &measurements->sources.items[floor->items[i].source];
        if (source->kind != SOURCE_CRASH_LOG) continue;
        if (!table)
            table = DOC_TABLE(section, "collections", "The last collections",
                              {"seconds_before", "Before the crash"}, {"heap_after", "Heap after"},
                              {"full", "Full"});
        DOC_ROW(table, doc_seconds(fmax(0, source->date - floor->items[i].date)),
                doc_bytes(floor->items[i].value), doc_boolean(!floor->items[i].has_garbage));
    }
}

void view_series(DocNode *parent, const SeriesDiagnosis *diagnosis, uint64_t top, bool has_charts) {
    Arena arena = {0};
    add_classes(parent, diagnosis, top, &arena);
    add_threads(parent, diagnosis, top);
    add_crash(parent, diagnosis->measurements);
    add_account(parent, &diagnosis->trends.account, &arena);
    if (has_charts) add_chart(parent, diagnosis->measurements);
    arena_destroy(&arena);
}

// ---- diff

void view_histogram_diff(DocNode *parent, const Measurements *measurements, const Trends *trends,
                         uint64_t top) {
    const Histogram *before = measurements->histograms.items, *after = before + 1;
    if (before->has_garbage || after->has_garbage)
        doc_paragraph(parent, "garbage",
                      "These histograms seem to count garbage too, so what grew may only not have been "
                      "collected yet. `jcmd PID GC.class_histogram` counts live objects alone.");
    DocNode *totals = DOC_TABLE(parent, "totals", "", {"total", NULL}, {NULL, "Total"}, {"before", "Before"},
                                {"after", "After"}, {"delta", "Change"});
    DOC_ROW(totals, doc_text("bytes"), doc_text("Heap"), doc_bytes(before->bytes), doc_bytes(after->bytes),
            doc_bytes_delta((int64_t)(after->bytes - before->bytes)));
    DOC_ROW(totals, doc_text("objects"), doc_text("Objects"), doc_count(before->objects),
            doc_count(after->objects), doc_count_delta((int64_t)(after->objects - before->objects)));
    size_t grown = 0;
    while (grown < trends->class_count && trend_gain(&trends->classes[grown].bytes) > 0) grown++;
    DocNode *table =
        DOC_TABLE(parent, "classes", grown ? "Growth by class" : NULL, {"shallow_delta", "Shallow"},
                  {"shallow_before", NULL}, {"shallow_after", NULL}, {"instances_delta", "Instances"},
                  {"instances_before", NULL}, {"instances_after", "Now"}, {"class", "Class"});
    doc_main_rows(table);
    for (size_t i = 0; i < MIN(grown, top); i++) {
        const ClassTrend *class = &trends->classes[i];
        DOC_ROW(table, gain_of(&class->bytes), bytes_of(class->bytes.first), bytes_of(class->bytes.last),
                doc_count_delta((int64_t)(class->last_objects - class->first_objects)),
                doc_count(class->first_objects), doc_count(class->last_objects), doc_name(class->name));
    }
    view_rest(parent, MIN(grown, top), grown, "classes grew");
}
