// Writes a copy of a dump with its graph and sizes, and without its data.
//
// The copy is built from what is known to be safe: a record of any other kind, a symbol that names nothing
// and a value that keep.h does not ask for are left out or zeroed.
#pragma once

#include "analyzer/redact/keep.h"

#include <stdio.h>

typedef struct {
    uint64_t bytes; // of the copy
    uint64_t symbols_kept, symbols_dropped;
    uint64_t arrays_kept, arrays_blanked;
    Names fields; // those outside the JDK whose values were kept; release the items with free()
} Redaction;

// The dump must be available. Failed writes stay on the stream.
bool redact_write(Query *query, FILE *stream, Redaction *redaction, Error *error);
