#include "analyzer/growth/renames.h"

#include "analyzer/growth/field_names.h"
#include "analyzer/growth/matching.h"
#include "analyzer/heap/threads.h"
#include "analyzer/ownership/owner_sizes.h"

#include <string.h>

static bool is_among(const Renames *renames, const char *name) {
    for (const Rename *rename = renames->items; rename < renames->items + renames->count; rename++)
        if (strcmp(rename->before, name) == 0 || strcmp(rename->after, name) == 0) return true;
    return false;
}

static bool is_new(const Heap *heap, const Baseline *earlier, const Renames *renames, Link link) {
    return link_is_field(link) && link_is_in_source(link) &&
           heap_origin(heap, link.name) == ORIGIN_APPLICATION &&
           named_sizes_find(earlier->owners, link.name).bytes == 0 && !is_among(renames, link.name);
}

static void add_paired(Renames *renames, const Baseline *earlier, const Growth *growth,
                       const FieldNames *names, const Heap *later) {
    for (uint32_t i = 1; i < growth->holdings.count; i++) {
        if (growth->earlier_of[i] == NO_HOLDING) continue;
        Link now = growth->holdings.items[i].link, then = earlier->holdings.items[growth->earlier_of[i]].link;
        if (link_is_field(then) && strcmp(then.name, now.name) != 0 && is_new(later, earlier, renames, now) &&
            !field_names_have(names, then.name) && !is_among(renames, then.name))
            ARRAY_PUSH(renames, (Rename){then.name, now.name});
    }
}

// NULL unless there is exactly one.
static const char *only_one_in_class(const Names *names, const char *field) {
    const char *found = NULL;
    for (size_t i = 0; i < names->count; i++) {
        if (!field_names_share_class(names->items[i], field)) continue;
        if (found) return NULL;
        found = names->items[i];
    }
    return found;
}

// The baseline's owners are methods too, and nothing tells those from fields that are gone.
static Names find_lost(const Renames *renames, const Baseline *earlier, const FieldNames *names,
                       Query *later) {
    Map methods = {0};
    for (uint32_t i = 0; i < earlier->holdings.count; i++)
        if (earlier->holdings.items[i].link.kind == LINK_LOCAL)
            map_put(&methods, map_text_key(earlier->holdings.items[i].link.name), 0);
    const Stacks *stacks = threads_stacks(later->heap);
    for (size_t i = 0; i < stacks->frames.count; i++)
        map_put(&methods, map_text_key(threads_method(later, &stacks->frames.items[i])), 0);
    Names lost = {0};
    for (const NamedSize *owner = earlier->owners.items;
         owner < earlier->owners.items + earlier->owners.count; owner++)
        if (heap_origin(later->heap, owner->name) == ORIGIN_APPLICATION &&
            !map_has(&methods, map_text_key(owner->name)) && !field_names_have(names, owner->name) &&
            field_names_have_class_of(names, owner->name) && !is_among(renames, owner->name))
            ARRAY_PUSH(&lost, owner->name);
    map_destroy(&methods);
    return lost;
}

static Names find_gained(const Renames *renames, const Baseline *earlier, const Names *lost, Query *later,
                         Arena *arena) {
    OwnerSizes *owners = owner_sizes_open(later);
    ARRAY(size_t) chosen = {0};
    for (size_t i = 0; i < owner_sizes_count(owners); i++) {
        Link link = owner_sizes_link(owners, i);
        if (!is_new(later->heap, earlier, renames, link) || !only_one_in_class(lost, link.name)) continue;
        owner_sizes_want(owners, i);
        ARRAY_PUSH(&chosen, i);
    }
    OwnerSize *sizes = owner_sizes_measure_each(owners, chosen.items, chosen.count);
    Names gained = {0};
    for (size_t i = 0; i < chosen.count; i++)
        if (sizes[i].bytes > BASELINE_LEAST_BYTES) ARRAY_PUSH(&gained, arena_text(arena, sizes[i].link.name));
    free(sizes);
    free(chosen.items);
    owner_sizes_close(owners);
    return gained;
}

Renames renames_find(Query *later, const Baseline *earlier, const Growth *growth, Arena *arena) {
    Renames renames = {0};
    FieldNames names = field_names_of(later->heap);
    add_paired(&renames, earlier, growth, &names, later->heap);
    Names lost = find_lost(&renames, earlier, &names, later),
          gained = lost.count ? find_gained(&renames, earlier, &lost, later, arena) : (Names){0};
    for (size_t i = 0; i < gained.count; i++)
        if (only_one_in_class(&gained, gained.items[i]))
            ARRAY_PUSH(&renames, (Rename){only_one_in_class(&lost, gained.items[i]), gained.items[i]});
    free(lost.items);
    free(gained.items);
    field_names_destroy(&names);
    return renames;
}
