// Looks at where a suspect is held, at what limits it and at a sample of its contents, and sets the facts
// that the verdict weighs. Probes rest on structure, on JDK and library classes, and on the plain words of
// field names.
#pragma once

#include "analyzer/diagnose/suspects.h"
#include "analyzer/ownership/chain.h"

void probes_examine(Heap *heap, Suspect *suspect, Arena *arena);

// Whether probes read a flag, or an int beside an array, that has this name. Redaction keeps those.
bool probe_names_a_state(const char *field);
bool probe_names_a_size(const char *field);

// What the probes of the three kinds share.
typedef struct {
    Heap *heap;
    Suspect *suspect;
    Facts *facts;
    Chain chain;
    Entries sample;
    Arena *arena;
} Probe;

void probe_holder(const Probe *probe);
void probe_bounds(const Probe *probe);
void probe_contents(const Probe *probe);
