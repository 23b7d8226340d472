#include "analyzer/diagnose/piles.h"

#include "analyzer/ownership/shape.h"

#include <string.h>

enum { MOST_SUSPECTS = 20, SOFT_DISCOUNT = 8 };

static Tenure tenure_of(const Link *links, size_t count) {
    for (size_t i = count; i-- > 0;) {
        if (links[i].kind == LINK_STATIC || links[i].kind == LINK_CLASS_ROOT) return TENURE_STATIC;
        if (links[i].kind == LINK_THREAD_LOCAL) return TENURE_THREAD_LOCAL;
        if (links[i].kind == LINK_LOCAL) return TENURE_FRAME;
    }
    return links[0].kind == LINK_THREAD ? TENURE_THREAD : TENURE_OTHER;
}

static Suspect make_suspect(Heap *heap, const Holdings *holdings, AccumulationPoint point, Area area,
                            Arena *arena) {
    Shape shape = shape_of(heap, holdings, point, arena);
    Suspect suspect = {.area = area,
                       .facts = facts_none(),
                       .tenure = tenure_of(shape.links, shape.link_count),
                       .owner = shape.owner,
                       .class_name = shape.class_name,
                       .object = shape.example,
                       .holding = point.holding,
                       .retained = point.bytes};
    Facts *facts = &suspect.facts;
    facts_set(facts, FACT_OWNER_KIND, shape.owner_link < 0 ? 0 : shape.links[shape.owner_link].kind, NULL);
    for (size_t i = 0; i < shape.link_count; i++)
        if (link_is_field(shape.links[i])) facts_set(facts, FACT_SITE, 1, shape.links[i].name);
    facts_set(facts, FACT_GROUP, (double)shape.objects, NULL);
    facts_set(facts, FACT_LINKED, (double)shape.linked, NULL);
    facts_set(facts, FACT_REMAINDER, (double)point.bytes_below, NULL);
    facts_set(facts, FACT_AMOUNT, area == AREA_HEAP ? 0 : (double)point.amount, NULL);
    facts_set(facts, FACT_RECLAIMABLE, (double)shape.reclaimable, NULL);
    facts_set(facts, FACT_NESTED, shape.nested_fan_out, NULL);
    if (shape.threads > 0 && suspect.tenure != TENURE_STATIC)
        facts_set(facts, FACT_THREADS, (double)shape.threads, NULL);
    if (shape.pinned_class) facts_set(facts, FACT_PINS, (double)shape.pinned, shape.pinned_class);
    if (shape.member_class) {
        facts_set(facts, FACT_CONTENTS, (double)shape.members, shape.member_class);
        facts_set(facts, FACT_MIXED, shape.has_mixed_members, NULL);
    }
    return suspect;
}

// One field may be reached by several chains.
static bool merge_into_twin(Suspect *suspects, size_t count, const Suspect *suspect) {
    static const FactId SUMMED[] = {FACT_GROUP,  FACT_CONTENTS,    FACT_LINKED,
                                    FACT_AMOUNT, FACT_RECLAIMABLE, FACT_THREADS};
    for (Suspect *twin = suspects; twin < suspects + count; twin++) {
        const char *contents = suspect->facts.of[FACT_CONTENTS].subject,
                   *twin_contents = twin->facts.of[FACT_CONTENTS].subject;
        if (strcmp(twin->owner, suspect->owner) != 0 || strcmp(twin->class_name, suspect->class_name) != 0 ||
            strcmp(contents, twin_contents) != 0)
            continue;
        twin->retained += suspect->retained;
        for (size_t i = 0; i < COUNT_OF(SUMMED); i++)
            twin->facts.of[SUMMED[i]].value += suspect_fact(suspect, SUMMED[i]);
        return true;
    }
    return false;
}

// Soft references give way before memory runs out, so they count for little.
static double rank_of(const Suspect *suspect) {
    if (suspect->area != AREA_HEAP) return suspect_fact(suspect, FACT_AMOUNT);
    return (double)suspect_firm_bytes(suspect) + suspect_fact(suspect, FACT_RECLAIMABLE) / SOFT_DISCOUNT;
}

static int compare_suspects(const void *left_item, const void *right_item) {
    const Suspect *left = left_item, *right = right_item;
    return rank_of(left) != rank_of(right) ? COMPARE(rank_of(right), rank_of(left))
                                           : COMPARE(left->holding, right->holding);
}

Suspect piles_suspect_at(Heap *heap, const Holdings *holdings, uint32_t holding, Arena *arena) {
    return make_suspect(heap, holdings, accumulation_at(holdings, holding), AREA_HEAP, arena);
}

void piles_find(Heap *heap, const Holdings *holdings, Area area, Findings *findings) {
    AccumulationPoints points = accumulation_find(heap, holdings, AREA_MEASURES[area]);
    ARRAY(Suspect) suspects = {0};
    for (size_t i = 0; i < points.count; i++) {
        Suspect suspect = make_suspect(heap, holdings, points.items[i], area, &findings->arena);
        if (area == AREA_METASPACE)
            suspect.facts.of[FACT_AMOUNT].subject = findings->facts.of[FACT_UNLOADABLE_CLASSES].subject;
        if (!merge_into_twin(suspects.items, suspects.count, &suspect)) ARRAY_PUSH(&suspects, suspect);
    }
    ARRAY_SORT(&suspects, compare_suspects);
    for (size_t i = 0; i < MIN(suspects.count, MOST_SUSPECTS); i++)
        ARRAY_PUSH(&findings->suspects, suspects.items[i]);
    free(suspects.items);
    free(points.items);
}
