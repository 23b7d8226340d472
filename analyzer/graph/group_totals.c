#include "analyzer/graph/group_totals.h"

#include "base/map.h"
#include "base/pages.h"

enum { LOOKAHEAD = 32 };

typedef enum { BY_CLASS, BY_PACKAGE, BY_LOADER, GROUPING_COUNT } Grouping;

// A group is stored at the number of its first class.
typedef struct {
    uint64_t retained;
    uint32_t covered_until; // the end, in the tree's order, of the last member that counted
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

TreeOrder group_totals_order(const Dominators *dominators) {
    const uint32_t *restrict above = dominators->above;
    const uint32_t count = dominators->count;
    // Each entry first counts a node's descendants. It then tracks the next free place among them, which ends
    // up as the end of the subtree.
    uint32_t *restrict ends = pages_new_in_order(count, sizeof *ends);
    uint32_t *restrict numbers = pages_new_in_order(count, sizeof *numbers);
    for (uint32_t number = count - 1; number > 0; number--) ends[above[number]] += ends[number] + 1;
    ends[0] = 1;
    for (uint32_t number = 1; number < count; number++) {
        uint32_t place = ends[above[number]];
        ends[above[number]] = place + ends[number] + 1;
        ends[number] = place + 1;
        numbers[place] = number;
    }
    return (TreeOrder){count, numbers, ends};
}

static void add_outermost_members(Membership *members, TreeOrder order, Weights retained) {
    for (uint32_t place = 1; place < order.count; place++) {
        if (order.count - place > LOOKAHEAD) {
            __builtin_prefetch(&retained.of[order.numbers[place + LOOKAHEAD]]);
            __builtin_prefetch(&order.ends[order.numbers[place + LOOKAHEAD]]);
        }
        uint32_t number = order.numbers[place];
        const Membership *member = &members[weights_class(retained, number)];
        // Packages and loaders hold whole classes, so an object inside another of its class is also inside
        // another of its package and loader.
        if (place < member->groups[BY_CLASS].covered_until) continue;
        for (Grouping by = 0; by < GROUPING_COUNT; by++) {
            Group *group = &members[member->leaders[by]].groups[by];
            if (place < group->covered_until) continue;
            group->retained += weights_size(retained, number);
            group->covered_until = order.ends[number];
        }
    }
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

void group_totals_run(Classes *classes, TreeOrder order, Weights retained, Store *store) {
    Arena arena = {0};
    Membership *members = assign_groups(classes, &arena);
    add_outermost_members(members, order, retained);
    pages_free(order.numbers);
    pages_free(order.ends);
    for (ClassIndex i = 0; i < classes->count; i++)
        classes->items[i].totals.retained = members[i].groups[BY_CLASS].retained;
    save_groups(classes, members, BY_PACKAGE, store, &arena);
    save_groups(classes, members, BY_LOADER, store, &arena);
    arena_destroy(&arena);
}
