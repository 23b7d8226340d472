#include "cli/diagnosis.h"

#include "analyzer/views/gc.h"
#include "analyzer/views/page.h"
#include "analyzer/views/suspects.h"
#include "cli/session.h"

Diagnosis diagnosis_make(Heap *heap, const Baseline *earlier, Testimony testimony) {
    Diagnosis diagnosis = {.findings = findings_load(heap)};
    if (earlier) diagnosis.growth = growth_measure(heap, earlier);
    testimony.growth = earlier ? &diagnosis.growth : NULL;
    diagnosis.verdict = verdict_reach(heap, &diagnosis.findings, testimony);
    return diagnosis;
}

void diagnosis_destroy(Diagnosis *diagnosis) {
    verdict_destroy(&diagnosis->verdict);
    findings_destroy(&diagnosis->findings);
    growth_destroy(&diagnosis->growth);
}

void diagnosis_show_suspects(DocNode *document, Heap *heap, const Diagnosis *diagnosis,
                             const Options *options) {
    view_suspects(document, heap, &diagnosis->findings, session_view_options(options));
    if (options->format == FORMAT_HTML) view_page_tree(document, heap);
    view_failing_thread(document, heap);
}

void diagnosis_show_background(DocNode *document, Heap *heap, const GcSummary *log, const Options *options) {
    if (options->format == FORMAT_HTML) view_page_sections(document, heap, options->show_values);
    if (log) view_gc(doc_section(document, "gc", "GC log"), log, true);
}
