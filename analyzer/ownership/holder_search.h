// Every independent holder of some objects. Each holder alone keeps one of them strongly reachable, and
// cutting them all frees every one.
//
// The search finds a chain, cuts its owner wherever that field or method holds anything, and looks again. It
// goes backwards from the objects, and the index spares it most of the way: an object whose own chain is
// uncut is alive, and one whose dominator is already in the search has no other way in.
#pragma once

#include "analyzer/ownership/chain.h"
#include "analyzer/ownership/cuts.h"

typedef struct {
    const char *owner; // the chain's; for a chain with no field or frame on it, its root
    Chain chain;
    // The first reference on it that is not on the owner's chain of its target. The source is NO_OBJECT if
    // there is none.
    ObjectIndex source, target;
} Holder;

typedef struct {
    Holder *items;
    size_t count;
    bool is_complete; // no limit stopped the search
} Holders;

enum { MOST_HOLDERS = 200 };

typedef struct {
    size_t most_holders;
    // For a search that must stay cheap. The scans count for all its questions together. 0 is no limit.
    unsigned most_scans;
    uint64_t most_steps;
    bool show_values;
} HolderOptions;

typedef struct HolderSearch HolderSearch;

// One search answers many questions, and reuses the references that it found for the earlier ones.
HolderSearch *holder_search_create(Cuts *cuts, HolderOptions options);
void holder_search_destroy(HolderSearch *search);

// Says that this object will be asked about, so that one scan can serve several questions.
void holder_search_expect(HolderSearch *search, ObjectIndex object);
// The holder on the first object's own chain comes first, unless another one makes it needless.
Holders holder_search_find(HolderSearch *search, const ObjectIndex *objects, size_t count, Arena *arena);
