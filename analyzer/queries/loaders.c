#include "analyzer/queries/loaders.h"

#include "analyzer/heap/search.h"
#include "analyzer/ownership/owners.h"
#include "analyzer/ownership/retained_set.h"

#include <string.h>

enum { BOOT = 0 };

typedef struct {
    LoaderTotals totals;
    uint32_t first_child, next_sibling; // BOOT for none
    uint32_t next_pinned;               // with the same owner and class; BOOT for none
} Node;

struct LoaderTree {
    Query *query;
    ARRAY(Node) nodes; // the boot loader, then the largest first
    Map places;        // by object
};

typedef ARRAY(LoaderTotals) LoaderList;

// It takes a Node too, which starts with its totals.
static int compare_loaders(const void *left_item, const void *right_item) {
    const LoaderTotals *left = left_item, *right = right_item;
    return left->retained != right->retained ? COMPARE(right->retained, left->retained)
                                             : COMPARE(left->object, right->object);
}

static void add_loader(void *context, ObjectIndex object) {
    LoaderTree *tree = context;
    const Heap *heap = tree->query->heap;
    // MAT's model has an object for the boot loader.
    if (heap_get(heap, COLUMN_ADDRESS, object) == 0)
        map_put(&tree->places, object, BOOT);
    else
        ARRAY_PUSH(&tree->nodes, (Node){.totals = {object, heap_class(heap, object)->name, .count = 1,
                                                   .retained = heap_get(heap, COLUMN_RETAINED, object)}});
}

LoaderTree *loader_tree_create(Query *query) {
    const Heap *heap = query->heap;
    LoaderTree *tree = memory_new(1, sizeof *tree);
    tree->query = query;
    ARRAY_PUSH(&tree->nodes, (Node){.totals = {NO_OBJECT, "(boot loader)", .count = 1}});
    map_put(&tree->places, NO_OBJECT, BOOT);
    Arena arena = {0};
    search_visit_instances(query, search_subclasses(heap, CLASSES_LOADER, &arena), UINT64_MAX, add_loader,
                           tree);
    arena_destroy(&arena);
    Node *nodes = tree->nodes.items;
    qsort(nodes + 1, tree->nodes.count - 1, sizeof *nodes, compare_loaders);
    for (size_t i = 1; i < tree->nodes.count; i++) map_put(&tree->places, nodes[i].totals.object, i);
    for (const Class *klass = heap->classes.items; klass < heap->classes.items + heap->classes.count;
         klass++) {
        uint64_t place = map_get(&tree->places, klass->loader);
        if (place == MAP_MISSING) continue;
        nodes[place].totals.classes += !klass->element_type;
        nodes[place].totals.instances += klass->totals.instances;
    }
    for (size_t i = tree->nodes.count; i-- > 1;) {
        uint64_t place =
            map_get(&tree->places, heap_reference(heap, nodes[i].totals.object, FIELD_LOADER_PARENT));
        Node *parent = &nodes[place == MAP_MISSING ? BOOT : place];
        nodes[i].next_sibling = parent->first_child;
        parent->first_child = (uint32_t)i;
    }
    return tree;
}

void loader_tree_destroy(LoaderTree *tree) {
    free(tree->nodes.items);
    map_destroy(&tree->places);
    free(tree);
}

size_t loader_tree_count(const LoaderTree *tree) {
    return tree->nodes.count;
}

LoaderTotals loader_tree_boot(const LoaderTree *tree) {
    return tree->nodes.items[BOOT].totals;
}

// Releases the list.
static Loaders take_page(LoaderList list, Page page, Arena *arena) {
    Loaders loaders;
    PAGE_TAKE(&loaders, list, page, arena);
    free(list.items);
    return loaders;
}

static uint32_t first_child(const LoaderTree *tree, ObjectIndex parent) {
    uint64_t place = map_get(&tree->places, parent);
    return place == MAP_MISSING ? BOOT : tree->nodes.items[place].first_child;
}

Loaders loader_tree_children(const LoaderTree *tree, ObjectIndex parent, Page page, Arena *arena) {
    LoaderList children = {0};
    for (uint32_t at = first_child(tree, parent); at != BOOT; at = tree->nodes.items[at].next_sibling)
        ARRAY_PUSH(&children, tree->nodes.items[at].totals);
    return take_page(children, page, arena);
}

typedef struct {
    LoaderList list;
    ARRAY(Objects) members; // of each
    Map places;
} Sums;

// Adds the loader to the sum that has this key. A new sum gets the name.
static void add_to_sum(Sums *sums, uint64_t key, const char *name, const LoaderTotals *loader) {
    uint64_t place = map_put_first(&sums->places, key, sums->list.count);
    if (place == sums->list.count) {
        ARRAY_PUSH(&sums->list, (LoaderTotals){.object = loader->object, .name = name});
        ARRAY_PUSH(&sums->members, (Objects){0});
    }
    LoaderTotals *sum = &sums->list.items[place];
    sum->count++;
    sum->classes += loader->classes;
    sum->instances += loader->instances;
    ARRAY_PUSH(&sums->members.items[place], loader->object);
}

// A loader often retains its parent, so their sizes cannot simply be added.
static LoaderList finish_sums(const Heap *heap, Sums *sums) {
    for (size_t i = 0; i < sums->list.count; i++) {
        sums->list.items[i].retained = retained_set_of_objects(heap, sums->members.items[i]);
        free(sums->members.items[i].items);
    }
    free(sums->members.items);
    map_destroy(&sums->places);
    return sums->list;
}

Loaders loader_tree_rest(const LoaderTree *tree, ObjectIndex parent, uint64_t first, Page page,
                         Arena *arena) {
    const Node *nodes = tree->nodes.items;
    ARRAY(uint32_t) rest = {0};
    uint64_t position = 0;
    for (uint32_t at = first_child(tree, parent); at != BOOT; at = nodes[at].next_sibling)
        if (position++ >= first) ARRAY_PUSH(&rest, at);
    Sums sums = {0};
    // Only a damaged dump has a cycle of parents, and the count of nodes ends it.
    for (size_t i = 0; i < MIN(rest.count, tree->nodes.count); i++) {
        const Node *node = &nodes[rest.items[i]];
        add_to_sum(&sums, map_text_key(node->totals.name), node->totals.name, &node->totals);
        for (uint32_t at = node->first_child; at != BOOT; at = nodes[at].next_sibling) ARRAY_PUSH(&rest, at);
    }
    free(rest.items);
    return take_page(finish_sums(tree->query->heap, &sums), page, arena);
}

Loaders loader_tree_pins(LoaderTree *tree, Page page, Arena *arena) {
    Owners *owners = owners_create(tree->query);
    Sums sums = {0};
    Map lasts = {0};
    for (size_t i = 1; i < tree->nodes.count; i++) {
        const LoaderTotals *loader = &tree->nodes.items[i].totals;
        if (heap_is(tree->query->heap, loader->object, CLASSES_JVM_LOADER)) continue;
        const char *owner = owners_name(owners, owners_find(owners, loader->object, 0));
        uint64_t key = map_mix(map_mix(map_text_key(loader->name), 0), map_text_key(owner));
        add_to_sum(&sums, key, owner, loader);
        if (map_has(&lasts, key)) tree->nodes.items[map_get(&lasts, key)].next_pinned = (uint32_t)i;
        map_put(&lasts, key, i);
    }
    LoaderList list = finish_sums(tree->query->heap, &sums);
    ARRAY_SORT(&list, compare_loaders);
    map_destroy(&lasts);
    owners_destroy(owners);
    return take_page(list, page, arena);
}

Objects loader_tree_pinned(const LoaderTree *tree, const LoaderTotals *pin) {
    Objects loaders = {0};
    for (uint64_t at = map_get(&tree->places, pin->object); at != BOOT;
         at = tree->nodes.items[at].next_pinned)
        ARRAY_PUSH(&loaders, tree->nodes.items[at].totals.object);
    return loaders;
}

static int compare_copies(const void *left_item, const void *right_item) {
    const DuplicateClass *left = left_item, *right = right_item;
    return left->copies != right->copies ? COMPARE(right->copies, left->copies)
                                         : strcmp(left->name, right->name);
}

DuplicateClasses loaders_duplicates(const Heap *heap, Page page, Arena *arena) {
    ARRAY(DuplicateClass) all = {0};
    Map places = {0}, definitions = {0};
    for (ClassIndex i = 0; i < heap->classes.count; i++) {
        const Class *klass = &heap->classes.items[i];
        uint64_t key = map_text_key(klass->name);
        if (klass->element_type || heap_reachability(heap, i) == REACH_NONE ||
            map_add(&definitions, key + klass->loader, 1) > 1)
            continue;
        uint64_t place = map_put_first(&places, key, all.count);
        if (place == all.count) ARRAY_PUSH(&all, (DuplicateClass){.name = klass->name});
        all.items[place].copies++;
        all.items[place].instances += klass->totals.instances;
    }
    size_t count = 0;
    for (size_t i = 0; i < all.count; i++)
        if (all.items[i].copies > 1) all.items[count++] = all.items[i];
    all.count = count;
    ARRAY_SORT(&all, compare_copies);
    DuplicateClasses duplicates;
    PAGE_TAKE(&duplicates, all, page, arena);
    map_destroy(&places);
    map_destroy(&definitions);
    free(all.items);
    return duplicates;
}
