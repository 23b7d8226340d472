#include "analyzer/growth/holder_tree.h"

#include "base/pages.h"

// Also counts each object's children.
static void read_columns(HolderTree *tree, Heap *heap, uint32_t *children) {
    uint64_t holders[CHUNK_VALUES], sizes[CHUNK_VALUES];
    for (uint64_t chunk = 0; chunk < heap->columns[COLUMN_HOLDER].chunk_count; chunk++) {
        size_t count = column_read(&heap->columns[COLUMN_HOLDER], chunk, holders);
        column_read(&heap->columns[COLUMN_SHALLOW], chunk, sizes);
        for (size_t i = 0; i < count; i++) {
            ObjectIndex object = (ObjectIndex)(chunk * CHUNK_VALUES + i);
            ObjectIndex parent = holders[i] < heap->object_count ? (ObjectIndex)holders[i] : object;
            tree->parents[object] = parent;
            tree->bytes[object] = sizes[i];
            tree->counts[object] = 1;
            children[parent] += parent != object;
        }
    }
}

// Adds each object to its parent once its own children are added. Its place is then still counted from its
// parent's. Returns how many were ordered, children first; only those on a cycle are not.
static uint32_t sum_upward(HolderTree *tree, uint32_t count, uint32_t *children, ObjectIndex *order) {
    uint32_t ordered = 0;
    for (ObjectIndex first = 0; first < count; first++) {
        for (ObjectIndex at = first; at <= first && children[at] == 0; at = tree->parents[at]) {
            ObjectIndex parent = tree->parents[order[ordered++] = at];
            if (parent == at) break;
            tree->places[at] = tree->counts[parent];
            tree->counts[parent] += tree->counts[at];
            tree->bytes[parent] += tree->bytes[at];
            children[parent]--;
        }
    }
    return ordered;
}

HolderTree holder_tree_build(Heap *heap) {
    uint32_t count = heap->object_count;
    HolderTree tree = {.parents = pages_new(count, sizeof *tree.parents),
                       .places = pages_new(count, sizeof *tree.places),
                       .counts = pages_new(count, sizeof *tree.counts),
                       .bytes = pages_new(count, sizeof *tree.bytes),
                       .objects = pages_new(count, sizeof *tree.objects)};
    // Until the places are known, the array of objects has them in the order of their summing.
    uint32_t *children = pages_new(count, sizeof *children);
    read_columns(&tree, heap, children);
    if (sum_upward(&tree, count, children, tree.objects) < count) {
        store_damaged(heap->store, "its holders form a cycle");
        for (ObjectIndex i = 0; i < count; i++) {
            tree.parents[i] = tree.objects[i] = i;
            tree.counts[i] = 1;
        }
    }
    pages_free(children);
    for (uint32_t i = count, next_top = 0; i-- > 0;) {
        ObjectIndex object = tree.objects[i], parent = tree.parents[object];
        tree.places[object] = parent == object ? next_top : tree.places[parent] + tree.places[object];
        if (parent == object) next_top += tree.counts[object];
    }
    for (ObjectIndex i = 0; i < count; i++) tree.objects[tree.places[i]] = i;
    return tree;
}

void holder_tree_destroy(HolderTree *tree) {
    void *arrays[] = {tree->parents, tree->places, tree->counts, tree->bytes, tree->objects};
    for (size_t i = 0; i < COUNT_OF(arrays); i++) pages_free(arrays[i]);
}
