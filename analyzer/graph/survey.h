// The first pass over a dump's heap data. It checks every item, gathers the classes, roots and object ids,
// and cuts the objects into batches that the second pass can take in parallel, however large the segments
// are.
#pragma once

#include "base/long_array.h"
#include "hprof/condensed.h"

// Batches join the graph in order, so a short one may wait for a long one. With these limits, each of
// HotSpot's 1 MiB segments is one batch.
enum { BATCH_OBJECTS = 49152, BATCH_REFERENCES = 131072 };

// The ids of objects that follow each other in the file and lie within 64 steps. Most runs have a dozen.
typedef struct {
    HprofId base;  // a multiple of 64 steps
    uint64_t bits; // one for each step
} IdRun;

typedef struct {
    HprofSpan span;
    HprofSpan condensed; // where else it can be read, unless that is empty
    uint64_t first;      // how many objects come before it in the file
    uint32_t count;      // 0 for the later parts of a long array
    const IdRun *runs;   // until survey_drop_ids()
    uint32_t run_count;
    unsigned step_bits;
    // An object array with more than BATCH_REFERENCES elements has batches to itself, each from this element
    // on.
    uint32_t first_element;
} Batch;

typedef struct {
    HprofClass record;
    uint64_t offset;
} DumpedClass;

// A class that some object names.
typedef struct {
    HprofId id;
    bool is_array;
    uint32_t field_bytes;
} ClassUse;

typedef struct {
    ARRAY(Batch) batches;
    ARRAY(DumpedClass) classes;
    LONG_ARRAY(HprofRoot) roots;
    ARRAY(ClassUse) uses;   // by id
    unsigned element_types; // a bit for each type of primitive array
    uint64_t object_count;
    uint64_t most_references;
    HprofId lowest_id, highest_id;
    HprofId varying_bits; // those in which some two ids differ
    bool is_sorted;
    // Two object arrays in a row would overlap if references took 8 bytes: MAT's only sign of compression.
    bool arrays_are_narrow;

    HprofDamage damage; // the first item that cannot be read, if the survey failed for that

    IdRun *runs;
    Condensed *condensed;
    ARRAY(Arena) arenas;
} Survey;

// Destroy the survey after a failure too.
bool survey_run(Survey *survey, const HprofOutline *outline, unsigned threads, Error *error);
// All ids are multiples of a step with this many bits.
unsigned survey_step_bits(const Survey *survey);
void survey_drop_ids(Survey *survey);
void survey_destroy(Survey *survey);
