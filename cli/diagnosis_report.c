#include "cli/diagnosis_report.h"

#include "analyzer/views/gc.h"
#include "analyzer/views/page.h"
#include "analyzer/views/suspects.h"
#include "analyzer/views/verdict.h"
#include "cli/session.h"

// Whether people are to see only what bears on the verdict: in text and Markdown, unless `--top` is given.
static bool wants_brief(const Options *options) {
    return (options->format == FORMAT_TEXT || options->format == FORMAT_MARKDOWN) &&
           !options_given(options, "top");
}

void diagnosis_report_suspects(DocNode *document, Query *query, const Diagnosis *diagnosis,
                               const Options *options) {
    bool is_brief = wants_brief(options);
    view_suspects(document, query, diagnosis, session_view_options(options), is_brief);
    if (options->format == FORMAT_HTML) {
        view_timeline(document, diagnosis);
        if (!options->is_served) view_page_tree(document, query);
    }
    view_failing_thread(document, query->heap, is_brief);
}

void diagnosis_report_memory(DocNode *document, const Heap *heap, const Diagnosis *diagnosis,
                             const Options *options) {
    view_memory(document, diagnosis, wants_brief(options));
    view_heap(document, heap);
}

void diagnosis_report_background(DocNode *document, Query *query, const GcSummary *log,
                                 const Options *options) {
    if (options->format == FORMAT_HTML && !options->is_served)
        view_page_sections(document, query, session_view_options(options));
    diagnosis_report_log(document, log, true, options);
}

void diagnosis_report_log(DocNode *document, const GcSummary *log, bool has_dump, const Options *options) {
    if (!log) return;
    DocNode *section =
        doc_section(document, "gc", log->run.is_recorded ? "Collections in the recording" : "GC log");
    if (wants_brief(options))
        view_gc_briefly(section, log);
    else
        view_gc(section, log, has_dump);
}
