// The diagnosis: `analyze`, and `suspects`, which is a part of it.
#include "analyzer/index/gc_events.h"
#include "analyzer/views/gc.h"
#include "analyzer/views/growth.h"
#include "analyzer/views/page.h"
#include "analyzer/views/suspects.h"
#include "analyzer/views/verdict.h"
#include "cli/earlier.h"
#include "cli/session.h"

typedef struct {
    GcEvents events;
    Baseline *earlier;
} Extras;

static bool answer_analyze(Heap *heap, const Options *options, Reply *reply, void *context, Error *error) {
    const Extras *extras = context;
    if (extras->earlier && !baseline_check_model(extras->earlier, heap, error)) return false;
    DocNode *document = reply->document;
    Growth growth = extras->earlier ? growth_measure(heap, extras->earlier) : (Growth){0};
    Findings findings = findings_load(heap);
    Testimony testimony = {options->arguments.items[0], extras->events.summary,
                           extras->earlier ? &growth : NULL, NULL};
    Verdict verdict = verdict_reach(heap, &findings, testimony);

    session_title(heap, options, reply, "Heap dump");
    view_verdict(document, &verdict, &findings);
    view_suspects(document, heap, &findings, session_view_options(options));
    if (options->format == FORMAT_HTML) view_page_tree(document, heap);
    view_failing_thread(document, heap);
    view_heap(document, heap);
    if (extras->earlier) {
        DocNode *section = doc_section(document, "since_baseline", "Since the baseline");
        view_growth_caveats(section, heap, extras->earlier);
        view_growth_totals(section, &growth);
        view_grown_owners(section, heap, &growth, session_view_options(options));
    }
    if (options->format == FORMAT_HTML) view_page_sections(document, heap, options->show_values);
    if (testimony.log) view_gc(doc_section(document, "gc", "GC log"), testimony.log, true);
    verdict_destroy(&verdict);
    findings_destroy(&findings);
    growth_destroy(&growth);
    return true;
}

bool command_analyze(const Options *options, Reply *reply, Error *error) {
    // The logs are read first, so that a wrong name fails before the long work.
    Extras extras = {0};
    const Words *logs = &options->gc_logs;
    IndexOptions index_options = session_index_options(options);
    bool ok =
        (logs->count == 0 || gc_events_read(&extras.events, logs->items, logs->count, error)) &&
        (!options->baseline || (extras.earlier = earlier_load(options->baseline, options, false, error))) &&
        session_answer(options, reply, answer_analyze, &extras, error) &&
        (logs->count == 0 ||
         gc_events_store(&extras.events, options->arguments.items[0], &index_options, error));
    gc_events_destroy(&extras.events);
    baseline_destroy(extras.earlier);
    return ok;
}

static bool answer_suspects(Heap *heap, const Options *options, Reply *reply, void *context, Error *error) {
    (void)context, (void)error;
    Findings findings = findings_load(heap);
    // The verdict decides which suspect comes first.
    Verdict verdict = verdict_reach(heap, &findings, (Testimony){.dump_name = options->arguments.items[0]});
    verdict_destroy(&verdict);
    session_title(heap, options, reply, "Heap dump");
    view_suspects(reply->document, heap, &findings, session_view_options(options));
    findings_destroy(&findings);
    return true;
}

bool command_suspects(const Options *options, Reply *reply, Error *error) {
    return session_answer(options, reply, answer_suspects, NULL, error);
}
