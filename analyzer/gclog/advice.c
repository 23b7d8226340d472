#include "analyzer/gclog/advice.h"

#include "base/memory.h"

#include <assert.h>
#include <limits.h>
#include <string.h>

const GcFindingNames GC_FINDING_NAMES[GC_FINDING_KINDS] = {
    [GC_FINDING_OUT_OF_MEMORY] = {"out_of_memory", "Out of memory"},
    [GC_FINDING_THRASH] = {"full_gc_thrash", "Back-to-back full collections free little"},
    [GC_FINDING_RISING_FLOOR] = {"rising_floor", "The live floor is rising"},
    [GC_FINDING_METASPACE] = {"metaspace_pressure", "Metaspace pressure"},
    [GC_FINDING_PROMOTION_FAILURE] = {"promotion_failure", "Promotion failure"},
    [GC_FINDING_CONCURRENT_MODE_FAILURE] = {"concurrent_mode_failure", "Concurrent mode failure"},
    [GC_FINDING_EVACUATION_FAILURE] = {"evacuation_failure", "Evacuation failure"},
    [GC_FINDING_STALL] = {"allocation_stall", "Allocation stalls"},
    [GC_FINDING_HUMONGOUS] = {"humongous_allocation", "Humongous allocations"},
    [GC_FINDING_SYSTEM_GC] = {"system_gc", "Calls of System.gc()"},
    [GC_FINDING_PREMATURE_PROMOTION] = {"premature_promotion", "Premature promotion"},
    [GC_FINDING_STARVED_PAUSE] = {"starved_pause", "Pauses whose real time far exceeds their CPU time"},
};

#define TAKE_DUMP                                                                                            \
    "take a heap dump with `jcmd PID GC.heap_dump app.hprof` and run `heapsift analyze app.hprof --gc-log "  \
    "LOG`"

#define FIND_LOADERS                                                                                         \
    "If the use keeps growing, class loaders are leaking: run `heapsift loaders` on a heap dump."
#define ZGC_STALL                                                                                            \
    "Threads waited because ZGC could not free memory fast enough. Raise `-Xmx` or `-XX:ConcGCThreads`"
#define STARVED                                                                                              \
    "The collector was waiting, not working. Look for a container's CPU limit, swapping, a busy host, or a " \
    "slow disk under the GC log"

// The first row that fits is given. Each kind ends with one for any collector.
static const struct {
    GcFindingKind kind;
    const char *collector;
    int first_jdk, last_jdk; // Both 0 if it suits any, known or not.
    const char *text;
} ROWS[] = {
    {GC_FINDING_OUT_OF_MEMORY, NULL, 0, 0,
     "Run with `-XX:+HeapDumpOnOutOfMemoryError`, and give the dump and this log to `heapsift analyze`."},
    {GC_FINDING_THRASH, "parallel", 0, 0,
     "The live data does not fit the old generation, which by default is two thirds of the heap. Raise "
     "`-Xmx` or `-XX:NewRatio`; to see what holds the memory, " TAKE_DUMP "."},
    {GC_FINDING_THRASH, NULL, 0, 0,
     "The live data does not fit, and no tuning of the collector will help. Raise `-Xmx` or hold less; "
     "to see what holds the memory, " TAKE_DUMP "."},
    {GC_FINDING_RISING_FLOOR, NULL, 0, 0,
     "A leak looks like this, and so does a cache or table that is still filling. To tell which, " TAKE_DUMP
     "."},
    {GC_FINDING_METASPACE, NULL, 1, 7,
     "If this happens only while the application starts, set `-XX:PermSize` above what it then "
     "uses. " FIND_LOADERS},
    {GC_FINDING_METASPACE, NULL, 0, 0,
     "If this happens only while the application starts, set `-XX:MetaspaceSize` above what it then "
     "uses. " FIND_LOADERS},
    {GC_FINDING_PROMOTION_FAILURE, "cms", 0, 0,
     "The old generation was full or fragmented. Start its cycles earlier, with "
     "`-XX:CMSInitiatingOccupancyFraction=60 -XX:+UseCMSInitiatingOccupancyOnly`, raise `-Xmx`, or move "
     "to G1, which compacts."},
    {GC_FINDING_PROMOTION_FAILURE, "openj9", 0, 0,
     "The tenured space had no room for the survivors. Raise `-Xmx`, or give it more of the heap with "
     "`-Xmo`."},
    {GC_FINDING_PROMOTION_FAILURE, NULL, 0, 0,
     "The old generation had no room for the survivors. Raise `-Xmx`, or give it more of the heap with "
     "`-XX:NewRatio`."},
    {GC_FINDING_CONCURRENT_MODE_FAILURE, "cms", 0, 0,
     "The old generation filled before CMS had finished. Start its cycles earlier, with "
     "`-XX:CMSInitiatingOccupancyFraction=60 -XX:+UseCMSInitiatingOccupancyOnly`, or raise `-Xmx` or "
     "`-XX:ConcGCThreads`."},
    {GC_FINDING_CONCURRENT_MODE_FAILURE, "shenandoah", 0, 0,
     "The application allocated faster than Shenandoah could collect. Raise `-Xmx` or "
     "`-XX:ConcGCThreads`, or start cycles earlier with `-XX:+UnlockExperimentalVMOptions "
     "-XX:ShenandoahAllocSpikeFactor=10`."},
    {GC_FINDING_CONCURRENT_MODE_FAILURE, NULL, 0, 0,
     "The heap filled before the concurrent collection had finished. Raise `-Xmx`, or start collections "
     "earlier."},
    {GC_FINDING_EVACUATION_FAILURE, "g1", 0, 0,
     "G1 had no free region to copy into. Raise `-Xmx` or `-XX:G1ReservePercent`, or start marking "
     "earlier with a lower `-XX:InitiatingHeapOccupancyPercent`. Do not fix the young size with `-Xmn`."},
    {GC_FINDING_EVACUATION_FAILURE, NULL, 0, 0,
     "The collector had no free space to copy into. Raise `-Xmx`."},
    {GC_FINDING_STALL, "zgc", 21, 22,
     ZGC_STALL ", keep a reserve with `-XX:SoftMaxHeapSize`, or add `-XX:+ZGenerational`."},
    {GC_FINDING_STALL, "zgc", 13, INT_MAX, ZGC_STALL ", or keep a reserve with `-XX:SoftMaxHeapSize`."},
    {GC_FINDING_STALL, NULL, 0, 0,
     "Threads waited because the collector could not free memory fast enough. Raise `-Xmx` or "
     "`-XX:ConcGCThreads`, or allocate less."},
    {GC_FINDING_HUMONGOUS, NULL, 0, 0,
     "An object of half a region or more takes whole regions of the old generation. Split or reuse large "
     "arrays and buffers, or raise `-XX:G1HeapRegionSize`."},
    {GC_FINDING_SYSTEM_GC, "g1", 0, 0,
     "Find the caller; RMI and direct buffers are common ones. `-XX:+ExplicitGCInvokesConcurrent` makes "
     "the call a concurrent cycle."},
    {GC_FINDING_SYSTEM_GC, "cms", 0, 0,
     "Find the caller; RMI and direct buffers are common ones. `-XX:+ExplicitGCInvokesConcurrent` makes "
     "the call a concurrent cycle."},
    {GC_FINDING_SYSTEM_GC, "openj9", 0, 0,
     "Find the caller; RMI and direct buffers are common ones. `-Xdisableexplicitgc` ignores the call."},
    {GC_FINDING_SYSTEM_GC, "native-image", 0, 0, "Find the caller; direct buffers are a common one."},
    {GC_FINDING_SYSTEM_GC, NULL, 0, 0,
     "Find the caller; RMI and direct buffers are common ones. `-XX:+DisableExplicitGC` ignores the "
     "call, but direct buffers may then run out."},
    {GC_FINDING_PREMATURE_PROMOTION, "g1", 0, 0,
     "Objects that die soon outlive the young generation. Let it grow, with a higher "
     "`-XX:MaxGCPauseMillis` or a larger heap."},
    {GC_FINDING_PREMATURE_PROMOTION, "zgc", 0, 0,
     "Objects that die soon outlive the young generation. ZGC sizes it itself: raise `-Xmx`."},
    {GC_FINDING_PREMATURE_PROMOTION, "openj9", 0, 0,
     "Objects that die soon outlive the nursery. Enlarge it with `-Xmn`."},
    {GC_FINDING_PREMATURE_PROMOTION, "shenandoah", 0, 0,
     "Objects that die soon outlive the young generation. Shenandoah sizes it itself: raise `-Xmx`."},
    {GC_FINDING_PREMATURE_PROMOTION, "native-image", 0, 0,
     "Objects that die soon outlive the young generation. Enlarge it with `-Xmn`."},
    {GC_FINDING_PREMATURE_PROMOTION, NULL, 0, 0,
     "Objects that die soon outlive the young generation. Enlarge it with `-Xmn`, or its survivor spaces "
     "with a lower `-XX:SurvivorRatio`."},
    {GC_FINDING_STARVED_PAUSE, NULL, 17, INT_MAX, STARVED ", which `-Xlog:async` takes out of the pause."},
    {GC_FINDING_STARVED_PAUSE, NULL, 0, 0, STARVED "."},
};

const char *gc_advice(GcFindingKind kind, const char *collector, int jdk) {
    for (size_t i = 0;; i++) {
        assert(i < COUNT_OF(ROWS));
        if (ROWS[i].kind == kind && (!ROWS[i].collector || strcmp(ROWS[i].collector, collector) == 0) &&
            (ROWS[i].last_jdk == 0 || (ROWS[i].first_jdk <= jdk && jdk <= ROWS[i].last_jdk)))
            return ROWS[i].text;
    }
}
