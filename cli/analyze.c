// The diagnosis: `analyze`, and `suspects`, which is a part of it.
#include "analyzer/index/gc_events.h"
#include "analyzer/views/dominators.h"
#include "analyzer/views/gc.h"
#include "analyzer/views/histogram.h"
#include "analyzer/views/suspects.h"
#include "cli/session.h"

enum { PAGE_CLASSES = 500, PAGE_TREE_DEPTH = 6, PAGE_TREE_WIDTH = 12, PAGE_TREE_PARTS = 400 };

// A page has room for what would flood a terminal.
static void add_page_sections(DocNode *document, Heap *heap) {
    TreePart part = {NO_OBJECT, PAGE_TREE_DEPTH, PAGE_TREE_WIDTH,
                     summary_bytes(&heap->summary) / PAGE_TREE_PARTS + 1};
    doc_treemap(view_dominators(doc_section(document, "dominators", "Dominator tree"), heap, part),
                "retained");
    view_histogram(doc_section(document, "histogram", "Histogram"), heap, HISTOGRAM_BY_CLASS, NULL,
                   PAGE_CLASSES);
}

static bool answer_analyze(Heap *heap, const Options *options, Reply *reply, void *context, Error *error) {
    (void)error;
    const GcSummary *log = context;
    Findings findings = findings_load(heap);
    session_title(heap, options, reply, "Heap dump");
    view_suspects(reply->document, heap, &findings, session_view_options(options));
    view_failing_thread(reply->document, heap);
    view_heap(reply->document, heap);
    if (log) view_gc(doc_section(reply->document, "gc", "GC log"), log);
    if (options->format == FORMAT_HTML) add_page_sections(reply->document, heap);
    findings_destroy(&findings);
    return true;
}

bool command_analyze(const Options *options, Reply *reply, Error *error) {
    // The logs are read first, so that a wrong name fails before the long work.
    GcEvents events = {0};
    bool ok = options->gc_logs.count == 0 ||
              gc_events_read(&events, options->gc_logs.items, options->gc_logs.count, error);
    ok = ok && session_answer(options, reply, answer_analyze, events.summary, error);
    IndexOptions index_options = session_index_options(options);
    ok = ok &&
         (!events.summary || gc_events_store(&events, options->arguments.items[0], &index_options, error));
    gc_events_destroy(&events);
    return ok;
}

static bool answer_suspects(Heap *heap, const Options *options, Reply *reply, void *context, Error *error) {
    (void)context, (void)error;
    Findings findings = findings_load(heap);
    session_title(heap, options, reply, "Heap dump");
    view_suspects(reply->document, heap, &findings, session_view_options(options));
    findings_destroy(&findings);
    return true;
}

bool command_suspects(const Options *options, Reply *reply, Error *error) {
    return session_answer(options, reply, answer_suspects, NULL, error);
}
