// The GC roots of a dump, its threads' stacks, and the edges that no field shows.
#pragma once

#include "analyzer/graph/catalog.h"
#include "analyzer/graph/graph.h"
#include "analyzer/graph/numbering.h"
#include "analyzer/store/stacks.h"

typedef struct {
    ObjectIndex source;
    Slot slot;
    HprofId target;
} ImplicitEdge;

typedef struct {
    // Classes and threads, which a developer can find in the code, come before handles that say only that
    // the VM or native code holds an object.
    ObjectList objects;
    size_t class_count, class_and_thread_count;
    ObjectList class_value_maps; // those of the objects that their classes hold (unlisted.h)
    Stacks stacks;
    // The stacks' locals as the dump lists them: in a frame, `this`, parameters, variables, then operands.
    LONG_ARRAY(Local) listed_locals;
    ARRAY(Local) program_objects;   // those of `main` that are of a class in its own package
    LONG_ARRAY(ImplicitEdge) edges; // by source; the last has none and ends the list
    bool has_threads, has_frame_roots;
} Roots;

// Writes the `roots` table, marks the catalog's root classes and resolves each class's loader.
Roots roots_create(const Survey *survey, Catalog *catalog, const Numbering *numbering, const HeapModel *model,
                   Store *store);
void roots_destroy(Roots *roots);

// Puts a node for each frame between a thread and its locals. Frame N of the stacks is node object_count + N.
void roots_insert_frames(const Roots *roots, Graph *graph);
