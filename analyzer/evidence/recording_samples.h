// Turns a recording's samples into allocations (allocations.h), in bounded memory.
#pragma once

#include "analyzer/evidence/measurements.h"
#include "analyzer/jfr/value.h"

// For one source. Set `measurements`, and leave the rest zero.
typedef struct {
    Measurements *measurements;
    // A JVM writes its old objects anew each time that a recording is dumped. These are of the last time.
    ARRAY(OldObject) old_objects;
    double written;
    Arena chains; // theirs
    uint64_t allocation_count;
    bool
        is_throttled; // The sites are from jdk.ObjectAllocationSample, which makes the older kinds redundant.
    ARRAY(AllocationSite) sites;
    size_t frame_count;
    Map texts, stacks, site_positions;            // by their contents
    Map chunk_methods, chunk_stacks, chunk_sites; // by the current chunk's keys
    Arena scratch;
} RecordingSamples;

void recording_samples_add_old_object(RecordingSamples *samples, JfrValue event);
// `weight` names the field that says how many bytes of allocation the event stands for.
void recording_samples_add_allocation(RecordingSamples *samples, JfrValue event, const char *weight,
                                      bool is_throttled);
void recording_samples_end_chunk(RecordingSamples *samples);
// What the old objects came without, such as " without stacks". Empty if nothing.
const char *recording_samples_lack(const RecordingSamples *samples);
// Adds all to the measurements, and releases the rest.
void recording_samples_finish(RecordingSamples *samples);
