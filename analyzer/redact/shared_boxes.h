// The JDK shares Boolean.TRUE and the boxes of small numbers, so a reference to one shows the value even when
// the box is blank. In a copy such references take turns among the first few boxes of their class. As many
// boxes are then in use as before, so the dominator tree keeps its shape.
#pragma once

#include "analyzer/heap/heap.h"
#include "base/bits.h"

enum { BOX_FILTER_BITS = 1 << 17 };

// The shared boxes of one class.
typedef struct {
    ClassIndex klass;
    ARRAY(HprofId) addresses;
    uint64_t used;  // how many of them something besides the JDK's cache holds
    uint64_t turns; // references that were given one of those
} BoxGroup;

typedef struct {
    const Heap *heap;
    ARRAY(BoxGroup) groups;
    Map group_of; // by the address of a box
    Map caches;   // the addresses of the JDK's own arrays of them
    // A bit for each box, by the low bits of its address. It spares most references the map.
    uint64_t filter[BOX_FILTER_BITS / 64];
} SharedBoxes;

SharedBoxes shared_boxes_find(const Heap *heap);
void shared_boxes_destroy(SharedBoxes *boxes);

static inline bool shared_boxes_have(const SharedBoxes *boxes, HprofId address) {
    return bits_has(boxes->filter, address / 8 % BOX_FILTER_BITS) && map_has(&boxes->group_of, address);
}

// The first box of the same class. `box` must be a shared one.
HprofId shared_boxes_first(const SharedBoxes *boxes, HprofId box);
// The box that a strong reference to a shared `box` points to in the copy. `source` is 0 for a GC root.
HprofId shared_boxes_next(SharedBoxes *boxes, HprofId source, HprofId box);
