#include "analyzer/diagnose/other_run.h"

#include "analyzer/heap/threads.h"
#include "base/text.h"

enum { CLOCK_SLACK_SECONDS = 60, LEAST_BYTES = 8 << 20 };

const char *other_run_sign(Heap *heap, Findings *findings, const GcSummary *log) {
    const GcRun *run = &log->run;
    Arena *arena = &findings->arena;
    double lateness = run->start_date - (double)heap->summary.epoch_milliseconds / 1000;
    if (heap->summary.epoch_milliseconds > 0 && lateness > CLOCK_SLACK_SECONDS)
        return arena_format(arena, "it begins %s after the dump", text_duration(lateness).text);

    // The dump's limit leaves out a survivor space, which is up to a third of the heap.
    double limit = findings->facts.of[FACT_HEAP_LIMIT].value, stated = (double)run->jvm.heap_max;
    if (heap->summary.is_complete && limit > 0 && stated > 0 &&
        (limit > 1.1 * stated || limit < 0.65 * stated))
        return arena_format(arena, "its heap has a limit of %s, and the dump's of %s",
                            text_bytes((uint64_t)stated).text, text_bytes((uint64_t)limit).text);

    // A JVM collects before it gives up, so its log has seen all that is live. Garbage counts as live in a
    // truncated dump, but those collections have left next to none.
    uint64_t live = heap->summary.bytes[REACH_STRONG];
    if (threads_failing_stack(heap).count > 0 && live >= LEAST_BYTES && log->heap.peak_after > 0 &&
        (uint64_t)log->heap.peak_after < live / 2)
        return arena_format(arena, "none of its collections leaves more than %s, and the dump has %s",
                            text_bytes((uint64_t)log->heap.peak_after).text, text_bytes(live).text);
    return NULL;
}
