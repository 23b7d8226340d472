#include "analyzer/evidence/recording_samples.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

enum {
    MOST_OLD_OBJECTS = 1 << 16, // A JVM keeps 256 unless it is told otherwise.
    MOST_REFERRERS = 256,       // It writes 200 at most.
    MOST_FRAMES = 256,          // of one stack
    // Past these, further allocations count without their stacks.
    MOST_SITES = 1 << 16,
    MOST_KEPT_FRAMES = 1 << 21,
    STATIC_MODIFIER = 8,
};

static const SampledStack NO_STACK;

static const void *pointer_at(const Map *map, uint64_t key) {
    uint64_t found = map_get(map, key);
    return found == MAP_MISSING ? NULL : (const void *)(uintptr_t)found;
}

static const char *intern(RecordingSamples *samples, const char *text) {
    uint64_t key = map_text_key(text);
    const char *known = pointer_at(&samples->texts, key);
    if (known) return known;
    known = arena_text(&samples->measurements->arena, text);
    map_put(&samples->texts, key, (uintptr_t)known);
    return known;
}

static const char *spell_class(RecordingSamples *samples, const char *name) {
    uint32_t number = measurements_class(samples->measurements, name[0] ? name : "unknown");
    return samples->measurements->class_names.items[number];
}

static const char *class_of(RecordingSamples *samples, JfrValue owner, const char *field) {
    return spell_class(samples, jfr_text(jfr_field(owner, field), "name", &samples->scratch));
}

// Empty for a method that the JVM made up and stack traces leave out, and for one that the file lacks.
static const char *method_of(RecordingSamples *samples, JfrValue frame) {
    uint64_t key = jfr_key(frame, "method");
    const char *name = pointer_at(&samples->chunk_methods, key);
    if (name) return name;
    JfrValue method = jfr_field(frame, "method");
    name = jfr_text(method, "name", &samples->scratch);
    name = !name[0] || jfr_integer(method, "hidden") > 0
               ? ""
               : intern(samples,
                        arena_format(&samples->scratch, "%s.%s", class_of(samples, method, "type"), name));
    map_put(&samples->chunk_methods, key, (uintptr_t)name);
    return name;
}

static const SampledStack *decode_stack(RecordingSamples *samples, JfrValue trace, bool must_keep) {
    SampledFrame frames[MOST_FRAMES];
    size_t count = 0;
    uint64_t key = 0;
    JfrList list = jfr_list(trace, "frames");
    for (JfrValue frame; count < MOST_FRAMES && jfr_next(&list, &frame);) {
        int64_t line = jfr_integer(frame, "lineNumber");
        frames[count] =
            (SampledFrame){method_of(samples, frame), line > 0 && line <= INT32_MAX ? (int)line : 0};
        if (!frames[count].method[0]) continue;
        key = map_mix(map_mix(key, (uintptr_t)frames[count].method), (uint64_t)frames[count].line);
        count++;
    }
    const SampledStack *known = count == 0 ? &NO_STACK : pointer_at(&samples->stacks, key);
    if (known) return known;
    if (samples->frame_count > (size_t)MOST_KEPT_FRAMES * (must_keep ? 2 : 1)) return &NO_STACK;
    Arena *arena = &samples->measurements->arena;
    SampledStack stack = {arena_copy(arena, frames, count, sizeof *frames), count};
    known = arena_copy(arena, &stack, 1, sizeof stack);
    samples->frame_count += count;
    map_put(&samples->stacks, key, (uintptr_t)known);
    return known;
}

static const SampledStack *stack_of(RecordingSamples *samples, JfrValue event, bool must_keep) {
    uint64_t key = map_mix(map_mix(jfr_key(event, "stackTrace"), 0), must_keep);
    const SampledStack *stack = pointer_at(&samples->chunk_stacks, key);
    if (stack) return stack;
    stack = decode_stack(samples, jfr_field(event, "stackTrace"), must_keep);
    map_put(&samples->chunk_stacks, key, (uintptr_t)stack);
    return stack;
}

static SampledReferrer decode_referrer(RecordingSamples *samples, JfrValue reference) {
    static const char CLASS_DESCRIPTION[] = "Class Name: ";
    JfrValue object = jfr_field(reference, "object"), field = jfr_field(reference, "field");
    SampledReferrer referrer = {.class_name = class_of(samples, object, "type"),
                                .address = (uint64_t)jfr_integer(object, "address")};
    const char *name = jfr_text(field, "name", &samples->scratch), *declarer = referrer.class_name;
    if (!name[0]) return referrer;
    if (jfr_integer(field, "modifiers") & STATIC_MODIFIER) {
        const char *description = jfr_text(object, "description", &samples->scratch);
        referrer.is_static = text_starts_with(description, CLASS_DESCRIPTION);
        // JDK 17 may give an instance's field the name of a static one at the same offset.
        if (!referrer.is_static) return referrer;
        declarer = spell_class(samples, description + strlen(CLASS_DESCRIPTION));
    }
    referrer.field = intern(samples, arena_format(&samples->scratch, "%s.%s", declarer, name));
    return referrer;
}

// What lies above a static field is only how the JVM keeps its classes.
static void decode_chain(RecordingSamples *samples, JfrValue object, OldObject *old) {
    SampledReferrer referrers[MOST_REFERRERS];
    size_t count = 0;
    for (JfrValue reference = jfr_field(object, "referrer");
         reference.type && count < MOST_REFERRERS && !(count > 0 && referrers[count - 1].is_static);
         reference = jfr_field(jfr_field(reference, "object"), "referrer"))
        referrers[count++] = decode_referrer(samples, reference);
    old->referrers = count ? arena_copy(&samples->chains, referrers, count, sizeof *referrers) : NULL;
    old->referrer_count = count;
}

void recording_samples_add_old_object(RecordingSamples *samples, JfrValue event) {
    const double same_time = 0.001;
    double written = jfr_date(event, "startTime");
    if (!(written > samples->written - same_time)) return;
    if (written > samples->written + same_time) {
        samples->old_objects.count = 0;
        arena_destroy(&samples->chains);
    }
    samples->written = written;
    JfrValue object = jfr_field(event, "object");
    if (!object.type || isnan(jfr_date(event, "allocationTime")) ||
        samples->old_objects.count == MOST_OLD_OBJECTS)
        return;
    int64_t bytes = jfr_integer(event, "objectSize"), length = jfr_integer(event, "arrayElements");
    OldObject old = {.class_name = class_of(samples, object, "type"),
                     .date = jfr_date(event, "allocationTime"),
                     .bytes = (uint64_t)MAX(bytes, 0),
                     .address = (uint64_t)jfr_integer(object, "address"),
                     .length = (uint64_t)MAX(length, 0),
                     .stack = *stack_of(samples, event, true),
                     .source = measurements_source(samples->measurements)};
    decode_chain(samples, object, &old);
    ARRAY_PUSH(&samples->old_objects, old);
    arena_destroy(&samples->scratch);
}

static size_t find_site(RecordingSamples *samples, JfrValue event) {
    const char *class_name = class_of(samples, event, "objectClass");
    const SampledStack *stack = stack_of(samples, event, false);
    uint64_t of_class = map_mix((uintptr_t)class_name, 0);
    if (samples->sites.count >= MOST_SITES &&
        !map_has(&samples->site_positions, map_mix(of_class, (uintptr_t)stack)))
        stack = &NO_STACK;
    size_t position =
        map_put_first(&samples->site_positions, map_mix(of_class, (uintptr_t)stack), samples->sites.count);
    if (position == samples->sites.count)
        ARRAY_PUSH(&samples->sites, (AllocationSite){.class_name = class_name,
                                                     .stack = *stack,
                                                     .source = measurements_source(samples->measurements)});
    return position;
}

void recording_samples_add_allocation(RecordingSamples *samples, JfrValue event, const char *weight,
                                      bool is_throttled) {
    int64_t bytes = samples->is_throttled && !is_throttled ? -1 : jfr_integer(event, weight);
    if (bytes < 0) return;
    if (is_throttled && !samples->is_throttled) {
        samples->is_throttled = true;
        samples->allocation_count = samples->sites.count = 0;
        map_destroy(&samples->site_positions);
        map_destroy(&samples->chunk_sites);
    }
    uint64_t key = map_mix(map_mix(jfr_key(event, "stackTrace"), 0), jfr_key(event, "objectClass"));
    uint64_t position = map_get(&samples->chunk_sites, key);
    if (position == MAP_MISSING) map_put(&samples->chunk_sites, key, position = find_site(samples, event));
    samples->sites.items[position].samples++;
    samples->sites.items[position].bytes += (uint64_t)bytes;
    samples->allocation_count++;
}

void recording_samples_end_chunk(RecordingSamples *samples) {
    map_destroy(&samples->chunk_methods);
    map_destroy(&samples->chunk_stacks);
    map_destroy(&samples->chunk_sites);
    arena_destroy(&samples->scratch);
}

const char *recording_samples_lack(const RecordingSamples *samples) {
    bool has_stacks = samples->old_objects.count == 0, has_chains = has_stacks;
    for (size_t i = 0; i < samples->old_objects.count; i++) {
        has_stacks |= samples->old_objects.items[i].stack.count > 0;
        has_chains |= samples->old_objects.items[i].referrer_count > 0;
    }
    if (has_stacks) return has_chains ? "" : " without paths to GC roots";
    return has_chains ? " without stacks" : " without stacks or paths to GC roots";
}

void recording_samples_finish(RecordingSamples *samples) {
    Measurements *measurements = samples->measurements;
    for (size_t i = 0; i < samples->old_objects.count; i++) {
        OldObject old = samples->old_objects.items[i];
        if (old.referrers)
            old.referrers =
                arena_copy(&measurements->arena, old.referrers, old.referrer_count, sizeof *old.referrers);
        ARRAY_PUSH(&measurements->allocations.old_objects, old);
    }
    for (size_t i = 0; i < samples->sites.count; i++)
        ARRAY_PUSH(&measurements->allocations.sites, samples->sites.items[i]);
    recording_samples_end_chunk(samples);
    free(samples->old_objects.items);
    free(samples->sites.items);
    map_destroy(&samples->texts);
    map_destroy(&samples->stacks);
    map_destroy(&samples->site_positions);
    arena_destroy(&samples->chains);
}
