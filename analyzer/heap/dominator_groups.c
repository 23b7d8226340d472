#include "analyzer/heap/dominator_groups.h"

#include "analyzer/heap/descent.h"
#include "base/pages.h"

enum { MOST_DEPTH = 16, LARGE_PARTS = 100 };
// Each group has two states from STATE_TOP on, the second for the members under another member. Objects in no
// group are counted with the unreachable ones.
enum { STATES_PER_GROUP = 2, NOWHERE = STATE_UNREACHABLE };

typedef struct {
    ClassIndex klass;
    unsigned depth;
} Kind;

typedef struct {
    const Heap *heap;
    uint64_t large_bytes;
    bool is_sampling;
    DominatorGroups groups;
    ARRAY(Kind) kinds; // by group
    Map children;      // a group and a class, or a large object -> a group
} Sorter;

static uint32_t first_state(uint64_t group) {
    return (uint32_t)(STATE_TOP + group * STATES_PER_GROUP);
}

static uint64_t add_group(Sorter *sorter, uint32_t parent, ObjectIndex object, ClassIndex klass) {
    unsigned depth = sorter->kinds.items[parent].depth + 1;
    // Class objects and arrays of arrays are no lists, and do not join their dominators.
    bool can_link = !heap_is_class(sorter->heap, object) && !sorter->heap->classes.items[klass].element_type;
    ARRAY_PUSH(&sorter->kinds, (Kind){can_link ? klass : NO_CLASS, depth});
    ARRAY_PUSH(&sorter->groups, (DominatorGroup){.parent = parent, .example = object});
    return sorter->groups.count - 1;
}

// The sample has objects under each large one, so those that it left over are all small.
static Transition step(void *context, uint32_t from, ObjectIndex above, Label label, ClassIndex klass,
                       ObjectIndex object) {
    (void)above, (void)label;
    Sorter *sorter = context;
    uint32_t parent = (from - STATE_TOP) / STATES_PER_GROUP;
    Kind kind = sorter->kinds.items[parent];
    if (kind.klass == klass) return (Transition){first_state(parent) + 1, true};
    bool is_large =
        sorter->is_sampling && heap_get(sorter->heap, COLUMN_RETAINED, object) >= sorter->large_bytes;
    uint64_t key = is_large ? object : (uint64_t)(parent + 1) << 32 | klass;
    if (sorter->is_sampling && kind.depth < MOST_DEPTH && !map_has(&sorter->children, key))
        map_put(&sorter->children, key, add_group(sorter, parent, object, klass));
    uint64_t group = map_get(&sorter->children, key);
    return (Transition){group == MAP_MISSING ? NOWHERE : first_state(group), !sorter->is_sampling};
}

DominatorGroups dominator_groups_find(Query *query) {
    const Heap *heap = query->heap;
    Sorter sorter = {heap, summary_bytes(&heap->summary) / LARGE_PARTS + 1, .is_sampling = true};
    ARRAY_PUSH(&sorter.groups, (DominatorGroup){.example = NO_OBJECT});
    ARRAY_PUSH(&sorter.kinds, (Kind){NO_CLASS, 0});
    query_begin_step(query, "Grouping dominators", heap->object_count);
    Descent descent = {query, COLUMN_DOMINATOR, .step = step, .context = &sorter};
    descent_begin(&descent);
    free(descent_sample(&descent).items);
    sorter.is_sampling = false;
    StateTally *tallies = descent_count(&descent, first_state(sorter.groups.count));
    for (size_t i = 1; i < sorter.groups.count; i++) {
        DominatorGroup *group = &sorter.groups.items[i];
        StateTally heads = tallies[first_state(i)], links = tallies[first_state(i) + 1];
        *group = (DominatorGroup){group->parent,
                                  heads.largest > 0 ? heads.example : group->example,
                                  heads.objects + links.objects,
                                  heads.shallow + links.shallow,
                                  heads.retained,
                                  heads.largest};
    }
    free(tallies);
    pages_free((void *)descent.state_of);
    map_destroy(&sorter.children);
    free(sorter.kinds.items);
    return sorter.groups;
}
