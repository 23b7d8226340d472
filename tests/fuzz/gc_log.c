// Any bytes as GC logs, with a form feed between two files: they must give a report or an input error, and
// the events must read back.
#include "analyzer/gclog/summarize.h"
#include "analyzer/gclog/write.h"
#include "analyzer/views/gc.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

static GcSummary *summarize(const uint8_t *logs, size_t size, const GcSink *also) {
    static const char *const PATHS[] = {FUZZ_INPUT, FUZZ_SECOND_INPUT};
    const uint8_t *feed = memchr(logs, '\f', size);
    fuzz_write(PATHS[0], logs, feed ? (size_t)(feed - logs) : size);
    if (feed) fuzz_write(PATHS[1], feed + 1, size - (size_t)(feed + 1 - logs));
    Error error;
    GcSummary *summary = gc_summarize(PATHS, feed ? 2 : 1, also, &error);
    if (!summary && error.kind != ERROR_INPUT) fuzz_fail(error.message);
    return summary;
}

static void report(const GcSummary *summary, size_t format) {
    DocNode *document = doc_create();
    view_gc(document, summary, false);
    view_gc_tables(document, summary, UINT64_MAX);
    fuzz_render(document, format);
    doc_destroy(document);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *events = NULL;
    size_t events_size = 0;
    GcWriter writer = {.file = open_memstream(&events, &events_size)};
    GcSink sink = gc_writer_sink(&writer);
    GcSummary *summary = summarize(data, size, &sink);
    fclose(writer.file);
    if (summary) {
        report(summary, size);
        GcSummary *again = summarize((const uint8_t *)events, events_size, NULL);
        if (!again || again->pauses != summary->pauses || again->full_gcs != summary->full_gcs)
            fuzz_fail("the events do not read back");
        gc_summary_destroy(again);
    }
    gc_summary_destroy(summary);
    free(events);
    return 0;
}
