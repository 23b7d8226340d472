// Bytes that could be saved, each charged to the field that owns it. docs/waste.md defines the kinds.
//
// No byte is in two savings: each object is examined as one thing only, and a string's or a collection's own
// array goes with it.
#pragma once

#include "analyzer/heap/query.h"

typedef enum {
    WASTE_DUPLICATE_STRINGS,
    WASTE_DUPLICATE_ARRAYS,
    WASTE_EMPTY_COLLECTIONS,
    WASTE_SINGLE_COLLECTIONS,
    WASTE_UNDERFILLED_COLLECTIONS,
    WASTE_ZERO_FILLED_ARRAYS,
    WASTE_ZERO_TAILED_ARRAYS,
    WASTE_BOXED_NUMBERS,
    WASTE_NULL_FIELDS,
    WASTE_FINALIZER_BACKLOG,
    // The rest are worth knowing, but are no savings of heap.
    WASTE_SAVING_COUNT,
    WASTE_COLLIDING_MAPS = WASTE_SAVING_COUNT,
    WASTE_DIRECT_BUFFERS,
    WASTE_SOFT_REFERENCES,
    WASTE_WEAK_REFERENCES,
    WASTE_KIND_COUNT
} WasteKind;

typedef struct {
    const char *key;       // for scripts
    const char *title;     // for people
    const char *adjective; // goes before a class's name
    const char *fix;
} WasteKindInfo;

extern const WasteKindInfo WASTE_KINDS[WASTE_KIND_COUNT];

typedef struct {
    WasteKind kind;
    const char *owner;
    const char *class_name; // NULL where a kind takes all classes together
    const char *fields;     // those that are always null, or NULL
    uint64_t objects, bytes;
    ObjectIndex example;
} WasteFinding;

typedef struct {
    ARRAY(WasteFinding) findings;  // the largest first; their texts last as long as the query
    uint64_t compact_header_bytes; // what 8-byte headers would save; it overlaps the findings
    bool is_redacted;              // so nothing was concluded from the contents of arrays
} Waste;

// Reads the dump, which must be available. Release the findings' items with free().
Waste waste_find(Query *query);
