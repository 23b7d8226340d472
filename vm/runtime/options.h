// What the command line asked for. The launcher fills `vm_options` before anything else runs.
#pragma once

#include "base/memory.h"

#include <stdbool.h>
#include <stdint.h>

typedef ARRAY(const char *) TextList;

typedef struct {
    const char *name; // A class or a package; "" is the unnamed package.
    bool package, enabled;
} AssertionRule;

typedef struct {
    uint64_t initial_heap, max_heap, young_size, stack_size, pretenure_size, max_metaspace, metaspace_size,
        max_direct_memory;
    uint64_t new_ratio, survivor_ratio, max_tenuring, target_survivor_ratio, soft_ms_per_mb;
    uint64_t gc_threads, max_pause_ms, gc_time_ratio, gc_time_limit, gc_heap_free_limit;
    uint64_t cms_occupancy, cms_full_gcs_before_compaction, g1_occupancy, g1_region_size;
    uint64_t stress_interval, processors, seed;
    uint64_t max_ram;
    double initial_ram_percent, min_ram_percent, max_ram_percent;
    bool container_support, ignore_unrecognized;
    bool parallel_old, adaptive_sizing, overhead_limit, cms_compacts, track_objects;
    bool use_serial, use_par_new, use_parallel, use_cms, use_g1;
    bool preview, verify_heap, class_gc, explicit_gc_disabled, deterministic, helpful_null_messages;
    bool dump_on_out_of_memory, exit_on_out_of_memory, user_assertions, system_assertions;
    const char *collector, *dump_path, *event_log, *java_home, *new_home;
    TextList properties; // Each is "key=value".
    TextList arguments;  // The VM's own, as they were typed.
    TextList logs;       // The text after each -Xlog.
    TextList agents;     // The text after each -javaagent:.
    TextList boot_path;  // The text after each -Xbootclasspath/a.
    ARRAY(AssertionRule) assertions;
} VmOptions;

extern VmOptions vm_options;
