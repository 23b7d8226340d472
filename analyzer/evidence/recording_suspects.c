#include "analyzer/evidence/recording_suspects.h"

#include "analyzer/ownership/owner.h"

#include <math.h>
#include <string.h>

enum { LEAST_SAMPLES = 3, LEAST_ACCUMULATING = 6, STRETCHES = 5, MOST_SUSPECTS = 10 };

typedef struct {
    const char *owner;
    OldObjects objects;
    double seconds;
} Group;

typedef struct {
    const Heap *heap;
    OldObjects objects;
    Map through_field, through_object; // how many chains pass a field, and that field of one object
    ARRAY(Group) groups;
    Map positions; // of those, by their owner, line or class
    Arena scratch;
} Grouping;

static uint64_t key_in_object(const SampledReferrer *referrer) {
    return map_mix(map_text_key(referrer->field), referrer->address);
}

// The links of a list or a tree lead from one member to the next, and own nothing.
static bool may_own(const OldObject *object, size_t step) {
    const SampledReferrer *referrer = &object->referrers[step];
    const char *held = step > 0 ? referrer[-1].class_name : object->class_name;
    return referrer->field && strcmp(referrer->class_name, held) != 0;
}

static void count_passages(Grouping *grouping, const OldObject *object) {
    for (size_t step = 0; step < object->referrer_count; step++) {
        if (!may_own(object, step)) continue;
        map_add(&grouping->through_field, map_text_key(object->referrers[step].field), 1);
        map_add(&grouping->through_object, key_in_object(&object->referrers[step]), 1);
    }
}

// Chains meet at an accumulation point: most that pass one of its fields do so in the very same object.
static bool is_meeting_point(const Grouping *grouping, const SampledReferrer *referrer) {
    uint64_t here = map_get(&grouping->through_object, key_in_object(referrer));
    return here > 1 && 2 * here > map_get(&grouping->through_field, map_text_key(referrer->field));
}

static const char *owner_of(Grouping *grouping, const OldObject *object) {
    size_t meeting = 0, count = 0;
    while (meeting < object->referrer_count &&
           !(may_own(object, meeting) && is_meeting_point(grouping, &object->referrers[meeting])))
        meeting++;
    Link *links = arena_new(&grouping->scratch, object->referrer_count, sizeof *links);
    for (size_t step = object->referrer_count; step-- > meeting;) {
        const SampledReferrer *referrer = &object->referrers[step];
        // A dump's chains fold the insides of the JDK's collections away. Here they cannot be told apart.
        if (may_own(object, step) &&
            (referrer->is_static || heap_origin(grouping->heap, referrer->field) != ORIGIN_PLATFORM))
            links[count++] = (Link){referrer->is_static ? LINK_STATIC : LINK_FIELD, referrer->field};
    }
    int owner = owner_of_links(grouping->heap, links, count);
    return owner < 0 ? NULL : links[owner].name;
}

static void add_to_group(Grouping *grouping, const OldObject *object, double seconds) {
    const char *owner = owner_of(grouping, object);
    const char *name =
        owner ? owner : recording_site_of(grouping->heap, object->stack, &grouping->scratch).name;
    uint64_t position = map_put_first(&grouping->positions, map_text_key(name ? name : object->class_name),
                                      grouping->groups.count);
    if (position >= grouping->groups.count) {
        position = grouping->groups.count;
        ARRAY_PUSH(&grouping->groups, (Group){.owner = owner});
    } else {
        grouping->groups.items[position].seconds += seconds;
    }
    ARRAY_PUSH(&grouping->groups.items[position].objects, object);
    arena_destroy(&grouping->scratch);
}

static const char *commonest_class(OldObjects objects) {
    Map counts = {0};
    const char *commonest = NULL;
    uint64_t most = 0;
    for (size_t i = 0; i < objects.count; i++) {
        uint64_t count = map_add(&counts, map_text_key(objects.items[i]->class_name), 1);
        if (count > most) most = count, commonest = objects.items[i]->class_name;
    }
    map_destroy(&counts);
    return commonest;
}

typedef struct {
    double first, last;
} Span;

static Span span_of(OldObjects objects) {
    Span span = {NAN, NAN};
    for (size_t i = 0; i < objects.count; i++)
        span = (Span){fmin(span.first, objects.items[i]->date), fmax(span.last, objects.items[i]->date)};
    return span;
}

// One stretch may be empty, such as the first, in which the application started. The last may not.
static bool accumulates(OldObjects objects, Span all) {
    unsigned filled = 0;
    for (size_t i = 0; i < objects.count; i++) {
        double place = (objects.items[i]->date - all.first) / (all.last - all.first);
        if (place >= 0 && place <= 1) filled |= 1U << MIN((unsigned)(place * STRETCHES), STRETCHES - 1U);
    }
    return objects.count >= LEAST_ACCUMULATING && __builtin_popcount(filled) >= STRETCHES - 1 &&
           filled >> (STRETCHES - 1);
}

static int compare_dates(const void *left, const void *right) {
    return COMPARE((*(const OldObject *const *)left)->date, (*(const OldObject *const *)right)->date);
}

static int compare_suspects(const void *left_item, const void *right_item) {
    const SampledSuspect *left = left_item, *right = right_item;
    if (left->accumulates != right->accumulates) return COMPARE(right->accumulates, left->accumulates);
    return left->seconds != right->seconds ? COMPARE(right->seconds, left->seconds)
                                           : COMPARE(right->samples, left->samples);
}

SampledSuspects recording_suspects(const Measurements *measurements, const Knowledge *knowledge,
                                   Arena *arena) {
    // Whose code a class is, and so which frame or field tells most, needs nothing of a dump.
    const Heap no_dump = {.knowledge = knowledge, .origins = knowledge->origins};
    Grouping grouping = {.heap = &no_dump, .objects = recording_old_objects(measurements)};
    OldObjects all = grouping.objects;
    for (size_t i = 0; i < all.count; i++) count_passages(&grouping, all.items[i]);
    ARRAY_SORT(&all, compare_dates);
    for (size_t i = 0; i < all.count; i++)
        add_to_group(&grouping, all.items[i], i > 0 ? all.items[i]->date - all.items[i - 1]->date : 0);
    Span sampled = span_of(all);
    SampledSuspects suspects = {arena_new(arena, grouping.groups.count, sizeof(SampledSuspect)), 0};
    for (size_t i = 0; i < grouping.groups.count; i++) {
        OldObjects objects = grouping.groups.items[i].objects;
        if (objects.count >= LEAST_SAMPLES)
            suspects.items[suspects.count++] =
                (SampledSuspect){.class_name = commonest_class(objects),
                                 .owner = grouping.groups.items[i].owner,
                                 .sites = recording_sites_of(&no_dump, objects, arena),
                                 .samples = objects.count,
                                 .share = (double)objects.count / (double)all.count,
                                 .seconds = grouping.groups.items[i].seconds,
                                 .accumulates = accumulates(objects, sampled)};
        free(objects.items);
    }
    ARRAY_SORT(&suspects, compare_suspects);
    suspects.count = MIN(suspects.count, (size_t)MOST_SUSPECTS);
    free(all.items);
    free(grouping.groups.items);
    map_destroy(&grouping.through_field);
    map_destroy(&grouping.through_object);
    map_destroy(&grouping.positions);
    return suspects;
}
