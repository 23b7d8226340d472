#include "analyzer/graph/group_totals.h"

#include "base/map.h"
#include "base/pages.h"

typedef enum { BY_CLASS, BY_PACKAGE, BY_LOADER, GROUPING_COUNT } Grouping;

// A group is stored at the number of its first class.
typedef struct {
    uint64_t retained;
    uint64_t covered_until; // the end of the last member that counted
} Group;

typedef struct {
    ClassIndex leaders[GROUPING_COUNT];
    Group groups[GROUPING_COUNT];
} Membership;

static const char *package_of(const Class *klass, Arena *arena) {
    return arena_text_of(arena, klass->name, class_name_package_length(klass->name));
}

static Membership *assign_groups(const Classes *classes, Arena *arena) {
    Membership *members = arena_new(arena, classes->count + (size_t)1, sizeof *members);
    Map packages = {0}, loaders = {0};
    for (ClassIndex i = 0; i < classes->count; i++) {
        const Class *klass = &classes->items[i];
        members[i].leaders[BY_CLASS] = i;
        members[i].leaders[BY_PACKAGE] =
            (ClassIndex)map_put_first(&packages, map_text_key(package_of(klass, arena)), i);
        members[i].leaders[BY_LOADER] = (ClassIndex)map_put_first(&loaders, klass->loader, i);
    }
    for (Grouping by = 0; by < GROUPING_COUNT; by++) members[classes->count].leaders[by] = classes->count;
    map_destroy(&packages);
    map_destroy(&loaders);
    return members;
}

static inline void add_if_outermost(Membership *members, ClassIndex klass, uint64_t start, uint64_t size) {
    const Membership *member = &members[klass];
    // Packages and loaders hold whole classes, so an object inside another of its class is also inside
    // another of its package and loader.
    if (start < member->groups[BY_CLASS].covered_until) return;
    for (Grouping by = 0; by < GROUPING_COUNT; by++) {
        Group *group = &members[member->leaders[by]].groups[by];
        if (start < group->covered_until) continue;
        group->retained += size;
        group->covered_until = start + size;
    }
}

// Walks the tree and lays it out as a flame graph does: a node is as wide as its retained size, starts where
// its dominator does or its last sibling ends, and so lies within each of its dominators.
static void add_outermost_members(Membership *members, Dominators *dominators, Weights retained) {
    uint32_t *restrict children = pages_new(dominators->count, sizeof *children);
    uint32_t *restrict siblings = dominators->above;
    for (uint32_t number = dominators->count - 1; number > 0; number--) {
        uint32_t above = siblings[number];
        siblings[number] = children[above];
        children[above] = number;
    }
    // The nodes whose siblings must wait form a stack, which may be as deep as the heap is large. So it takes
    // the places that they no longer need: the child's links it, and the weight's has the node's end.
    uint32_t waiting = 0;
    uint64_t start = 0;
    for (uint32_t number = children[0]; number;) {
        uint32_t child = children[number], sibling = siblings[number];
        uint64_t size = weights_size(retained, number);
        add_if_outermost(members, weights_class(retained, number), start, size);
        __builtin_prefetch(&children[sibling]);
        __builtin_prefetch(&siblings[sibling]);
        __builtin_prefetch(&retained.of[sibling]);
        children[number] = waiting;
        retained.of[number] = start + size;
        waiting = sibling ? number : waiting;
        number = child;
        if (child || !waiting) continue;
        number = siblings[waiting];
        start = retained.of[waiting];
        waiting = children[waiting];
    }
    pages_free(children);
}

static void save_groups(const Classes *classes, const Membership *members, Grouping by, Store *store,
                        Arena *arena) {
    Totals *totals = arena_new(arena, classes->count, sizeof *totals);
    for (ClassIndex i = 0; i < classes->count; i++) {
        totals[members[i].leaders[by]].instances += classes->items[i].totals.instances;
        totals[members[i].leaders[by]].shallow += classes->items[i].totals.shallow;
    }
    sqlite3_stmt *insert =
        store_prepare(store, by == BY_PACKAGE ? "INSERT INTO package_totals VALUES (?, ?, ?, ?)"
                                              : "INSERT INTO loader_totals VALUES (?, ?, ?, ?)");
    for (ClassIndex i = 0; i < classes->count; i++) {
        if (totals[i].instances == 0) continue;
        uint64_t retained = members[i].groups[by].retained;
        if (by == BY_PACKAGE)
            store_run(store, insert, "tlll", package_of(&classes->items[i], arena), totals[i].instances,
                      totals[i].shallow, retained);
        else
            store_run(store, insert, "olll", classes->items[i].loader, totals[i].instances, totals[i].shallow,
                      retained);
    }
    store_lock(store);
    sqlite3_finalize(insert);
    store_unlock(store);
}

void group_totals_run(Classes *classes, Dominators *dominators, Weights retained, Store *store) {
    Arena arena = {0};
    Membership *members = assign_groups(classes, &arena);
    add_outermost_members(members, dominators, retained);
    for (ClassIndex i = 0; i < classes->count; i++)
        classes->items[i].totals.retained = members[i].groups[BY_CLASS].retained;
    save_groups(classes, members, BY_PACKAGE, store, &arena);
    save_groups(classes, members, BY_LOADER, store, &arena);
    arena_destroy(&arena);
}
