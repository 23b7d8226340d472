// Where objects were made, as a flight recording sampled it.
#pragma once

#include "base/memory.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *method; // "com.acme.Cart.add"
    int line;           // 0 if unknown
} SampledFrame;

// The innermost frame first. Both it and its texts live in the measurements' arena.
typedef struct {
    const SampledFrame *frames;
    size_t count;
} SampledStack;

// All that one stack allocated of one class, whether or not it lived on.
typedef struct {
    const char *class_name;
    SampledStack stack;
    uint64_t samples, bytes;
    uint32_t source;
} AllocationSite;

// A step of a chain from an object towards its GC root.
typedef struct {
    const char *class_name; // of the object that refers
    const char *field;      // "com.acme.Cart.items", or NULL for an array's element
    bool is_static;
    uint64_t address;
} SampledReferrer;

// An object that was still alive when the recording was written.
typedef struct {
    const char *class_name;
    double date;      // of its allocation
    uint64_t bytes;   // 0 if unknown
    uint64_t address; // when the recording was written
    uint64_t length;  // of an array
    SampledStack stack;
    const SampledReferrer *referrers; // the nearest first; none unless paths to GC roots were recorded
    size_t referrer_count;
    uint32_t source;
} OldObject;

typedef struct {
    ARRAY(AllocationSite) sites;
    ARRAY(OldObject) old_objects;
} Allocations;
