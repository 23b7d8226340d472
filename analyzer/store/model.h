// A heap model is the set of choices that turn a dump's records into a graph with sizes.
#pragma once

#include <stdbool.h>

typedef struct {
    const char *name;
    // Sizes follow the layout that the JVM really used, hidden fields included. Otherwise MAT's estimate.
    bool has_true_sizes;
    // A Reference does not retain what something stronger reaches.
    bool retains_by_strength;
    // Locals belong to their frames, in whatever order the dump lists them.
    bool has_frames;
    // A class lives as long as its loader, so the classes of the JVM's own loaders are roots.
    bool loaders_hold_classes;
    // Live objects whose roots the dump lacks get roots of their own.
    bool has_unlisted_roots;
    // The boot loader is an object, at address 0.
    bool has_boot_loader_object;
} HeapModel;

typedef enum { HEAP_MODEL_JVM, HEAP_MODEL_MAT, HEAP_MODEL_COUNT } HeapModelId;

extern const HeapModel HEAP_MODELS[HEAP_MODEL_COUNT];
