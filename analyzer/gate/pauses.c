#include "analyzer/gate/pauses.h"

#include "analyzer/gclog/summarize.h"
#include "base/text.h"

static void accept_event(void *context, const GcEvent *event, const GcJvm *jvm) {
    (void)jvm;
    Pauses *pauses = context;
    if (!gc_is_pause(event->kind)) return;
    if (text_starts_with(event->cause.text, "Heap Dump") ||
        text_starts_with(event->cause.text, "Heap Inspection")) {
        pauses->left_out++;
        pauses->left_out_seconds += event->duration;
        return;
    }
    if (event->duration > pauses->longest.duration) pauses->longest = *event;
    if (event->kind == GC_FULL && pauses->full_gcs++ == 0) pauses->first_full = *event;
}

bool pauses_read(Pauses *pauses, const char *const *paths, size_t count, Error *error) {
    *pauses = (Pauses){.longest = GC_BLANK_EVENT, .first_full = GC_BLANK_EVENT};
    pauses->longest.duration = 0;
    Arena arena = {0};
    GcPaths set = {0};
    for (size_t i = 0; i < count; i++) ARRAY_PUSH(&set, paths[i]);
    if (gc_add_rotated_files(&set, &arena, error))
        pauses->summary = gc_summarize(set.items, set.count, &(GcSink){accept_event, pauses}, error);
    free(set.items);
    arena_destroy(&arena);
    const GcSummary *summary = pauses->summary;
    if (!summary) return false;
    double running = summary->throughput * summary->elapsed,
           all = summary->elapsed - pauses->left_out_seconds;
    pauses->throughput = pauses->left_out > 0 && all > running ? running / all : summary->throughput;
    if (pauses->left_out > 0 && pauses->left_out == summary->pauses) pauses->throughput = 1;
    return summary->notes.truncated_files.count == 0 ||
           error_input(error, "%s is cut off, and a budget cannot be checked on a part of a log",
                       summary->notes.truncated_files.path);
}
