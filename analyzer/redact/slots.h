// An element's position in a hash table, or in an array that is indexed by an id, gives away its key. So a
// copy has the elements of every array at the front and in the order of their addresses, which adds nothing
// to what the references show. Only the arrays of lists and ring buffers stay as they are.
#pragma once

#include "analyzer/heap/query.h"
#include "analyzer/redact/shared_boxes.h"
#include "base/long_array.h"
#include "hprof/items.h"

// What moves together: an element, or a key and its value.
typedef struct {
    HprofId first, second;
} SlotUnit;

typedef struct {
    Query *query;
    const SharedBoxes *boxes;
    uint64_t *ordered, *paired; // sets of arrays
    Map keys_of, values_of;     // of arrays that have a map's keys and its values side by side
    LONG_ARRAY(SlotUnit) units;
    LONG_ARRAY(HprofId) elements;
} Slots;

Slots slots_find(Query *query, const SharedBoxes *boxes);
void slots_destroy(Slots *slots);

// Returns false for an array that keeps its order. For any other it fills `slots->elements`, after which all
// are null. A shared box is there as the first of its class. `object` is the array, or NO_OBJECT if the index
// lacks it.
bool slots_rearrange(Slots *slots, HprofWindow *window, const HprofItem *array, ObjectIndex object);
