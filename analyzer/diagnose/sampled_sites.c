#include "analyzer/diagnose/sampled_sites.h"

#include "analyzer/diagnose/like_arrays.h"
#include "analyzer/diagnose/shapes.h"
#include "analyzer/evidence/recording_sites.h"
#include "analyzer/ownership/chain.h"

#include <string.h>

enum {
    MOST_TRACED = 2048, // old objects, of which a JVM keeps 256 by default
    LEAST_FOUND_PERCENT = 90,
    LEAST_LIKE_ARRAYS = 20,
    LEAST_INSTANCE_PERCENT = 99,
    LEAST_ALLOCATION_SAMPLES = 5,
    ESTIMATE_SLACK = 4, // the factor by which sampled allocation may differ from what the dump holds
};

#define NO_HOLDING 0

typedef struct {
    Query *query;
    const Holdings *holdings;
    Findings *findings;
    Map classes;          // by the key of a name, one class that has it
    Map instances;        // likewise, how many there are of all such classes
    Map last_with_name;   // by the key of a link's name, a holding
    uint32_t *next_alike; // by holding, an earlier one with that name
    uint32_t *suspect_of; // by holding
    LikeArraysTable arrays;
    Map suspect_of_group; // of those
    Area area;
    Arena arena;
} Matching;

// The fields and methods on a chain, the nearest to its object first.
typedef struct {
    Names names;
    bool has_frames; // A recording's own chains do not say which method holds a local.
} Trace;

static bool is_told(Link link, const Trace *trace) {
    return link_is_in_source(link) && (trace->has_frames || link_is_field(link));
}

// ---- The chain of a sample

// A recording names a field after its object's class, and a dump after the class that declares it.
static const char *declared_name(Matching *matching, const SampledReferrer *referrer) {
    const Classes *classes = &matching->query->heap->classes;
    const char *field = strrchr(referrer->field, '.') + 1;
    uint64_t klass =
        referrer->is_static ? MAP_MISSING : map_get(&matching->classes, map_text_key(referrer->class_name));
    for (unsigned depth = 0; klass < classes->count && depth < MOST_SUPERCLASSES; depth++) {
        if (fields_find(classes->items[klass].fields, field) >= 0)
            return arena_format(&matching->arena, "%s.%s", classes->items[klass].name, field);
        klass = classes->items[klass].super;
    }
    return referrer->field;
}

static Trace recorded_trace(Matching *matching, const OldObject *sample) {
    Trace trace = {0};
    for (size_t i = 0; i < sample->referrer_count; i++)
        if (sample->referrers[i].field)
            ARRAY_PUSH(&trace.names, declared_name(matching, &sample->referrers[i]));
    return trace;
}

static Trace dumped_trace(Matching *matching, ObjectIndex object) {
    Trace trace = {.has_frames = true};
    Chain chain = chain_find(matching->query, object, COLUMN_HOLDER, false, &matching->arena);
    for (size_t i = chain.count; i-- > 0;)
        if (is_told(chain.steps[i].link, &trace)) ARRAY_PUSH(&trace.names, chain.steps[i].link.name);
    return trace;
}

static bool is_older_than_dump(const Heap *heap, const OldObject *sample) {
    return sample->date * 1000 < (double)heap->summary.epoch_milliseconds;
}

static ObjectIndex object_at_address(const Heap *heap, const OldObject *sample) {
    ObjectIndex object = is_older_than_dump(heap, sample) ? heap_find(heap, sample->address) : NO_OBJECT;
    if (object == NO_OBJECT || strcmp(heap_class(heap, object)->name, sample->class_name) != 0)
        return NO_OBJECT;
    bool is_array = heap_class(heap, object)->element_type != 0;
    return !is_array || heap_get(heap, COLUMN_LENGTH, object) == sample->length ? object : NO_OBJECT;
}

// Addresses hold if next to nothing has moved between the dump and the recording's end. After a compaction
// some are still found, by chance, among many like objects.
static bool addresses_hold(const Heap *heap, OldObjects samples) {
    size_t found = 0, older = 0;
    for (size_t i = 0; i < samples.count; i++) {
        found += object_at_address(heap, samples.items[i]) != NO_OBJECT;
        older += is_older_than_dump(heap, samples.items[i]);
    }
    return found * 100 >= older * LEAST_FOUND_PERCENT;
}

// ---- From a chain to a holding

typedef struct {
    bool is_whole;  // The chain has all the names above the holding.
    size_t length;  // How many it has, from the holding upward.
    uint32_t reach; // The holding of the highest.
} Fit;

static Fit fit_of(const Matching *matching, const Trace *trace, size_t at, uint32_t holding) {
    Fit fit = {0};
    for (; holding != NO_HOLDING; holding = matching->holdings->items[holding].parent) {
        Link link = matching->holdings->items[holding].link;
        if (!is_told(link, trace)) continue;
        while (at < trace->names.count && strcmp(trace->names.items[at], link.name) != 0) at++;
        if (at++ == trace->names.count) return fit;
        fit.length++;
        fit.reach = holding;
    }
    fit.is_whole = true;
    return fit;
}

// A recording may come from another root than the dump does, but it must pass the field that has the suspect.
static bool enters_suspect(const Matching *matching, Fit fit, uint32_t holding, uint32_t suspect) {
    const Holding *items = matching->holdings->items;
    while (holding != NO_HOLDING && matching->suspect_of[items[holding].parent] == suspect)
        holding = items[holding].parent;
    while (holding != NO_HOLDING && !link_is_in_source(items[holding].link)) holding = items[holding].parent;
    return fit.is_whole || fit.reach <= holding;
}

// Below its last field a chain goes on through collections, and the members' holdings may be the suspect.
static uint32_t suspect_at(const Matching *matching, uint32_t holding) {
    const Holding *items = matching->holdings->items;
    while (matching->suspect_of[holding] == NO_SUSPECT) {
        uint32_t child = items[holding].first_child;
        if (child == NO_HOLDING || link_is_in_source(items[child].link) ||
            (double)items[child].total[MEASURE_BYTES] < NEARLY * (double)items[holding].total[MEASURE_BYTES])
            break;
        holding = child;
    }
    return matching->suspect_of[holding];
}

// The holding with which the chain has most in common decides. If several tie, they must agree.
static uint32_t suspect_of_trace(const Matching *matching, const Trace *trace) {
    size_t best = 0;
    uint32_t chosen = NO_SUSPECT;
    for (size_t at = 0; at < trace->names.count; at++) {
        uint64_t first = map_get(&matching->last_with_name, map_text_key(trace->names.items[at]));
        size_t best_before = best;
        for (uint32_t holding = first == MAP_MISSING ? NO_HOLDING : (uint32_t)first; holding != NO_HOLDING;
             holding = matching->next_alike[holding]) {
            Fit fit = fit_of(matching, trace, at, holding);
            size_t score = 2 * fit.length + fit.is_whole;
            if (fit.length == 0 || score <= best_before || score < best) continue;
            uint32_t suspect = suspect_at(matching, holding);
            if (suspect != NO_SUSPECT && !enters_suspect(matching, fit, holding, suspect))
                suspect = NO_SUSPECT;
            chosen = score > best || suspect == chosen ? suspect : NO_SUSPECT;
            best = score;
        }
    }
    return chosen;
}

// Releases the trace.
static uint32_t resolve(Matching *matching, Trace trace) {
    uint32_t suspect = suspect_of_trace(matching, &trace);
    free(trace.names.items);
    arena_destroy(&matching->arena);
    return suspect;
}

// ---- From a class to a suspect

// The suspect that has every one of the like arrays that were chosen.
static uint32_t suspect_of_arrays(Matching *matching, uint64_t group) {
    uint64_t known = map_get(&matching->suspect_of_group, group);
    if (known != MAP_MISSING) return (uint32_t)known;
    Objects arrays = matching->arrays.groups.items[group].chosen;
    uint32_t suspect = arrays.count < LEAST_LIKE_ARRAYS
                           ? NO_SUSPECT
                           : resolve(matching, dumped_trace(matching, arrays.items[0]));
    // The latest come last, and are the likeliest to differ.
    for (size_t i = arrays.count; i-- > 1 && suspect != NO_SUSPECT;)
        if (resolve(matching, dumped_trace(matching, arrays.items[i])) != suspect) suspect = NO_SUSPECT;
    map_put(&matching->suspect_of_group, group, suspect);
    return suspect;
}

typedef struct {
    uint32_t suspect;
    uint64_t instances;
} ClassShare;

// The suspect that has all but a few instances, where no other has any. The rest of a common class may still
// be many, and just those that were sampled, so the JDK's classes never count.
static ClassShare suspect_of_class(const Matching *matching, const char *class_name) {
    ClassShare share = {NO_SUSPECT, 0};
    uint64_t all = map_get(&matching->instances, map_text_key(class_name));
    if (all == MAP_MISSING || heap_origin(matching->query->heap, class_name) == ORIGIN_PLATFORM) return share;
    Map counts = {0};
    for (uint32_t i = 1; i < matching->holdings->count; i++) {
        const Holding *holding = &matching->holdings->items[i];
        if (matching->suspect_of[i] == NO_SUSPECT || strcmp(holding->class_name, class_name) != 0) continue;
        uint64_t count = map_add(&counts, matching->suspect_of[i], holding->objects);
        if (count * 100 >= all * LEAST_INSTANCE_PERCENT) share = (ClassShare){matching->suspect_of[i], count};
    }
    if (counts.count > 1) share.suspect = NO_SUSPECT;
    map_destroy(&counts);
    return share;
}

// ---- The two kinds of sample

static uint32_t suspect_of_sample(Matching *matching, const OldObject *sample, bool has_addresses) {
    ObjectIndex object = has_addresses ? object_at_address(matching->query->heap, sample) : NO_OBJECT;
    uint64_t group = like_arrays_group(&matching->arrays, sample);
    uint32_t suspect = object != NO_OBJECT          ? resolve(matching, dumped_trace(matching, object))
                       : sample->referrer_count > 0 ? resolve(matching, recorded_trace(matching, sample))
                       : group != MAP_MISSING       ? suspect_of_arrays(matching, group)
                                                    : suspect_of_class(matching, sample->class_name).suspect;
    if (suspect == NO_SUSPECT) return suspect;
    // Where the one container was made says nothing of what fills it.
    const Holding *own = &matching->holdings->items[matching->findings->suspects.items[suspect].holding];
    return own->objects == 1 && strcmp(own->class_name, sample->class_name) == 0 ? NO_SUSPECT : suspect;
}

static bool wants_sites(const Matching *matching, uint32_t number) {
    if (number == NO_SUSPECT) return false;
    const Suspect *suspect = &matching->findings->suspects.items[number];
    return suspect->area == matching->area && suspect->site_count == 0 && suspect->sampled.count == 0;
}

static void match_old_objects(Matching *matching, OldObjects samples, bool has_addresses) {
    Suspects *suspects = &matching->findings->suspects;
    OldObjects *members = memory_new(suspects->count, sizeof *members);
    for (size_t i = 0; i < samples.count; i += 1 + samples.count / MOST_TRACED) {
        if (samples.items[i]->stack.count == 0) continue;
        uint32_t suspect = suspect_of_sample(matching, samples.items[i], has_addresses);
        if (wants_sites(matching, suspect)) ARRAY_PUSH(&members[suspect], samples.items[i]);
    }
    for (size_t i = 0; i < suspects->count; i++) {
        if (members[i].count > 0)
            suspects->items[i].sampled =
                recording_sites_of(matching->query->heap, members[i], &matching->findings->arena);
        free(members[i].items);
    }
    free(members);
}

// Allocation samples include what died. So one line must have made all of a class, and about as much of it as
// the suspect holds.
static void match_allocations(Matching *matching, const Allocations *allocations, const char *class_name) {
    const Heap *heap = matching->query->heap;
    ClassShare share = suspect_of_class(matching, class_name);
    if (!wants_sites(matching, share.suspect)) return;
    SampledSite only = {0};
    double made = 0;
    for (size_t i = 0; i < allocations->sites.count; i++) {
        const AllocationSite *sampled = &allocations->sites.items[i];
        if (strcmp(sampled->class_name, class_name) != 0) continue;
        Site site = recording_site_of(heap, sampled->stack, &matching->findings->arena);
        if (!site.name || (only.site.name && strcmp(site.name, only.site.name) != 0)) return;
        only = (SampledSite){site, only.samples + sampled->samples};
        made += (double)sampled->bytes;
    }
    const Totals *totals = &heap->classes.items[map_get(&matching->classes, map_text_key(class_name))].totals;
    double held = (double)share.instances * (double)totals->shallow / (double)MAX(totals->instances, 1);
    if (only.samples >= LEAST_ALLOCATION_SAMPLES && made < held * ESTIMATE_SLACK &&
        held < made * ESTIMATE_SLACK)
        matching->findings->suspects.items[share.suspect].sampled = (SampledSites){{only}, 1};
}

static void index_names(Matching *matching) {
    const Classes *classes = &matching->query->heap->classes;
    for (uint32_t i = 0; i < classes->count; i++) {
        uint64_t key = map_text_key(classes->items[i].name);
        map_put_first(&matching->classes, key, i);
        map_add(&matching->instances, key, classes->items[i].totals.instances);
    }
    matching->next_alike = memory_new(matching->holdings->count, sizeof *matching->next_alike);
    for (uint32_t i = 1; i < matching->holdings->count; i++) {
        if (!link_is_in_source(matching->holdings->items[i].link)) continue;
        uint64_t key = map_text_key(matching->holdings->items[i].link.name);
        uint64_t earlier = map_get(&matching->last_with_name, key);
        matching->next_alike[i] = earlier == MAP_MISSING ? NO_HOLDING : (uint32_t)earlier;
        map_put(&matching->last_with_name, key, i);
    }
}

void sampled_sites_add(Query *query, const Measurements *measurements, Findings *findings) {
    const Allocations *allocations = &measurements->allocations;
    if (allocations->old_objects.count + allocations->sites.count == 0) return;
    Matching matching = {.query = query, .holdings = &findings->holdings, .findings = findings};
    index_names(&matching);
    OldObjects samples = recording_old_objects(measurements);
    bool has_addresses = addresses_hold(query->heap, samples);
    matching.arrays = like_arrays_find(query, samples);
    // Suspects of different areas may overlap.
    for (matching.area = 0; matching.area < AREA_THREADS; matching.area++) {
        bool is_wanted = false;
        for (uint32_t i = 0; i < findings->suspects.count; i++) is_wanted |= wants_sites(&matching, i);
        if (!is_wanted) continue;
        matching.suspect_of = shapes_assign_holdings(query->heap, findings, matching.area);
        match_old_objects(&matching, samples, has_addresses);
        for (uint32_t i = 0; i < findings->suspects.count; i++) {
            const Suspect *suspect = &findings->suspects.items[i];
            if (wants_sites(&matching, i) && suspect_seen(suspect, SEEN_CONTENTS) > 0)
                match_allocations(&matching, allocations, suspect_subject(suspect, SEEN_CONTENTS));
        }
        free(matching.suspect_of);
        map_destroy(&matching.suspect_of_group);
    }
    free(samples.items);
    like_arrays_destroy(&matching.arrays);
    free(matching.next_alike);
    map_destroy(&matching.classes);
    map_destroy(&matching.instances);
    map_destroy(&matching.last_with_name);
}
