// What a suspect's members show of time and change: timestamps, ids, their order, and a collection's count of
// its own changes.
#include "analyzer/diagnose/probe.h"

#include <math.h>

enum { LEAST_MEMBERS = 24, MOST_STAMP_FIELDS = 8 };
static const double YEAR_SECONDS = 365 * 86400.0;
// The share of pairs whose two orders agree. By chance it is a half.
static const double IN_ORDER = 0.75, OUT_OF_ORDER = 0.6;

// For each opened member, a number that should rise with time, and where the member lies.
typedef struct {
    const FieldValue *field;
    double values[MEMBERS_TO_OPEN];
    uint64_t ages[MEMBERS_TO_OPEN];
    size_t count;
} Series;

static void series_add(Series *series, double value, uint64_t age) {
    if (series->count == MEMBERS_TO_OPEN) return;
    series->values[series->count] = value;
    series->ages[series->count++] = age;
}

static void series_range(const Series *series, double *lowest, double *highest) {
    *lowest = *highest = series->values[0];
    for (size_t i = 1; i < series->count; i++) {
        *lowest = fmin(*lowest, series->values[i]);
        *highest = fmax(*highest, series->values[i]);
    }
}

// Of the pairs that are far apart, since a young collection shuffles neighbours. NAN if there are too few.
static double agreement(const Series *series) {
    if (series->count < LEAST_MEMBERS) return NAN;
    double lowest, highest, agreeing = 0, pairs = 0;
    series_range(series, &lowest, &highest);
    for (size_t i = 0; i < series->count; i++) {
        for (size_t k = 0; k < series->count; k++) {
            if (series->values[k] - series->values[i] <= (highest - lowest) / 3) continue;
            pairs++;
            agreeing += series->ages[k] > series->ages[i];
        }
    }
    return pairs >= LEAST_MEMBERS ? agreeing / pairs : NAN;
}

// Seconds before the dump, or NAN if the number is no time near it.
static double age_in_seconds(const Probe *probe, const FieldValue *field) {
    const Heap *heap = probe->query->heap;
    if (field->type != HPROF_LONG) return NAN;
    bool is_seconds = binding_has_field(&heap->binding, FIELD_SECONDS, field->declarer, field->field);
    double age = (double)heap->summary.epoch_milliseconds / 1000 -
                 (double)(int64_t)field->bits / (is_seconds ? 1 : 1000);
    return age > -1 && age < YEAR_SECONDS ? fmax(age, 0) : NAN;
}

static void read_stamps(const Probe *probe, const Entry *entry, uint64_t age, Series *stamps) {
    ObjectIndex parts[MOST_MEMBER_PARTS];
    unsigned added = 0; // a bit for each series
    for (size_t i = 0, count = probe_member_parts(probe, entry, parts); i < count; i++) {
        if (heap_is_class(probe->query->heap, parts[i])) continue;
        FieldValues values = values_fields(probe->query, parts[i], probe->arena);
        for (const FieldValue *field = values.items; field < values.items + values.count; field++) {
            double seconds = age_in_seconds(probe, field);
            unsigned at = 0;
            while (at < MOST_STAMP_FIELDS && stamps[at].field && stamps[at].field->field != field->field)
                at++;
            if (isnan(seconds) || at == MOST_STAMP_FIELDS || added >> at & 1) continue;
            stamps[at].field = field;
            series_add(&stamps[at], -seconds, age);
            added |= 1U << at;
        }
    }
}

// A time is that of the members' making only if they lie in its order. Any other is the program's data.
static bool observe_stamps(const Probe *probe, const Series *stamps, size_t opened) {
    const Series *best = NULL;
    for (const Series *series = stamps; series < stamps + MOST_STAMP_FIELDS; series++)
        if (4 * series->count >= 3 * opened && agreement(series) >= (best ? agreement(best) : IN_ORDER))
            best = series;
    if (!best) return false;
    double lowest, highest;
    series_range(best, &lowest, &highest);
    const char *name = probe_field_name(probe, best->field);
    observe(probe->seen, SEEN_OLDEST_AGE, -lowest, name);
    observe(probe->seen, SEEN_NEWEST_AGE, -highest, name);
    return true;
}

// Ids that are handed out one by one leave gaps where entries were removed.
static bool observe_ids(const Probe *probe, const Series *ids) {
    if (!(agreement(ids) >= IN_ORDER)) return false;
    double lowest, highest, size = suspect_seen(probe->suspect, SEEN_SIZE);
    series_range(ids, &lowest, &highest);
    observe(probe->seen, SEEN_DENSE_IDS, highest - lowest <= size && highest <= 1.1 * size, NULL);
    return true;
}

static void observe_changes(const Probe *probe) {
    Query *query = probe->query;
    ObjectIndex inner = probe->suspect->object;
    for (unsigned depth = 0; depth < MOST_WRAPPERS && inner != NO_OBJECT;
         depth++, inner = collection_wrapped(query->heap, inner)) {
        int64_t changes = values_number(query, inner, FIELD_CHANGES, -1);
        // In access order, each look-up counts as a change.
        if (changes < 0 || values_number(query, inner, FIELD_ACCESS_ORDER, 0)) continue;
        int64_t size = collection_size(query, inner);
        if (size >= LEAST_MEMBERS) observe(probe->seen, SEEN_CHANGES, (double)changes / (double)size, NULL);
        return;
    }
}

// A list that was only ever added to is in the order of time.
static bool is_in_order_of_arrival(const Probe *probe) {
    const Heap *heap = probe->query->heap;
    Observation changes = probe->seen->of[SEEN_CHANGES];
    return collection_kind(heap, heap_class_index(heap, probe->suspect->object)) == COLLECTION_LIST &&
           changes.is_known && fabs(changes.value - 1) < 0.02 &&
           // The sample of a list of links is only its beginning.
           heap_class(heap, probe->sample.items[0].node)->element_type;
}

bool probe_time(const Probe *probe, const Timeline *timeline) {
    const Heap *heap = probe->query->heap;
    observe_changes(probe);
    if (probe->sample.count < LEAST_MEMBERS) return true;
    Series stamps[MOST_STAMP_FIELDS] = {0}, ids = {0}, places = {0};
    size_t opened = 0;
    for (size_t i = 0; i < probe->sample.count; i += probe->sample.count / MEMBERS_TO_OPEN + 1, opened++) {
        const Entry *entry = &probe->sample.items[i];
        ObjectIndex member = entry->value == NO_OBJECT ? entry->key : entry->value;
        // A member that something else made earlier says nothing of when it was added.
        if (heap_above(heap, COLUMN_HOLDER, member) != entry->node) member = entry->node;
        uint64_t age = timeline_age(timeline, heap, member);
        if (member != entry->node) series_add(&places, (double)i, age);
        read_stamps(probe, entry, age, stamps);
        int64_t id = values_number(probe->query, entry->key, FIELD_BOX_VALUE, -1);
        if (id >= 0) series_add(&ids, (double)id, age);
    }
    bool is_confirmed = observe_stamps(probe, stamps, opened);
    is_confirmed |= observe_ids(probe, &ids);
    return is_confirmed || !is_in_order_of_arrival(probe) || !(agreement(&places) < OUT_OF_ORDER);
}
