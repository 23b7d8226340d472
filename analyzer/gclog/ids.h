// Finds the collections that a unified log lacks. A JVM numbers them in turn, and writes a line about each.
#pragma once

#include "analyzer/gclog/output.h"

// `{0}` is that of a new run.
typedef struct {
    int64_t next;     // One more than the highest id so far.
    uint64_t skipped; // Bit n stands for the id n below the highest, if it was counted as missing.
    bool began_late;  // The first line may then be of a long cycle, whose id is far behind the others.
    // The last collection whose pause was announced, until the line with its duration comes.
    struct {
        uint64_t line; // 0 if there is none.
        int64_t id;
        GcKind kind;
    } announced;
} GcIds;

// Call it for a line that announces a pause, or ends one. A pause that never ends counts as not understood.
void gc_ids_see_pause(GcIds *ids, int64_t id, GcKind kind, GcOutput *output, bool has_ended);

void gc_ids_see_other(GcIds *ids, int64_t id, GcOutput *output);

// Keeps the count in the output's notes.
static inline void gc_ids_see(GcIds *ids, int64_t id, GcOutput *output) {
    if (id != ids->next - 1) gc_ids_see_other(ids, id, output);
}
