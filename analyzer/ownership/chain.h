// The chain from a GC root to an object, folded so that it reads like source code: a collection's insides are
// one step, and a long run of like links is one step too.
#pragma once

#include "analyzer/ownership/links.h"

typedef struct {
    ObjectIndex object;
    Link link;
    const char *via;  // for people, with the index, key, thread name or line where there is one
    const char *note; // says what was folded just before this step, or is NULL
} Step;

typedef struct {
    Step *steps; // from the root down; none for an unreachable object
    size_t count;
    uint64_t length; // in references, before folding
    int owner;       // the step that a developer should open, or -1
} Chain;

// An object on a path, and the slot through which the one before it holds it.
typedef struct {
    ObjectIndex object;
    Slot slot;
} Hop;

typedef struct {
    const Hop *items;
    size_t count;
} Hops;

// `column` is COLUMN_HOLDER for the owner's chain or COLUMN_NEAREST for a shortest one. With `show_values`,
// map keys are shown.
Chain chain_find(Query *query, ObjectIndex object, ColumnId column, bool show_values, Arena *arena);
// The chain of a path that starts at a root.
Chain chain_along(Query *query, Hops path, bool show_values, Arena *arena);
// The owner's chain to `source`, and on by its reference to `target`.
Chain chain_by_reference(Query *query, ObjectIndex source, ObjectIndex target, bool show_values,
                         Arena *arena);
// The owner's chain to `source`, and then its link to `target`, which may be charged to something else. That
// link is the chain's owner.
Chain chain_through(Query *query, ObjectIndex source, Link link, ObjectIndex target, bool show_values,
                    Arena *arena);
