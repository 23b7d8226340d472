// Breadth-first searches from the roots: what is reachable, how strongly, and through which chain.
//
// A shortest chain often says little. When a static map runs out of memory, the map and its table are also
// locals of the failing HashMap.put, one step from a root. So each object also has an owner's chain, found by
// searching from one kind of holder at a time: statics; then the program's own objects in `main`; then the
// fields that say what a thread is for; then a thread's context, such as its context class loader and what it
// waits on; then the values of ClassValues; then locals, from the outermost frames inward and from a frame's
// first variable on; then the VM's own handles; then soft, weak, final and phantom references.
#pragma once

#include "analyzer/graph/chains.h"
#include "analyzer/graph/roots.h"

typedef struct {
    Chains chains;
    uint8_t *reachability;
    uint64_t *shared;  // a bit for each object that more than one edge leads to
    uint64_t *lasting; // a bit for each object that a static, `main` or a thread's field holds
    uint64_t *weaker;  // a bit for each edge that holds its target less strongly than another does
} Reach;

// `context_edges` has the positions of the edges from threads to their context.
// With `adopt_orphans`, whatever no root reaches is made reachable by appending to the roots: in a truncated
// dump its holder may be missing.
Reach reach_find_owners(const Graph *graph, Roots *roots, const Map *context_edges, bool adopt_orphans);
// For each object, a shortest chain of its strength.
Chains reach_find_nearest(const Graph *graph, const Roots *roots);
void reach_destroy(Reach *reach);

// Keeps a weaker reference from retaining an object that a stronger one reaches, by pointing its edge at a
// root.
void reach_cut_weaker_edges(const Reach *reach, const Roots *roots, Graph *graph);
