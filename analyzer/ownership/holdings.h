// The holdings tree: all owners' chains merged, with like objects in like places as one node.
//
// "static OrderService.byId -> HashMap -> value Order -> Order.lines ArrayList" is four holdings, whatever
// the number of orders. A collection's insides belong to the collection's holding, and a chain that repeats
// a field and a class, as a linked list does, stays in the holding where they first occur. The tree has no
// addresses in it, so it is what suspects are found in, what two dumps are compared by, and what a baseline
// keeps.
#pragma once

#include "analyzer/heap/descent.h"
#include "analyzer/ownership/links.h"

// What a holding can be weighed by.
typedef enum {
    MEASURE_BYTES,
    MEASURE_CLASSES, // of loaders that could be unloaded
    MEASURE_DIRECT,  // native bytes behind direct buffers
    MEASURE_NATIVE,  // other native bytes. An index and a baseline do not keep them.
    MEASURE_COUNT
} Measure;

typedef struct {
    uint32_t parent, first_child, next_sibling; // 0 for none; children come largest first
    Link link;
    const char *class_name;
    ObjectIndex example; // its member that retains most
    uint64_t largest;    // the most that one of its objects retains, insides included
    uint64_t objects;
    uint64_t folded; // how many of them continue a list or a tree that an earlier one began
    // Objects below it on chains too rare to have holdings. Their bytes, like the collection's insides, are
    // its own.
    uint64_t others;
    uint64_t own[MEASURE_COUNT], total[MEASURE_COUNT];
} Holding;

// Holding 0 stands for all the roots, and a parent comes before its children.
typedef struct {
    Holding *items;
    uint32_t count;
} Holdings;

// Something besides its bytes that an object holds.
typedef struct {
    ObjectIndex object;
    Measure measure;
    uint64_t amount;
} Charge;

typedef ARRAY(Charge) Charges;

// Which holding each object is in. It is as large as the heap, so it does not outlast the building of an
// index.
typedef struct {
    uint32_t *state_of;   // by object
    uint32_t *holding_of; // by state
    ByteSample *samples;  // taken evenly by bytes, in the order of the objects
    size_t sample_count;
} HoldingMap;

// 0 for an unreachable object.
static inline uint32_t holding_map_get(const HoldingMap *map, ObjectIndex object) {
    return map->holding_of[map->state_of[object]];
}

void holding_map_destroy(HoldingMap *map);

// Of the whole heap.
Holdings holdings_build(Query *query, const Charge *charges, size_t charge_count, HoldingMap *map,
                        Arena *arena);
// Of the instances of the chosen classes alone: other objects appear on their chains, but are not counted.
Holdings holdings_of_classes(Query *query, const bool *is_chosen, Arena *arena);

// The same at once, from the index's tree of the whole heap. It has no holdings unless the classes have a
// great many instances and that tree has nearly all of them.
Holdings holdings_narrow(const Heap *heap, const bool *is_chosen, Arena *arena);

// Sets the totals and the links between children from each holding's parent and own amounts.
void holdings_finish(Holdings *holdings);
void holdings_save(const Holdings *holdings, Store *store);
// Has only holding 0 if the index is damaged.
Holdings holdings_load(const Heap *heap, Arena *arena);

// The links from a root down to the holding.
Link *holdings_path(const Holdings *holdings, uint32_t index, size_t *count, Arena *arena);
// The name of the field or method that owns the holding, or failing that its class.
const char *holdings_owner(const Heap *heap, const Holdings *holdings, uint32_t index);
