// Any bytes as a flight recording: they must give collections, levels and suspects, or an input error.
#include "analyzer/evidence/recording.h"

#include "analyzer/evidence/recording_suspects.h"
#include "analyzer/evidence/settle.h"
#include "analyzer/evidence/trends.h"
#include "analyzer/gclog/summarize.h"
#include "analyzer/knowledge/load.h"
#include "analyzer/views/gc.h"
#include "tests/fuzz/fuzz.h"

static void read_collections(size_t format) {
    Error error;
    GcSummary *summary = gc_summarize((const char *[]){FUZZ_INPUT}, 1, NULL, &error);
    if (!summary && error.kind != ERROR_INPUT) fuzz_fail(error.message);
    if (!summary) return;
    DocNode *document = doc_create();
    view_gc(document, summary, false);
    fuzz_render(document, format);
    doc_destroy(document);
    gc_summary_destroy(summary);
}

static void read_measurements(void) {
    static Knowledge *knowledge;
    Error error;
    if (!knowledge && !(knowledge = knowledge_load((KnowledgeOptions){0}, &error))) fuzz_fail(error.message);
    Measurements measurements = {0};
    Stream *stream = stream_open(FUZZ_INPUT, &error);
    if (stream && recording_read(&measurements, stream, NULL, 0, &error)) {
        measurements_settle(&measurements);
        trends_of(&measurements, &measurements.arena);
        recording_suspects(&measurements, knowledge, &measurements.arena);
    } else if (error.kind != ERROR_INPUT) {
        fuzz_fail(error.message);
    }
    stream_close(stream);
    measurements_destroy(&measurements);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_write(FUZZ_INPUT, data, size);
    read_collections(size);
    read_measurements();
    return 0;
}
