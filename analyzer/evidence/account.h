// The process's resident size, set against each part of it that the measurements explain.
#pragma once

#include "analyzer/evidence/shape.h"

typedef enum {
    PART_HEAP,
    PART_METASPACE,
    PART_THREADS,
    PART_CODE,
    PART_DIRECT,
    PART_GC,    // the collector's own tables
    PART_OTHER, // all else that Native Memory Tracking counts
    PART_FILES,
    PART_UNEXPLAINED,
    PART_COUNT
} Part;

extern const char *const PART_NAMES[PART_COUNT];

typedef enum { FIGURE_RESIDENT, FIGURE_COMMITTED, FIGURE_IN_USE, FIGURE_ESTIMATED, FIGURE_REST } FigureKind;

typedef struct {
    Trend trend; // Its count is 0 if nothing tells the part's size.
    FigureKind figure;
} AccountPart;

typedef struct {
    // With what is swapped out. Without the process's own figure, it is the container's, less the page cache.
    Trend total;
    bool is_of_container;
    bool has_page_cache; // Nothing tells how much of the container's figure that is.
    // The unexplained part is known only if the heap's is. It has a rising shape only if pages that the heap
    // touched for the first time cannot be the cause.
    AccountPart parts[PART_COUNT];
    const char *growing_category; // the one of PART_OTHER that gained most, or NULL
    bool is_tracked;              // Native Memory Tracking gave the parts outside the heap.
} Account;

// What a parked thread has touched of its stack, with the JVM's own structures for it.
enum { RESIDENT_PER_THREAD = 68 << 10 };

// `categories` are the trends of the measurements' own.
Account account_of(const Measurements *measurements, const Trend *categories);
