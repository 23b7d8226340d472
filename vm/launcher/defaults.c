// What the command line leaves open: fixed defaults, and those that follow from the machine.
#include "vm/launcher/launcher.h"

#include "base/bits.h"
#include "base/machine.h"
#include "base/os.h"
#include "vm/classfile/symbol.h"

#include <inttypes.h>
#include <unistd.h>

const VmOptions DEFAULT_OPTIONS = {
    .stack_size = MEGA,
    .max_metaspace = UINT64_MAX,
    .metaspace_size = 21 * MEGA,
    .new_ratio = 2,
    .survivor_ratio = 8,
    .max_tenuring = 15,
    .target_survivor_ratio = 50,
    .soft_ms_per_mb = 1000,
    .gc_time_ratio = 99,
    .gc_time_limit = 98,
    .gc_heap_free_limit = 2,
    .cms_occupancy = 92,
    .g1_occupancy = 45,
    .initial_ram_percent = 1.5625,
    .min_ram_percent = 50,
    .max_ram_percent = 25,
    .container_support = true,
    .parallel_old = true,
    .adaptive_sizing = true,
    .overhead_limit = true,
    .cms_compacts = true,
    .class_gc = true,
    .helpful_null_messages = true,
};

static bool choose_collector(Error *error) {
    VmOptions *o = &vm_options;
    if (o->use_serial + o->use_parallel + (o->use_cms || o->use_par_new) + o->use_g1 +
            (o->collector != NULL) >
        1)
        return error_input(error, "Multiple garbage collectors selected");
    if (!o->collector)
        o->collector = o->use_g1         ? "g1"
                       : o->use_cms      ? "cms"
                       : o->use_parallel ? "parallel"
                       : o->use_par_new  ? "parnew"
                                         : "serial";
    return true;
}

static uint64_t usable_memory(void) {
    if (vm_options.max_ram) return vm_options.max_ram;
#ifndef HEAPSIFT_SMALL_DEFAULT_HEAP
    // A deterministic run must not depend on the machine.
    if (!vm_options.deterministic) {
        uint64_t physical = os_installed_memory(),
                 limit = vm_options.container_support ? machine_group_memory(getpid()).limit : 0;
        return limit ? MIN(physical, limit) : physical;
    }
#endif
    return 4096 * MEGA;
}

// HotSpot's rule: a small machine gives the larger share, and any other gives no less than a small heap.
static uint64_t default_max_heap(double memory) {
    enum { SMALL_HEAP = 130862280 };
    uint64_t small = (uint64_t)(memory * vm_options.min_ram_percent / 100),
             usual = (uint64_t)(memory * vm_options.max_ram_percent / 100);
    return small < SMALL_HEAP ? MAX(small, 8 * MEGA) : MIN(MAX(usual, SMALL_HEAP), LARGEST_HEAP);
}

bool defaults_settle(Error *error) {
    VmOptions *o = &vm_options;
    o->max_ram = usable_memory();
    double memory = (double)o->max_ram;
    if (!o->processors) o->processors = o->deterministic ? 2 : machine_processors();
    o->gc_threads = o->deterministic ? 1 : o->gc_threads ? o->gc_threads : MIN(o->processors, 8);
    if (!o->max_heap) o->max_heap = MAX(default_max_heap(memory), o->initial_heap);
    if (o->initial_heap > o->max_heap)
        return error_input(error, "Initial heap size set to a larger value than the maximum heap size");
    if (!o->initial_heap)
        o->initial_heap =
            MAX(MAX((uint64_t)(memory * o->initial_ram_percent / 100), 8 * MEGA), o->young_size);
    o->max_heap = round_up(o->max_heap, 2 * MEGA);
    o->initial_heap = MIN(round_up(o->initial_heap, 2 * MEGA), o->max_heap);
    if (o->max_direct_memory)
        ARRAY_PUSH(&o->properties,
                   symbol_format("sun.nio.MaxDirectMemorySize=%" PRIu64, o->max_direct_memory));
    return choose_collector(error);
}
