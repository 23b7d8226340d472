// References that a question takes to be null: those that the user excluded, and those that a search has cut.
#pragma once

#include "analyzer/ownership/links.h"

// It names what is cut: a field in all instances, the locals of a method, a kind of root or one reference.
typedef uint64_t CutKey;

typedef struct {
    Query *query;
    // Patterns for the names that owners have. The caller sets and keeps them.
    const char *const *excluded;
    size_t excluded_count;

    Map is_cut;    // by CutKey
    Map by_field;  // the key of each class's slot that was met
    Map root_keys; // by object
    Arena scratch;
    unsigned scratch_uses;
} Cuts;

void cuts_destroy(Cuts *cuts);

// Fails, with a suggestion, if the pattern matches no reference field and no method on a stack.
bool cuts_check_pattern(const Heap *heap, const char *pattern, Error *error);

// For the name of a link, which may be a root's.
static inline CutKey cut_of_name(const char *name) {
    return map_text_key(name) >> 1;
}

static inline CutKey cut_of_reference(ObjectIndex source, ObjectIndex target) {
    return map_mix(map_mix(1, source), target) >> 1;
}

void cuts_set(Cuts *cuts, CutKey key, bool is_cut);
bool cuts_sever(Cuts *cuts, ObjectIndex source, Slot slot, ObjectIndex target);

// What cuts the object's being a GC root. It must be one.
CutKey cut_of_root(Cuts *cuts, ObjectIndex root);
// Whether it is a GC root, and has not been cut.
bool cuts_leave_root(Cuts *cuts, ObjectIndex object);
