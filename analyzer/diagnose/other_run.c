#include "analyzer/diagnose/other_run.h"

#include "analyzer/heap/threads.h"
#include "base/text.h"

enum { CLOCK_SLACK_SECONDS = 60, LEAST_BYTES = 8 << 20 };

DumpedRun other_run_figures(Heap *heap, double heap_limit) {
    return (DumpedRun){.date = (double)heap->summary.epoch_milliseconds / 1000,
                       .heap_limit = heap->summary.is_complete && heap_limit > 0 ? heap_limit : 0,
                       .live_bytes = heap->summary.bytes[REACH_STRONG],
                       .ran_out = threads_failing_stack(heap).count > 0};
}

const char *other_run_sign(const GcSummary *log, DumpedRun dump, Arena *arena) {
    const GcRun *run = &log->run;
    double lateness = run->start_date - dump.date;
    if (dump.date > 0 && lateness > CLOCK_SLACK_SECONDS)
        return arena_format(arena, "it begins %s after the dump", text_duration(lateness).text);

    // The dump's limit leaves out a survivor space, which is up to a third of the heap.
    double limit = dump.heap_limit, stated = (double)run->jvm.heap_max;
    if (limit > 0 && stated > 0 && (limit > 1.1 * stated || limit < 0.65 * stated))
        return arena_format(arena, "its heap has a limit of %s, and the dump's of %s",
                            text_bytes((uint64_t)stated).text, text_bytes((uint64_t)limit).text);

    // A JVM collects before it gives up, so its log has seen all that is live. Garbage counts as live in a
    // truncated dump, but those collections have left next to none.
    if (dump.ran_out && dump.live_bytes >= LEAST_BYTES && log->heap.peak_after > 0 &&
        (uint64_t)log->heap.peak_after < dump.live_bytes / 2)
        return arena_format(arena, "none of its collections leaves more than %s, and the dump has %s",
                            text_bytes((uint64_t)log->heap.peak_after).text,
                            text_bytes(dump.live_bytes).text);
    return NULL;
}
