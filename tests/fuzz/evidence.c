// Any bytes as text reports, with a form feed between files: histograms, native memory summaries, crash logs,
// thread dumps, flags, files of /proc and of a cgroup, and samples. They must give a report or an input
// error.
#include "analyzer/diagnose/series_diagnosis.h"
#include "analyzer/evidence/reports.h"
#include "analyzer/evidence/settle.h"
#include "analyzer/knowledge/load.h"
#include "analyzer/views/series.h"
#include "analyzer/views/sources.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

static void report(Measurements *measurements, const Knowledge *knowledge, size_t format) {
    measurements_settle(measurements);
    SeriesDiagnosis *diagnosis = series_diagnosis_make(measurements, NULL, knowledge);
    if (diagnosis->verdict.advice.count == 0) fuzz_fail("the verdict has no advice");
    DocNode *document = doc_create();
    view_series_verdict(document, diagnosis, UINT64_MAX);
    view_series(document, diagnosis, UINT64_MAX, true);
    view_sources(document, measurements);
    fuzz_render(document, format);
    doc_destroy(document);
    series_diagnosis_destroy(diagnosis);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const PATHS[] = {FUZZ_INPUT, FUZZ_SECOND_INPUT, "memory.current"};
    static Knowledge *knowledge;
    Error error;
    if (!knowledge && !(knowledge = knowledge_load((KnowledgeOptions){0}, &error))) fuzz_fail(error.message);
    Measurements measurements = {0};
    bool ok = true;
    for (size_t i = 0, at = 0; ok && i < COUNT_OF(PATHS) && at < size; i++) {
        const uint8_t *feed = memchr(data + at, '\f', size - at);
        size_t length = feed ? (size_t)(feed - data) - at : size - at;
        fuzz_write(PATHS[i], data + at, length);
        ok = reports_read(&measurements, PATHS[i], knowledge, &error);
        at += length + 1;
    }
    if (ok)
        report(&measurements, knowledge, size);
    else if (error.kind != ERROR_INPUT)
        fuzz_fail(error.message);
    measurements_destroy(&measurements);
    return 0;
}
