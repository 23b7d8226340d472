#include "analyzer/queries/stack_groups.h"

#include "analyzer/heap/threads.h"
#include "analyzer/queries/thread_work.h"
#include "base/text.h"

#include <ctype.h>
#include <fnmatch.h>
#include <strings.h>

typedef struct {
    StackGroup group;
    uint32_t number; // its place before the groups are sorted
    bool ran_out_of_memory;
} Candidate;

typedef struct {
    const Heap *heap;
    const Stacks *stacks;
    Map class_keys; // by the address of a class's name, which the stacks keep once
    Arena arena;
} Grouping;

static int compare_threads(const void *left_item, const void *right_item) {
    const GroupedThread *left = left_item, *right = right_item;
    if (left->is_working != right->is_working) return right->is_working - left->is_working;
    return left->retained != right->retained ? COMPARE(right->retained, left->retained)
                                             : COMPARE(left->thread, right->thread);
}

static int compare_candidates(const void *left_item, const void *right_item) {
    const Candidate *left = left_item, *right = right_item;
    if (left->ran_out_of_memory != right->ran_out_of_memory)
        return right->ran_out_of_memory - left->ran_out_of_memory;
    if (left->group.is_working != right->group.is_working)
        return right->group.is_working - left->group.is_working;
    return left->group.retained != right->group.retained
               ? COMPARE(right->group.retained, left->group.retained)
               : COMPARE(left->number, right->number);
}

// Generated classes count as one if they differ only in their numbers.
static uint64_t class_key(Grouping *grouping, const char *name) {
    uint64_t key = map_get(&grouping->class_keys, (uintptr_t)name);
    return key != MAP_MISSING
               ? key
               : map_put_first(&grouping->class_keys, (uintptr_t)name,
                               map_text_key(heap_stable_name(grouping->heap, name, &grouping->arena)) >> 1);
}

static uint64_t group_key(Grouping *grouping, uint32_t index) {
    const Thread *thread = &grouping->stacks->threads.items[index];
    uint64_t key = map_mix(map_text_key(thread->state), thread->is_virtual);
    if (thread->ran_out_of_memory) return map_mix(map_mix(key, UINT64_MAX), index);
    // Without a stack, as on Android, two threads are alike if their names differ only in numbers.
    for (const char *letter = thread->name; thread->frame_count == 0 && *letter; letter++)
        if (!isdigit((unsigned char)*letter)) key = map_mix(key, (uint8_t)*letter);
    for (uint32_t depth = 0; depth < thread->frame_count; depth++) {
        const Frame *frame = stacks_frame(grouping->stacks, index, depth);
        key = map_mix(key, class_key(grouping, frame->class_name));
        key = map_mix(map_mix(key, (uintptr_t)frame->method), (uint32_t)frame->line);
    }
    return key;
}

static bool matches(const Thread *thread, const char *pattern) {
    return strcmp(pattern, thread->name) == 0 || fnmatch(pattern, thread->name, 0) == 0 ||
           strcasecmp(pattern, text_address(thread->address).text) == 0;
}

StackGroups stack_groups_find(const Heap *heap, const char *pattern, Page threads, Page groups,
                              Arena *arena) {
    Grouping grouping = {.heap = heap, .stacks = threads_stacks(heap)};
    const Thread *all = grouping.stacks->threads.items;
    LONG_ARRAY(GroupedThread) members = {0};
    for (uint32_t i = 0; i < grouping.stacks->threads.count; i++)
        if (!pattern || matches(&all[i], pattern))
            LONG_ARRAY_PUSH(&members, (GroupedThread){i, 0, heap_get(heap, COLUMN_RETAINED, all[i].object),
                                                      thread_is_working(heap, i)});
    LONG_ARRAY_SORT(&members, compare_threads);

    StackGroups found = {0};
    ARRAY(Candidate) candidates = {0};
    Map places = {0};
    for (size_t i = 0; i < members.count; i++) {
        GroupedThread *member = &members.items[i];
        member->group = (uint32_t)map_put_first(
            &places, pattern ? member->thread : group_key(&grouping, member->thread) + member->is_working,
            candidates.count);
        if (member->group == candidates.count)
            ARRAY_PUSH(&candidates, (Candidate){{.largest = member->thread, .is_working = member->is_working},
                                                member->group,
                                                all[member->thread].ran_out_of_memory});
        candidates.items[member->group].group.count++;
        candidates.items[member->group].group.retained += member->retained;
        found.virtual_count += all[member->thread].is_virtual;
        found.working_count += member->is_working;
        found.idle_retained += member->is_working ? 0 : member->retained;
        found.retained += member->retained;
    }
    ARRAY_SORT(&candidates, compare_candidates);

    uint32_t *ranks = arena_new(&grouping.arena, candidates.count, sizeof *ranks);
    ARRAY(StackGroup) sorted = {0};
    for (uint32_t i = 0; i < candidates.count; i++) {
        ranks[candidates.items[i].number] = i;
        ARRAY_PUSH(&sorted, candidates.items[i].group);
    }
    for (size_t i = 0; i < members.count; i++) members.items[i].group = ranks[members.items[i].group];
    PAGE_TAKE(&found.threads, members, threads, arena);
    PAGE_TAKE(&found.groups, sorted, groups, arena);
    free(sorted.items);
    free(candidates.items);
    pages_free(members.items);
    map_destroy(&places);
    map_destroy(&grouping.class_keys);
    arena_destroy(&grouping.arena);
    return found;
}
