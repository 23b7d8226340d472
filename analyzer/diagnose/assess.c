#include "analyzer/diagnose/assess.h"

#include "analyzer/diagnose/other_run.h"
#include "analyzer/diagnose/thread_groups.h"
#include "analyzer/heap/threads.h"

#include <math.h>

static const double ROOMY = 0.6, FULL = 0.85;
enum { MANY_COPIES = 200, MANY_THREADS = 100, TOP_FRAMES = 3, HEAP_PER_CLASS = 4096 };
// The constructors of an OutOfMemoryError, and the calls that fill in its stack trace.
enum { ERROR_FRAMES = 6 };

static bool top_frames_include(const Heap *heap, size_t frames, MethodSet methods) {
    FailingStack stack = threads_failing_stack(heap);
    for (size_t depth = 0; depth < MIN(stack.count, frames); depth++)
        if (frame_is(heap, &stack.frames[depth], methods)) return true;
    return false;
}

// HotSpot marks the thread for which it wrote the dump, and does so only for the heap and for metaspace.
static bool was_marked(const Heap *heap) {
    return threads_failing_stack(heap).count > 0 || threads_out_of_memory(heap) != NO_THREAD;
}

static bool is_of_area(const Situation *situation, ObservationId id, Area area) {
    return situation_seen(situation, id) > 0 && area_named(situation->seen->of[id].subject) == area;
}

// An error that only a field holds may be from long ago. It counts if the area is still about as full.
static bool has_thrown(const Situation *situation, Area area) {
    bool is_still_full = area == AREA_DIRECT ? situation_seen(situation, SEEN_DIRECT_USED) >=
                                                   situation_seen(situation, SEEN_DIRECT_LIMIT) / 2
                         : area == AREA_THREADS ? situation->threads >= MANY_THREADS
                                                : false;
    return is_of_area(situation, SEEN_THROWN, area) ||
           (is_still_full && is_of_area(situation, SEEN_THROWN_BEFORE, area)) ||
           situation_logged_failure(situation->run) == area;
}

static bool failed_in_metaspace(const Heap *heap, const Situation *situation) {
    const GcRun *run = situation->run;
    if (has_thrown(situation, AREA_METASPACE) || (run && run->metaspace_exhausted && !run->ends_in_thrash))
        return true;
    // Without a known limit, a heap counts as roomy if it is small for its number of classes.
    double roomy_bytes = ROOMY * situation->heap_limit;
    if (situation->heap_limit == 0 || situation->is_limit_least)
        roomy_bytes = MAX(roomy_bytes, (double)situation->summary.classes * HEAP_PER_CLASS);
    if (!situation->has_failing_stack || situation->strong_bytes >= roomy_bytes) return false;
    // Reflection, method handles and class loading make classes and metadata, and never a huge object.
    bool was_linking =
        top_frames_include(heap, 1, METHODS_LINKING) && !top_frames_include(heap, 1, METHODS_NEW_ARRAY);
    return was_linking || top_frames_include(heap, TOP_FRAMES, METHODS_DEFINING) ||
           (!run && situation_seen(situation, SEEN_REDEFINED_CLASSES) >= MANY_COPIES &&
            !situation->was_growing);
}

// The error for which the dump was written decides, whatever others are still held.
static Area area_that_ran_out(const Heap *heap, const Situation *situation) {
    static const Area UNMARKED[] = {AREA_DIRECT, AREA_THREADS, AREA_NATIVE, AREA_HEAP};
    const GcRun *run = situation->run;
    // heapsift-vm marks the thread for these two as well.
    if (top_frames_include(heap, ERROR_FRAMES + 1, METHODS_RESERVING_DIRECT)) return AREA_DIRECT;
    if (top_frames_include(heap, 1, METHODS_STARTING_THREAD)) return AREA_THREADS;
    if (failed_in_metaspace(heap, situation)) return AREA_METASPACE;
    if (was_marked(heap)) return AREA_HEAP;
    for (size_t i = 0; i < COUNT_OF(UNMARKED); i++)
        if (has_thrown(situation, UNMARKED[i])) return UNMARKED[i];
    double direct_limit = situation_seen(situation, SEEN_DIRECT_LIMIT);
    if (direct_limit > 0 && situation_seen(situation, SEEN_DIRECT_USED) >= FULL * direct_limit)
        return AREA_DIRECT;
    bool thrashes = run && run->ends_in_thrash && situation_fullness(situation) >= ROOMY;
    return thrashes || situation_fullness(situation) >= FULL ? AREA_HEAP : AREA_NONE;
}

// A heap with compressed references is one range of addresses. HotSpot ends it at 4 GB if it fits above
// 2 GB, and otherwise at 32 GB, less the 1 GB that classes may take. But a heap that starts at a round
// address may have been put there by -XX:HeapBaseMinAddress. Returns 0 for any other heap.
static double least_heap_limit(const Heap *heap) {
    const double gigabyte = 1 << 30;
    uint64_t count = heap->object_count - heap->summary.first_dumped_object;
    if (count == 0 || heap->summary.id_bytes != 8 || heap->summary.reference_bytes != 4) return 0;
    double lowest = (double)heap_get(heap, COLUMN_ADDRESS, heap_object_of_rank(heap, 0)),
           highest = (double)heap_get(heap, COLUMN_ADDRESS, heap_object_of_rank(heap, count - 1));
    double end = lowest < 2 * gigabyte ? 0 : highest < 4 * gigabyte ? 4 * gigabyte : 31 * gigabyte;
    if (fmod(lowest, gigabyte / 2) < (end - lowest) / 32) end = 0;
    return fmax(highest, end) - lowest;
}

// The collections before an OutOfMemoryError measured what the dump has lost.
static void make_up_for_the_cut(const Heap *heap, Situation *situation) {
    const GcRun *run = situation->run;
    situation->are_bytes_partial = !run || run->floor.measured_count == 0 || !was_marked(heap);
    if (!situation->are_bytes_partial)
        situation->strong_bytes = fmax(situation->strong_bytes, (double)run->floor.end);
}

static void find_heap_limit(const Heap *heap, Situation *situation) {
    const GcRun *run = situation->run;
    situation->heap_limit = situation_seen(situation, SEEN_HEAP_LIMIT);
    if (situation->heap_limit == 0 && run && run->heap_max > 0) situation->heap_limit = (double)run->heap_max;
    if (situation->heap_limit > 0 || !was_marked(heap)) return;
    double least = least_heap_limit(heap);
    situation->is_limit_least = least > 0;
    if (least > 0) situation->heap_limit = fmax(least, (double)summary_bytes(&heap->summary));
}

Situation assess_situation(const Heap *heap, Findings *findings, const GcSummary *log) {
    const uint64_t *bytes = heap->summary.bytes;
    Situation situation = {.summary = heap->summary,
                           .seen = &findings->seen,
                           .has_unified_logging =
                               binding_declarer(&heap->binding, FIELD_STRING_CODER) != NO_CLASS,
                           .threads = threads_list(heap)->count,
                           .has_failing_stack = threads_failing_stack(heap).count > 0,
                           .was_growing = top_frames_include(heap, TOP_FRAMES, METHODS_GROWING),
                           .strong_bytes = (double)bytes[REACH_STRONG] + (double)bytes[REACH_FINAL]};
    for (size_t i = 0; i < situation.threads; i++)
        situation.platform_threads += !threads_list(heap)->items[i].is_virtual;
    if (log)
        situation.other_run = other_run_sign(
            log, other_run_figures(heap, findings_seen(findings, SEEN_HEAP_LIMIT)), &findings->arena);
    if (log && !situation.other_run) situation.run = &log->run;
    if (situation.other_run) situation.other_source = gc_run_source(&log->run);
    find_heap_limit(heap, &situation);
    if (!heap->summary.is_complete && heap->summary.dangling_references > 0)
        make_up_for_the_cut(heap, &situation);
    situation.area = area_that_ran_out(heap, &situation);
    situation.ran_out = situation.area != AREA_NONE;
    situation.was_thrown = situation.ran_out && (was_marked(heap) || has_thrown(&situation, situation.area));
    return situation;
}
