#include "analyzer/diagnose/other_run.h"

#include "analyzer/heap/threads.h"
#include "base/text.h"

enum { CLOCK_SLACK_SECONDS = 60, LEAST_BYTES = 8 << 20 };

DumpedRun other_run_figures(const Heap *heap, double heap_limit) {
    uint64_t all_bytes = summary_bytes(&heap->summary) + heap->summary.bytes[REACH_NONE];
    return (DumpedRun){.all_bytes = heap->summary.is_complete ? all_bytes : 0,
                       .date = (double)heap->summary.epoch_milliseconds / 1000,
                       .heap_limit = heap->summary.is_complete && heap_limit > 0 ? heap_limit : 0,
                       .live_bytes = heap->summary.bytes[REACH_STRONG],
                       .ran_out = threads_failing_stack(heap).count > 0};
}

static const char *sign_in_dates(const GcRun *run, double date, Arena *arena) {
    // One process wrote both on one clock, so a dump is within its JVM's life but for rounding.
    const double rounding = 1;
    double lateness = run->start_date - date;
    if (lateness > CLOCK_SLACK_SECONDS || run->birth_date - date > rounding)
        return arena_format(arena, "it begins %s after the dump", text_duration(lateness).text);
    if (date - run->exit_date > rounding)
        return arena_format(arena, "its JVM ended %s before the dump",
                            text_duration(date - run->exit_date).text);
    return NULL;
}

// A dump with next to no garbage was written straight after a collection, which the log then has. The log's
// figure may be much the higher, since it counts whole regions for large arrays.
static const char *sign_in_dump_collection(const GcRun *run, DumpedRun dump, Arena *arena) {
    double size = (double)dump.all_bytes;
    if (dump.ran_out || run->most_dumped == GC_UNKNOWN || size == 0 || (double)dump.live_bytes < 0.9 * size)
        return NULL;
    bool is_larger = (double)dump.live_bytes > 1.25 * (double)run->most_dumped + LEAST_BYTES;
    if (!is_larger && 2 * size + LEAST_BYTES >= (double)run->least_dumped) return NULL;
    return arena_format(arena, "its collection for a heap dump leaves %s, and the dump has %s",
                        text_bytes((uint64_t)(is_larger ? run->most_dumped : run->least_dumped)).text,
                        text_bytes(dump.all_bytes).text);
}

const char *other_run_sign(const GcSummary *log, DumpedRun dump, Arena *arena) {
    const GcRun *run = &log->run;
    const char *sign = dump.date > 0 ? sign_in_dates(run, dump.date, arena) : NULL;
    if (sign) return sign;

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
    return sign_in_dump_collection(run, dump, arena);
}
