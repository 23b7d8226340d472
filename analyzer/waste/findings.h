// What the search for waste found.
#pragma once

#include "analyzer/store/schema.h"
#include "analyzer/waste/kinds.h"
#include "base/memory.h"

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
