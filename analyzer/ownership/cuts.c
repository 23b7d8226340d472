#include "analyzer/ownership/cuts.h"

#include "analyzer/heap/names.h"
#include "analyzer/heap/threads.h"
#include "base/nearest.h"

#include <string.h>

enum { UNNAMED, EXCLUDED, SCRATCH_USES = 256 };

void cuts_destroy(Cuts *cuts) {
    map_destroy(&cuts->is_cut);
    map_destroy(&cuts->by_field);
    map_destroy(&cuts->root_keys);
    arena_destroy(&cuts->scratch);
}

static Arena *scratch(Cuts *cuts) {
    if (++cuts->scratch_uses % SCRATCH_USES == 0) arena_destroy(&cuts->scratch);
    return &cuts->scratch;
}

static bool offer_fields(const Heap *heap, ClassIndex klass, Fields fields, Nearest *nearest, Arena *arena) {
    const char *class_name = heap_stable_name(heap, heap->classes.items[klass].name, arena);
    for (const Field *field = fields.items; field < fields.items + fields.count; field++) {
        if (field->type != HPROF_OBJECT) continue;
        const char *name = arena_format(arena, "%s.%s", class_name, field->name);
        if (name_matches_member(nearest->word, name)) return true;
        nearest_offer(nearest, name_simple_member(name));
    }
    return false;
}

static bool offer_members(const Heap *heap, Nearest *nearest, Arena *arena) {
    const Class *classes = heap->classes.items;
    for (ClassIndex i = 0; i < heap->classes.count; i++) {
        if (offer_fields(heap, i, classes[i].statics, nearest, arena)) return true;
        for (ClassIndex at = i; at != NO_CLASS; at = classes[at].super)
            if (offer_fields(heap, i, classes[at].fields, nearest, arena)) return true;
    }
    const Stacks *stacks = threads_stacks(heap);
    for (size_t i = 0; i < stacks->frames.count; i++)
        if (name_matches_member(nearest->word, frame_method(heap, &stacks->frames.items[i], arena)))
            return true;
    return false;
}

bool cuts_check_pattern(const Heap *heap, const char *pattern, Error *error) {
    Arena arena = {0};
    Nearest nearest = {.word = pattern};
    bool is_known = name_is_var(pattern) || offer_members(heap, &nearest, &arena);
    if (!is_known && nearest.name)
        error_input(error, "no reference field matches '%s'; did you mean '%s'?", pattern, nearest.name);
    else if (!is_known)
        error_input(error, "no reference field matches '%s'; name it with its class, as in OrderService.byId",
                    pattern);
    arena_destroy(&arena);
    return is_known;
}

void cuts_set(Cuts *cuts, CutKey key, bool is_cut) {
    map_put(&cuts->is_cut, key, is_cut);
}

static bool cuts_has(const Cuts *cuts, CutKey key) {
    return key == EXCLUDED || map_get(&cuts->is_cut, key) == true;
}

static bool is_excluded(const Cuts *cuts, const char *name) {
    for (size_t i = 0; *name && i < cuts->excluded_count; i++)
        if (name_matches_member(cuts->excluded[i], name)) return true;
    return false;
}

// The user may name a field by the class that declares it, or by one that inherits it.
static bool is_field_excluded(const Cuts *cuts, ObjectIndex source, Slot slot, Arena *arena) {
    const Heap *heap = cuts->query->heap;
    DeclaredField found = heap_slot_field(heap, source, slot);
    if (!found.field) return false;
    for (ClassIndex at = heap_is_class(heap, source) ? source : heap_class_index(heap, source);
         at != NO_CLASS; at = heap->classes.items[at].super) {
        if (is_excluded(cuts, link_field_name(heap, (DeclaredField){found.field, at}, arena))) return true;
        if (at == found.declarer) break;
    }
    return false;
}

static CutKey name_edge(Cuts *cuts, ObjectIndex source, Slot slot, ObjectIndex target) {
    const Heap *heap = cuts->query->heap;
    Arena *arena = scratch(cuts);
    Role role = heap_is(heap, source, CLASSES_THREAD_LOCAL_ENTRY)
                    ? collection_role(heap, source, true, slot, target)
                    : ROLE_PLAIN;
    Link link = link_of_edge(cuts->query, source, slot, target, role, source, arena);
    if (cuts->excluded_count > 0 && (is_excluded(cuts, link.name) ||
                                     (slot != SLOT_LOCAL && is_field_excluded(cuts, source, slot, arena))))
        return EXCLUDED;
    return *link.name ? cut_of_name(link.name) : UNNAMED;
}

// Most edges are named by their source's class and their slot alone.
static CutKey key_of_edge(Cuts *cuts, ObjectIndex source, Slot slot, ObjectIndex target) {
    const Heap *heap = cuts->query->heap;
    if ((slot != SLOT_LOCAL && slot < SLOT_FIRST) || heap_class(heap, source)->element_type) return UNNAMED;
    if (slot == SLOT_LOCAL || heap_is_class(heap, source)) return name_edge(cuts, source, slot, target);
    uint64_t field = (uint64_t)heap_class_index(heap, source) << 32 | slot;
    CutKey key = map_get(&cuts->by_field, field);
    if (key != MAP_MISSING) return key;
    key = name_edge(cuts, source, slot, target);
    if (!heap_is(heap, source, CLASSES_THREAD_LOCAL_ENTRY) && !heap_is(heap, source, CLASSES_VAR) &&
        !heap_field(heap, source, FIELD_CLASS_VALUE_CONTENTS))
        map_put(&cuts->by_field, field, key);
    return key;
}

bool cuts_sever(Cuts *cuts, ObjectIndex source, Slot slot, ObjectIndex target) {
    if (cuts->excluded_count == 0 && cuts->is_cut.count == 0) return false;
    return cuts_has(cuts, key_of_edge(cuts, source, slot, target)) ||
           cuts_has(cuts, cut_of_reference(source, target));
}

// The handles of one kind are cut together, since nothing tells them apart.
static const Map *root_keys(Cuts *cuts) {
    const Heap *heap = cuts->query->heap;
    if (cuts->root_keys.count > 0) return &cuts->root_keys;
    sqlite3_stmt *row = store_select(heap->store, "SELECT object, kind FROM roots");
    while (store_next(heap->store, row))
        map_put(&cuts->root_keys, store_number(row, 0), cut_of_name(store_text(row, 1)));
    map_put(&cuts->root_keys, NO_OBJECT, UNNAMED);
    return &cuts->root_keys;
}

CutKey cut_of_root(Cuts *cuts, ObjectIndex root) {
    const Heap *heap = cuts->query->heap;
    CutKey key = heap_is_class(heap, root) || threads_find(heap, root) != NO_THREAD
                     ? MAP_MISSING
                     : map_get(root_keys(cuts), root);
    return key != MAP_MISSING ? key : cut_of_reference(NO_OBJECT, root);
}

bool cuts_leave_root(Cuts *cuts, ObjectIndex object) {
    const Heap *heap = cuts->query->heap;
    // A root that a static reaches too has a holder.
    bool is_root =
        heap_above(heap, COLUMN_HOLDER, object) == NO_OBJECT
            ? heap_reachability(heap, object) != REACH_NONE
            : heap_above(heap, COLUMN_DOMINATOR, object) == NO_OBJECT && map_has(root_keys(cuts), object);
    return is_root && (cuts->is_cut.count == 0 || !cuts_has(cuts, cut_of_root(cuts, object)));
}
