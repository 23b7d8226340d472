// What a dialect of GC log is.
//
// Any line may be offered to any dialect, since one file can hold application output and the logs of several
// JVMs. A dialect must therefore find its text behind an unknown prefix, and pass over what is not its own.
#pragma once

#include "analyzer/gclog/scan.h"

typedef struct GcOutput GcOutput;

typedef struct {
    void *(*create)(GcOutput *output);
    // Returns true if the line is of this dialect.
    bool (*read_line)(void *state, GcText line);
    // Passes on whatever was waiting for further lines. May be NULL.
    void (*flush)(void *state);
    void (*destroy)(void *state);
} GcDialect;

extern const GcDialect GC_LEGACY_DIALECT, GC_UNIFIED_DIALECT, GC_OPENJ9_DIALECT, GC_JSON_DIALECT;
