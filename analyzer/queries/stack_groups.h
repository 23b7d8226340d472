// The threads, working ones first and then by what they retain, and in groups with the same stack and state.
#pragma once

#include "analyzer/heap/heap.h"
#include "analyzer/queries/page.h"

typedef struct {
    uint32_t thread; // a position in threads_list()
    uint32_t group;  // a position among all groups
    uint64_t retained;
    bool is_working;
} GroupedThread;

// The thread that ran out of memory is a group of its own, and comes first.
typedef struct {
    uint32_t largest; // the thread that retains most
    uint32_t count;
    uint64_t retained;
    bool is_working;
} StackGroup;

typedef struct {
    PAGED(GroupedThread) threads;
    PAGED(StackGroup) groups;
    uint64_t virtual_count, working_count, retained, idle_retained; // of all pages
} StackGroups;

// With a pattern, only the threads that have that name or address, each in a group of its own.
StackGroups stack_groups_find(const Heap *heap, const char *pattern, Page threads, Page groups, Arena *arena);
