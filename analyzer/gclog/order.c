#include "analyzer/gclog/order.h"

#include "analyzer/gclog/reader.h"
#include "analyzer/gclog/rotation.h"

typedef struct File File;

struct File {
    GcPlace place;
    GcEvent first;
    double start, end;            // On the best clock that all the files have.
    int64_t highest_id, last_old; // The latter is what the old generation holds at the end.
    double recorded_from;         // The date at which a flight recording begins, or 0.
    bool is_current, has_exit;
    File *overlapped; // An earlier file that holds this one's first event too.
    File *next;       // In its run.
    File *head;       // The first of its run.
    bool run_is_current;
    size_t rank;                // In its run.
    size_t name_rank, age_rank; // How many files have a lower name, and how many are older.
    size_t age_ties;            // How many are just as old, itself among them.
};

typedef enum { BY_DATE, BY_TIME, BY_ID } Clock;

typedef struct {
    GcSources *sources;
    File *files, *end;
    File *file; // The one being read.
    const GcOutput *output;
    Clock clock;
} Survey;

static double reading(const GcEvent *event, Clock clock) {
    return clock == BY_DATE ? event->date : clock == BY_TIME ? event->time : (double)event->id;
}

static bool are_alike(const GcEvent *a, const GcEvent *b) {
    return a->duration == b->duration && a->id == b->id && a->kind == b->kind &&
           (a->time == b->time || (isnan(a->time) && isnan(b->time))) && !(fabs(a->date - b->date) > 0);
}

static void keep_first(void *context, const GcEvent *event, const GcJvm *jvm) {
    (void)jvm;
    Survey *survey = context;
    File *file = survey->file;
    // A first line that is cut off may have lost its clocks, and then the second stands in.
    if (file->place.has_events &&
        !(isnan(file->first.time) && isnan(file->first.date) && !isnan(event->time)))
        return;
    if (!file->place.has_events) file->place.begins_run = survey->output->run.has_header;
    file->place.has_events = true;
    file->first = *event;
}

static void keep_last(void *context, const GcEvent *event, const GcJvm *jvm) {
    (void)jvm;
    Survey *survey = context;
    File *file = survey->file;
    if (survey->output->run.events == 1) file->highest_id = GC_UNKNOWN;
    file->highest_id = MAX(file->highest_id, event->id);
    if (event->old.after != GC_UNKNOWN) file->last_old = event->old.after;
    file->has_exit = event->kind == GC_EXIT;
    if (event->kind < GC_STALL && !isnan(reading(event, survey->clock)))
        file->end = reading(event, survey->clock);
    for (File *later = file + 1; later < survey->end && later->start <= file->end; later++)
        if (are_alike(event, &later->first)) later->overlapped = file;
}

static bool look_at(Survey *survey, File *file, bool whole, Error *error) {
    GcBlocks blocks;
    GcReader reader;
    GcReadNotes ignored = {0};
    gc_reader_start(&reader, (GcSink){whole ? keep_last : keep_first, survey}, &ignored, error);
    reader.output.path = file->place.source->name;
    survey->file = file;
    survey->output = &reader.output;
    bool ok = gc_sources_open(survey->sources, file->place.source, &blocks, error) &&
              gc_reader_read_file(&reader, &blocks, whole ? UINT64_MAX : 2);
    if (ok) gc_reader_flush(&reader);
    if (!file->place.has_events) file->place.begins_run = reader.output.run.has_header;
    file->recorded_from = reader.recording.start;
    survey->output = NULL;
    gc_reader_destroy(&reader);
    gc_blocks_close(&blocks);
    return ok;
}

static int compare_names(const File *a, const File *b) {
    if (a->is_current != b->is_current) return COMPARE(a->is_current, b->is_current);
    return strverscmp(a->place.source->name, b->place.source->name);
}

static int compare_starts(const void *left, const void *right) {
    const File *a = left, *b = right;
    return a->start != b->start ? COMPARE(a->start, b->start) : compare_names(a, b);
}

// Whether names or file times bear out the order by the clock, which saves reading each file to its end.
static bool is_borne_out(const Survey *survey) {
    bool by_name = true, by_age = true;
    for (const File *file = survey->files + 1; file < survey->end; file++) {
        by_name &= compare_names(file - 1, file) < 0;
        by_age &= file[-1].place.source->modified < file->place.source->modified;
        if (file->place.begins_run) return false;
    }
    return by_name || by_age;
}

static void rank_files(const Survey *survey) {
    for (File *file = survey->files; file < survey->end; file++)
        for (const File *other = survey->files; other < survey->end; other++) {
            file->name_rank += compare_names(other, file) < 0;
            file->age_rank += other->place.source->modified < file->place.source->modified;
            file->age_ties += other->place.source->modified == file->place.source->modified;
        }
}

// Two runs of one program have the same ids at much the same times. Then names and file times decide.
static int count_doubts(const File *earlier, const File *file) {
    bool is_next_by_age =
        file->age_rank == earlier->age_rank || file->age_rank == earlier->age_rank + earlier->age_ties;
    return (file->name_rank != earlier->name_rank + 1) + !is_next_by_age;
}

// How badly `file` would follow `earlier` in one run, or INFINITY if it cannot.
static double misfit(const File *earlier, const File *file) {
    // Nested and concurrent collections take ids out of turn.
    enum { ID_SLACK = 4, ROUNDING = 2 << 10 };
    if (earlier->next || earlier->has_exit || !(earlier->end <= file->start)) return INFINITY;
    const double doubt = GC_LARGEST_TIME / 4;
    double cost = file->start - earlier->end + doubt * count_doubts(earlier, file);
    bool has_ids = file->first.id != GC_UNKNOWN && earlier->highest_id != GC_UNKNOWN;
    // Without ids, it tells that the old generation seldom changes between collections.
    int64_t gap = has_ids ? MAX(file->first.id - earlier->highest_id - ID_SLACK, 0)
                          : llabs(file->first.old.before - earlier->last_old) > ROUNDING;
    // No rotated file follows the one that a JVM was writing last, unless it fits so well that the name
    // misleads.
    return gap > 0 && earlier->is_current && !file->is_current ? INFINITY
                                                               : cost + (double)gap * GC_LARGEST_TIME;
}

static void join_run(const Survey *survey, File *file) {
    File *best = NULL;
    double least = INFINITY;
    for (File *earlier = survey->files; earlier < file && !file->place.begins_run; earlier++) {
        double cost = earlier->place.has_events ? misfit(earlier, file) : INFINITY;
        if (cost < least) best = earlier, least = cost;
    }
    // Nothing is known of a file without events, but the current one goes on from the latest.
    if (!file->place.has_events && !file->is_current) best = NULL;
    if (file->overlapped)
        for (best = file->overlapped; best->next;) best = best->next;
    file->head = best ? best->head : file;
    file->rank = best ? best->rank + 1 : 0;
    file->head->run_is_current |= file->is_current;
    if (best) best->next = file;
}

// Rotation overwrites the oldest file, so a run that lacks its start is older than those that have theirs.
static int compare_runs(const void *left, const void *right) {
    const File *a = *(File *const *)left, *b = *(File *const *)right, *x = a->head, *y = b->head;
    if (x == y) return COMPARE(a->rank, b->rank);
    if (x->run_is_current != y->run_is_current) return COMPARE(x->run_is_current, y->run_is_current);
    if (x->place.begins_run != y->place.begins_run) return COMPARE(x->place.begins_run, y->place.begins_run);
    return compare_names(x, y);
}

// Without dates, the clock starts again with each JVM. So each file goes after the one whose end it fits.
static bool order_by_runs(Survey *survey, GcPlace *places, Error *error) {
    size_t count = (size_t)(survey->end - survey->files);
    rank_files(survey);
    for (File *file = survey->files; file < survey->end; file++) {
        if (file->place.has_events && !look_at(survey, file, true, error)) return false;
        join_run(survey, file);
    }
    File **order = memory_new(count, sizeof *order);
    for (size_t i = 0; i < count; i++) order[i] = &survey->files[i];
    qsort(order, count, sizeof *order, compare_runs);
    for (size_t i = 0; i < count; i++) {
        places[i] = order[i]->place;
        places[i].begins_run |= order[i]->rank == 0 && places[i].has_events;
    }
    free(order);
    return true;
}

static bool look_at_starts(Survey *survey, Error *error) {
    bool dated = true, timed = true;
    for (File *file = survey->files; file < survey->end; file++) {
        if (!look_at(survey, file, false, error)) return false;
        dated &= !file->place.has_events || !isnan(file->first.date);
        timed &= !file->place.has_events || !isnan(file->first.time);
    }
    survey->clock = dated ? BY_DATE : timed ? BY_TIME : BY_ID;
    for (File *file = survey->files; file < survey->end; file++)
        file->start = file->end = dated && file->recorded_from > 0 ? file->recorded_from
                                  : file->place.has_events         ? reading(&file->first, survey->clock)
                                  : file->is_current               ? GC_LARGEST_SIZE
                                                                   : -INFINITY;
    qsort(survey->files, (size_t)(survey->end - survey->files), sizeof(File), compare_starts);
    for (const File *file = survey->files + 1; file < survey->end; file++)
        if (file[-1].place.has_events && file->place.has_events && are_alike(&file[-1].first, &file->first) &&
            file[-1].first.heap.before == file->first.heap.before)
            return error_input(error,
                               "%s and %s are copies of one log, and would be counted twice: give only one",
                               file[-1].place.source->name, file->place.source->name);
    return true;
}

bool gc_order_sources(GcSources *sources, GcPlace *places, Error *error) {
    size_t count = sources->list.count;
    if (count == 1) {
        places[0] = (GcPlace){sources->list.items, true, true};
        return true;
    }
    File *files = memory_new(count, sizeof *files);
    for (size_t i = 0; i < count; i++) {
        files[i].place.source = &sources->list.items[i];
        files[i].is_current = gc_rotation_is_current(sources->list.items[i].name);
    }
    Survey survey = {.sources = sources, .files = files, .end = files + count};
    bool ok = look_at_starts(&survey, error);
    for (size_t i = 0; i < count; i++) places[i] = files[i].place;
    if (ok && survey.clock != BY_DATE && !is_borne_out(&survey)) ok = order_by_runs(&survey, places, error);
    free(files);
    return ok;
}
