// Any bytes as a GC log: they must give a report or an input error, and the events must read back.
#include "analyzer/gclog/write.h"
#include "analyzer/report/render.h"
#include "analyzer/views/gc.h"

#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static GcSummary *summarize(const void *log, size_t size, const GcSink *also) {
    int file = memfd_create("log", 0);
    if (write(file, log, size) != (ssize_t)size) abort();
    char name[32];
    snprintf(name, sizeof name, "/dev/fd/%d", file);
    const char *path = name;
    Error error;
    GcSummary *summary = gc_summarize(&path, 1, also, &error);
    // The notes point to the path, which ends here.
    if (summary) summary->notes = (GcReadNotes){0};
    close(file);
    return summary;
}

static void render_all(const GcSummary *summary) {
    DocNode *document = doc_create();
    view_gc(document, summary, false);
    view_gc_tables(document, summary, UINT64_MAX);
    FILE *nowhere = fopen("/dev/null", "w");
    render(document, FORMAT_TEXT, (RenderTarget){.stream = nowhere, .width = 80});
    render(document, FORMAT_JSON, (RenderTarget){.stream = nowhere});
    fclose(nowhere);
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
        render_all(summary);
        GcSummary *again = summarize(events, events_size, NULL);
        if (!again || again->pauses != summary->pauses || again->full_gcs != summary->full_gcs) abort();
        gc_summary_destroy(again);
    }
    gc_summary_destroy(summary);
    free(events);
    return 0;
}
