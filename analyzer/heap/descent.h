// Runs an automaton down the tree of holders or of dominators: an object's state follows from the state of
// the one above it, its label and its class. The caller makes states while the chains of a sample are
// followed, so a heap with endless kinds of chain still has few. Then all objects are counted by state, in
// parallel.
#pragma once

#include "analyzer/heap/query.h"

// State numbers start with these. The objects at the top of the tree come from STATE_TOP.
enum { STATE_UNKNOWN, STATE_UNREACHABLE, STATE_TOP };

// An object that stands for so many bytes of the heap around it.
typedef struct {
    ObjectIndex object;
    uint64_t bytes;
} ByteSample;

typedef ARRAY(ByteSample) ByteSamples;

typedef struct {
    // The sums lie apart, or the compiler would add them as vectors, which is slower where a state repeats.
    uint64_t objects;
    uint64_t largest; // the most that one retains. Like `retained`, it is 0 where classes are chosen.
    uint64_t shallow;
    ObjectIndex example; // the first that retains `largest`
    uint64_t retained;
} StateTally;

typedef struct {
    uint32_t state;
    bool is_typical; // it holds for any instance with that state above it, that label and that class
} Transition;

// `above` is NO_OBJECT at the top. During descent_count() threads call it, and it may make no states.
typedef Transition DescentStep(void *context, uint32_t from, ObjectIndex above, Label label, ClassIndex klass,
                               ObjectIndex object);

typedef struct {
    Query *query;
    ColumnId tree;         // COLUMN_HOLDER, or COLUMN_DOMINATOR, which has no labels
    const bool *is_chosen; // the classes that are sampled and counted; NULL for all
    DescentStep *step;
    void *context;

    _Atomic uint32_t *state_of; // by object. The caller releases it with pages_free().
    struct DescentWorker *workers;
} Descent;

// Brings into memory what a descent of the holders reads out of order, so that the first one need not wait.
void descent_load(Query *query);

// The fields above `state_of` must be set.
void descent_begin(Descent *descent);
uint32_t descent_follow(Descent *descent, ObjectIndex object);
// Follows the chains of objects taken evenly by bytes, and returns those in order. Release them with free().
ByteSamples descent_sample(Descent *descent);
// Ends the descent, and returns a tally for each state. Release them with free().
StateTally *descent_count(Descent *descent, size_t state_count);
