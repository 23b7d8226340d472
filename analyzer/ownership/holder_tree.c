#include "analyzer/ownership/holder_tree.h"

#include "base/pages.h"

enum { LOOKAHEAD = 16 };

// What an object needs while the places are found. A step up the tree reads all of it.
typedef struct {
    ObjectIndex parent; // its own number at the top
    uint32_t below;     // the objects under it, as far as they are added up
} Branch;

// A step that was cut short is never built on, since each later one stops before it begins.
static inline bool goes_on(const Query *query, uint32_t done) {
    return done % CHUNK_VALUES != 0 || !query_is_cancelled(query);
}

static void read_holders(Query *query, Branch *branches, uint32_t *children) {
    const Heap *heap = query->heap;
    uint64_t holders[CHUNK_VALUES];
    for (uint64_t chunk = 0; chunk < heap->columns[COLUMN_HOLDER].chunk_count && !query_is_cancelled(query);
         chunk++) {
        size_t count = column_read(&heap->columns[COLUMN_HOLDER], chunk, holders);
        for (size_t i = 0; i < count; i++) {
            ObjectIndex object = (ObjectIndex)(chunk * CHUNK_VALUES + i);
            ObjectIndex parent = holders[i] < heap->object_count ? (ObjectIndex)holders[i] : object;
            branches[object].parent = parent;
            children[parent] += parent != object;
        }
    }
}

// Adds each object to its parent once its own children are added. Its entry of `counters`, which had the
// number of children to wait for, then gets its place counted from its parent's. Returns how many were
// ordered, children first; only those on a cycle are not.
static uint32_t sum_upward(Query *query, Branch *branches, uint32_t *counters, ObjectIndex *order) {
    uint32_t count = query->heap->object_count, ordered = 0;
    for (ObjectIndex first = 0; first < count && goes_on(query, first); first++) {
        ObjectIndex later = branches[MIN(first + LOOKAHEAD, count - 1)].parent;
        __builtin_prefetch(&branches[later], 1);
        __builtin_prefetch(&counters[later], 1);
        for (ObjectIndex at = first; at <= first && counters[at] == 0; at = branches[at].parent) {
            ObjectIndex parent = branches[order[ordered++] = at].parent;
            if (parent == at) break;
            counters[at] = branches[parent].below + 1;
            branches[parent].below += branches[at].below + 1;
            counters[parent]--;
        }
    }
    return ordered;
}

static void find_places(Query *query, Branch *branches, Place *places) {
    uint32_t count = query->heap->object_count;
    ObjectIndex *order = pages_new(count, sizeof *order);
    read_holders(query, branches, places);
    if (sum_upward(query, branches, places, order) < count && !query_is_cancelled(query)) {
        store_damaged(query->heap->store, "its holders form a cycle");
        for (ObjectIndex i = 0; i < count; i++) branches[order[i] = i] = (Branch){.parent = i};
    }
    for (uint32_t i = count, next_top = 0; goes_on(query, count - i) && i-- > 0;) {
        if (i >= 2 * LOOKAHEAD) {
            __builtin_prefetch(&branches[order[i - 2 * LOOKAHEAD]]);
            __builtin_prefetch(&places[order[i - 2 * LOOKAHEAD]], 1);
            __builtin_prefetch(&places[branches[order[i - LOOKAHEAD]].parent]);
        }
        ObjectIndex object = order[i], parent = branches[object].parent;
        places[object] = parent == object ? next_top : places[parent] + places[object];
        if (parent == object) next_top += branches[object].below + 1;
    }
    pages_free(order);
}

// Gives each node its own bytes in place of those before it. The few that do not fit go into `huge`.
static void fill_nodes(HolderTree *tree, Query *query, const uint32_t *below, Map *huge) {
    uint64_t sizes[CHUNK_VALUES];
    for (uint64_t chunk = 0;
         chunk < query->heap->columns[COLUMN_SHALLOW].chunk_count && !query_is_cancelled(query); chunk++) {
        size_t count = column_read(&query->heap->columns[COLUMN_SHALLOW], chunk, sizes);
        for (size_t i = 0, object = chunk * CHUNK_VALUES; i < count; i++, object++) {
            Place place = tree->places[object];
            tree->nodes[place] = (TreeNode){place + below[object] + 1, (uint32_t)MIN(sizes[i], UINT32_MAX)};
            // No array has more than 2^32 elements of 8 bytes, whatever a damaged index says.
            if (sizes[i] >= UINT32_MAX) map_put(huge, place, MIN(sizes[i], (uint64_t)1 << 36));
        }
    }
}

static void sum_bytes(HolderTree *tree, uint32_t count, const Map *huge) {
    uint64_t sum = 0;
    for (Place place = 0; place <= count; place++) {
        uint32_t own = tree->nodes[place].bytes_before;
        tree->nodes[place].bytes_before = (uint32_t)sum;
        while (tree->wraps.count < sum >> 32) ARRAY_PUSH(&tree->wraps, place);
        sum += own == UINT32_MAX ? map_get(huge, place) : own;
    }
}

HolderTree holder_tree_build(Query *query) {
    uint32_t count = query->heap->object_count;
    HolderTree tree = {.places = pages_new(count, sizeof *tree.places)};
    Branch *branches = pages_new(count, sizeof *branches);
    find_places(query, branches, tree.places);
    // Without the parents, the nodes can be made with no higher peak of memory.
    uint32_t *below = pages_new(count, sizeof *below);
    for (ObjectIndex i = 0; i < count && goes_on(query, i); i++) below[i] = branches[i].below;
    pages_free(branches);
    tree.nodes = pages_new((size_t)count + 1, sizeof *tree.nodes);
    Map huge = {0};
    fill_nodes(&tree, query, below, &huge);
    pages_free(below);
    if (query_is_cancelled(query)) {
        pages_free(tree.places);
        tree.places = pages_new(count, sizeof *tree.places);
        tree.nodes[0] = (TreeNode){.end = 1};
    } else {
        sum_bytes(&tree, count, &huge);
    }
    map_destroy(&huge);
    return tree;
}

void holder_tree_destroy(HolderTree *tree) {
    pages_free(tree->places);
    pages_free(tree->nodes);
    free(tree->wraps.items);
}
