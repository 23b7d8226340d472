#include "analyzer/store/model.h"

const HeapModel HEAP_MODELS[HEAP_MODEL_COUNT] = {
    [HEAP_MODEL_JVM] = {.name = "jvm",
                        .has_true_sizes = true,
                        .retains_by_strength = true,
                        .has_frames = true,
                        .loaders_hold_classes = true,
                        .has_unlisted_roots = true},
    [HEAP_MODEL_MAT] = {.name = "mat", .has_boot_loader_object = true},
};
