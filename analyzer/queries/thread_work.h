// What a thread is serving: the requests, statements and messages that the packs know among its locals.
// `thread` is a position in threads_list().
#pragma once

#include "analyzer/heap/query.h"

typedef struct {
    WorkKind kind;
    ObjectIndex object;
    const char *text; // "GET /orders?id=7"; it may hold secrets
} Work;

enum { MOST_WORK = 4 };

typedef struct {
    Work items[MOST_WORK]; // the outermost first
    size_t count;
} ThreadWork;

// Whether it has work in hand: it is not idle, or it waits in the middle of such work. This reads no values.
bool thread_is_working(const Heap *heap, uint32_t thread);
ThreadWork thread_work(Query *query, uint32_t thread, Arena *arena);
