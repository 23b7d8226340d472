#include "analyzer/evidence/runs.h"

#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum {
    MOST_RUNS = 64,
    START_SLACK_SECONDS = 10, // The JVM, its process and its first thread each start at their own time.
    ZONE_STEP_SECONDS = 15 * 60,
    WIDEST_ZONE_SECONDS = 14 * 3600,
};

typedef struct {
    JvmIdentity jvm;
    bool is_local;   // as DATE_LOCAL
    double end_date; // of a JVM that crashed, or else 0
    double date;     // at which it is known to have run, or 0
    size_t weight;
} Run;

static Run run_of(const Source *source) {
    bool has_ended = source->kind == SOURCE_CRASH_LOG && source->date_kind <= DATE_LOCAL;
    return (Run){source->jvm, source->date_kind != DATE_STATED, has_ended ? source->date : 0,
                 source->date_kind == DATE_STATED && source->kind != SOURCE_DUMP ? fmax(source->date, 0) : 0,
                 1};
}

static bool shares_a_pid(const JvmIdentity *a, const JvmIdentity *b) {
    return a->pid == b->pid || a->pid == b->inner_pid || a->inner_pid == b->pid;
}

static bool started_together(const Run *a, const Run *b) {
    double gap = fabs(a->jvm.start_date - b->jvm.start_date);
    if ((a->is_local || b->is_local) && gap < 2 * WIDEST_ZONE_SECONDS)
        gap = fabs(remainder(gap, ZONE_STEP_SECONDS));
    return gap <= START_SLACK_SECONDS;
}

static long feature_of(const char *version) {
    return strtol(text_starts_with(version, "1.") ? version + 2 : version, NULL, 10);
}

typedef enum { SAME_RUN, OTHER_START, OTHER_TIME, OTHER_PID, OTHER_VERSION } Difference;

static bool ran_outside(const Run *own, const Run *other) {
    double slack = START_SLACK_SECONDS + (other->is_local ? WIDEST_ZONE_SECONDS : 0);
    return own->date > 0 && (own->date < other->jvm.start_date - slack ||
                             (other->end_date > 0 && own->date > other->end_date + slack));
}

static Difference difference_of(const Run *a, const Run *b) {
    const JvmIdentity *x = &a->jvm, *y = &b->jvm;
    if (x->java_version && y->java_version && feature_of(x->java_version) != feature_of(y->java_version))
        return OTHER_VERSION;
    bool has_starts = x->start_date > 0 && y->start_date > 0;
    if (has_starts && !started_together(a, b)) return OTHER_START;
    if (!has_starts && (ran_outside(a, b) || ran_outside(b, a))) return OTHER_TIME;
    // A JVM in a container has one pid inside and another outside.
    bool may_be_contained =
        has_starts && fabs(x->start_date - y->start_date) < 1 && MIN(x->pid, y->pid) < 1000;
    return x->pid && y->pid && !shares_a_pid(x, y) && !may_be_contained ? OTHER_PID : SAME_RUN;
}

static void join(Run *run, const Run *more) {
    JvmIdentity *jvm = &run->jvm;
    if (!jvm->pid || (!jvm->inner_pid && more->jvm.inner_pid)) {
        jvm->pid = more->jvm.pid;
        jvm->inner_pid = more->jvm.inner_pid;
    }
    if (more->jvm.start_date > 0 && (jvm->start_date <= 0 || (run->is_local && !more->is_local))) {
        jvm->start_date = more->jvm.start_date;
        run->is_local = more->is_local;
    }
    if (!jvm->java_version) jvm->java_version = more->jvm.java_version;
    run->end_date = fmax(run->end_date, more->end_date);
    if (run->date == 0) run->date = more->date;
    run->weight += more->weight;
}

// What shows that the run did not write the dump, which may be NULL.
static const char *against_dump(const Run *run, const Source *dump, Arena *arena) {
    if (!dump || dump->date_kind != DATE_STATED) return NULL;
    double slack = START_SLACK_SECONDS + (run->is_local ? WIDEST_ZONE_SECONDS : 0);
    if (run->jvm.start_date > dump->date + slack)
        return arena_format(arena, "its JVM started %s after the dump",
                            text_duration(run->jvm.start_date - dump->date).text);
    if (run->end_date > 0 && run->end_date < dump->date - slack)
        return arena_format(arena, "its JVM ended %s before the dump",
                            text_duration(dump->date - run->end_date).text);
    return NULL;
}

static const char *against_run(const Run *own, const Run *chosen, Arena *arena) {
    double gap = own->jvm.start_date - chosen->jvm.start_date;
    switch (difference_of(own, chosen)) {
    case OTHER_START:
        return arena_format(arena, "its JVM started %s %s that of the other files",
                            text_duration(fabs(gap)).text, gap > 0 ? "after" : "before");
    case OTHER_TIME: return "by its time it is of another run than the other files";
    case OTHER_PID:
        return arena_format(arena, "it is of process %" PRIu64 ", and the other files are of %" PRIu64,
                            own->jvm.pid, chosen->jvm.pid);
    case OTHER_VERSION:
        return arena_format(arena, "it is of Java %ld, and the other files are of Java %ld",
                            feature_of(own->jvm.java_version), feature_of(chosen->jvm.java_version));
    default: return NULL;
    }
}

static bool is_weighed(const Source *source) {
    // An earlier dump may well be of an earlier run.
    return !source->set_aside && source->kind != SOURCE_BASELINE;
}

static size_t count_own_classes(const Measurements *measurements, const Histogram *histogram,
                                const Map *among) {
    size_t count = 0;
    for (size_t i = 0; i < histogram->rows.count; i++)
        count += map_has(&measurements->own_classes, histogram->rows.items[i].name) &&
                 (!among || map_has(among, histogram->rows.items[i].name));
    return count;
}

// jmap prints no pid, so only their classes can show that histograms are of two programs. The middle one is
// taken as right.
static void compare_classes(Measurements *measurements) {
    Source *sources = measurements->sources.items;
    ARRAY(const Histogram *) whole = {0};
    for (size_t i = 0; i < measurements->histograms.count; i++) {
        const Histogram *histogram = &measurements->histograms.items[i];
        if (!histogram->is_partial && !sources[histogram->source].set_aside) ARRAY_PUSH(&whole, histogram);
    }
    if (whole.count == 0) return;
    const Histogram *middle = whole.items[whole.count / 2];
    Map its = {0};
    for (size_t i = 0; i < middle->rows.count; i++) map_put(&its, middle->rows.items[i].name, 0);
    size_t its_count = count_own_classes(measurements, middle, NULL);
    for (size_t i = 0; i < whole.count; i++) {
        Source *source = &sources[whole.items[i]->source];
        if (!source->jvm.pid && 2 * count_own_classes(measurements, whole.items[i], &its) <
                                    MIN(its_count, count_own_classes(measurements, whole.items[i], NULL)))
            source->set_aside = "its classes are those of another program";
    }
    map_destroy(&its);
    free(whole.items);
}

void runs_choose(Measurements *measurements) {
    Source *first = measurements->sources.items;
    size_t source_count = measurements->sources.count, count = 0;
    Arena *arena = &measurements->arena;
    const Source *dump = NULL;
    for (size_t i = 0; i < source_count; i++)
        if (first[i].kind == SOURCE_DUMP && !first[i].set_aside) dump = &first[i];
    Run runs[MOST_RUNS] = {0}, *chosen = runs;
    if (dump && dump->jvm.pid) {
        runs[count] = run_of(dump);
        runs[count++].weight = source_count;
    }
    // Those that have both of a JVM's pids go first, so that the others can meet in them.
    for (size_t turn = 0; turn < 2 * source_count; turn++) {
        size_t i = turn % source_count;
        if ((first[i].jvm.inner_pid > 0) != (turn < source_count)) continue;
        Run own = run_of(&first[i]);
        if (!is_weighed(&first[i]) || (first[i].set_aside = against_dump(&own, dump, arena))) continue;
        if (!own.jvm.pid && own.jvm.start_date <= 0 && !own.jvm.java_version) continue;
        size_t k = 0;
        while (k < count && difference_of(&runs[k], &own) != SAME_RUN) k++;
        if (k == MOST_RUNS) continue;
        count = MAX(count, k + 1);
        join(&runs[k], &own);
    }
    for (Run *run = runs; run < runs + count; run++)
        if (run->weight >= chosen->weight) chosen = run;
    for (size_t i = 0; i < source_count; i++) {
        Run own = run_of(&first[i]);
        // A cgroup outlives its processes.
        if (is_weighed(&first[i]) && first[i].kind != SOURCE_CGROUP)
            first[i].set_aside = against_run(&own, chosen, arena);
    }
    measurements->jvm = chosen->jvm;
    compare_classes(measurements);
}
