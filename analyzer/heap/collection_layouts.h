// The insides of collections, as one table. Chains, suspects, the verdict and waste all read it through
// collections.h, so a new collection class is a new row here.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    COLLECTION_NONE,
    COLLECTION_LIST,
    COLLECTION_SET,
    COLLECTION_QUEUE,
    COLLECTION_MAP,
    COLLECTION_NODE, // a part of one
} CollectionKind;

// A row speaks of the fields that its class itself declares, and subclasses inherit it. Names are between
// spaces, and cover all releases at once: those that a class lacks do no harm.
typedef struct {
    const char *class_names; // a trailing * matches any ending
    CollectionKind kind;
    const char *parts;      // lead on to the elements, in their order
    const char *back_parts; // lead only to what `parts` reach too
    const char *keys, *values, *elements;
    const char *size;      // the field that counts the elements; without one they are counted
    const char *start;     // in a ring buffer, the field with the first element's index
    const char *key_array; // holds the keys, at the positions of their values
    // Only for collections that grow on demand: the percentage of its array's slots that it fills before it
    // does.
    unsigned char fill;
    bool has_pairs;  // its array holds a key, then its value, and so on
    bool is_between; // a node whose entry comes between its two parts
    bool needs_key;  // a node that is only a marker if it has no key
} CollectionLayout;

extern const CollectionLayout COLLECTION_LAYOUTS[];
extern const size_t COLLECTION_LAYOUT_COUNT;
