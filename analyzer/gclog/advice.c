#include "analyzer/gclog/advice.h"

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

// The first row that fits is given. Each kind ends with one for any collector.
static const struct {
    GcFindingKind kind;
    const char *collector, *text;
} ROWS[] = {
    {GC_FINDING_OUT_OF_MEMORY, NULL,
     "Run with `-XX:+HeapDumpOnOutOfMemoryError`, and give the dump and this log to `heapsift analyze`."},
    {GC_FINDING_THRASH, "parallel",
     "The live data does not fit the old generation, which by default is two thirds of the heap. Raise "
     "`-Xmx` or `-XX:NewRatio`; to see what holds the memory, " TAKE_DUMP "."},
    {GC_FINDING_THRASH, NULL,
     "The live data does not fit, and no tuning of the collector will help. Raise `-Xmx` or hold less; "
     "to see what holds the memory, " TAKE_DUMP "."},
    {GC_FINDING_RISING_FLOOR, NULL,
     "A leak looks like this, and so does a cache or table that is still filling. To tell which, " TAKE_DUMP
     "."},
    {GC_FINDING_METASPACE, NULL,
     "If this happens only while the application starts, set `-XX:MetaspaceSize` (`-XX:PermSize` before "
     "JDK 8) above what it then uses. If the use keeps growing, class loaders are leaking: run `heapsift "
     "loaders` on a heap dump."},
    {GC_FINDING_PROMOTION_FAILURE, "cms",
     "The old generation was full or fragmented. Start its cycles earlier, with "
     "`-XX:CMSInitiatingOccupancyFraction=60 -XX:+UseCMSInitiatingOccupancyOnly`, raise `-Xmx`, or move "
     "to G1, which compacts."},
    {GC_FINDING_PROMOTION_FAILURE, "openj9",
     "The tenured space had no room for the survivors. Raise `-Xmx`, or give it more of the heap with "
     "`-Xmo`."},
    {GC_FINDING_PROMOTION_FAILURE, NULL,
     "The old generation had no room for the survivors. Raise `-Xmx`, or give it more of the heap with "
     "`-XX:NewRatio`."},
    {GC_FINDING_CONCURRENT_MODE_FAILURE, "cms",
     "The old generation filled before CMS had finished. Start its cycles earlier, with "
     "`-XX:CMSInitiatingOccupancyFraction=60 -XX:+UseCMSInitiatingOccupancyOnly`, or raise `-Xmx` or "
     "`-XX:ConcGCThreads`."},
    {GC_FINDING_CONCURRENT_MODE_FAILURE, "shenandoah",
     "The application allocated faster than Shenandoah could collect. Raise `-Xmx` or "
     "`-XX:ConcGCThreads`, or start cycles earlier with a higher `-XX:ShenandoahAllocSpikeFactor`."},
    {GC_FINDING_CONCURRENT_MODE_FAILURE, NULL,
     "The heap filled before the concurrent collection had finished. Raise `-Xmx`, or start collections "
     "earlier."},
    {GC_FINDING_EVACUATION_FAILURE, "g1",
     "G1 had no free region to copy into. Raise `-Xmx` or `-XX:G1ReservePercent`, or start marking "
     "earlier with a lower `-XX:InitiatingHeapOccupancyPercent`. Do not fix the young size with `-Xmn`."},
    {GC_FINDING_EVACUATION_FAILURE, NULL, "The collector had no free space to copy into. Raise `-Xmx`."},
    {GC_FINDING_STALL, "zgc",
     "Threads waited because ZGC could not free memory fast enough. Raise `-Xmx` or `-XX:ConcGCThreads`, "
     "or keep a reserve with `-XX:SoftMaxHeapSize`. On JDK 21 and 22, add `-XX:+ZGenerational`."},
    {GC_FINDING_STALL, NULL,
     "Threads waited because the collector could not free memory fast enough. Raise `-Xmx` or "
     "`-XX:ConcGCThreads`, or allocate less."},
    {GC_FINDING_HUMONGOUS, NULL,
     "An object of half a region or more takes whole regions of the old generation. Split or reuse large "
     "arrays and buffers, or raise `-XX:G1HeapRegionSize`."},
    {GC_FINDING_SYSTEM_GC, "g1",
     "Find the caller; RMI and direct buffers are common ones. `-XX:+ExplicitGCInvokesConcurrent` makes "
     "the call a concurrent cycle."},
    {GC_FINDING_SYSTEM_GC, "cms",
     "Find the caller; RMI and direct buffers are common ones. `-XX:+ExplicitGCInvokesConcurrent` makes "
     "the call a concurrent cycle."},
    {GC_FINDING_SYSTEM_GC, "openj9",
     "Find the caller; RMI and direct buffers are common ones. `-Xdisableexplicitgc` ignores the call."},
    {GC_FINDING_SYSTEM_GC, NULL,
     "Find the caller; RMI and direct buffers are common ones. `-XX:+DisableExplicitGC` ignores the "
     "call, but direct buffers may then run out."},
    {GC_FINDING_PREMATURE_PROMOTION, "g1",
     "Objects that die soon outlive the young generation. Let it grow, with a higher "
     "`-XX:MaxGCPauseMillis` or `-XX:G1NewSizePercent` or a larger heap."},
    {GC_FINDING_PREMATURE_PROMOTION, "zgc",
     "Objects that die soon outlive the young generation. ZGC sizes it itself: raise `-Xmx`."},
    {GC_FINDING_PREMATURE_PROMOTION, "openj9",
     "Objects that die soon outlive the nursery. Enlarge it with `-Xmn`."},
    {GC_FINDING_PREMATURE_PROMOTION, NULL,
     "Objects that die soon outlive the young generation. Enlarge it with `-Xmn`, or its survivor spaces "
     "with a lower `-XX:SurvivorRatio`."},
    {GC_FINDING_STARVED_PAUSE, NULL,
     "The collector was waiting, not working. Look for a container's CPU limit, swapping, a busy host, "
     "or a slow disk under the GC log (`-Xlog:async` on JDK 17 and later)."},
};

const char *gc_advice(GcFindingKind kind, const char *collector) {
    size_t i = 0;
    while (ROWS[i].kind != kind || (ROWS[i].collector && strcmp(ROWS[i].collector, collector) != 0)) i++;
    return ROWS[i].text;
}
