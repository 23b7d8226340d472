// The diagnosis: `analyze`, and `suspects`, which is a part of it.
#include "cli/analyze.h"

#include "analyzer/index/gc_events.h"
#include "analyzer/views/growth.h"
#include "analyzer/views/suspects.h"
#include "analyzer/views/verdict.h"
#include "cli/diagnosis_report.h"
#include "cli/earlier.h"
#include "cli/session.h"

typedef struct {
    GcEvents events;
    Baseline *earlier;
} Extras;

static bool answer_analyze(Query *query, const Options *options, Reply *reply, void *context, Error *error) {
    const Heap *heap = query->heap;
    const Extras *extras = context;
    if (extras->earlier && !baseline_check_model(extras->earlier, heap, error)) return false;
    DocNode *document = reply->document;
    Diagnosis *diagnosis = diagnosis_make(query, (DiagnosisInputs){.baseline = extras->earlier,
                                                                   .dump_name = options->arguments.items[0],
                                                                   .log = extras->events.summary});
    session_title(heap, options, reply, "Heap dump");
    view_verdict(document, diagnosis);
    diagnosis_report_suspects(document, query, diagnosis, options);
    diagnosis_report_memory(document, heap, diagnosis, options);
    if (extras->earlier) {
        DocNode *section = doc_section(document, "since_baseline", "Since the baseline");
        view_growth_caveats(section, query, extras->earlier);
        view_growth_totals(section, &diagnosis->growth);
        view_grown_owners(section, query, &diagnosis->growth, session_view_options(options));
    }
    diagnosis_report_background(document, query, extras->events.summary, options);
    diagnosis_destroy(diagnosis);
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
        (logs->count == 0 || reply->query ||
         gc_events_store(&extras.events, options->arguments.items[0], &index_options, error));
    gc_events_destroy(&extras.events);
    baseline_destroy(extras.earlier);
    return ok;
}

bool analyze_files(Words paths, const Options *options, Reply *reply, Error *error) {
    Options own = *options;
    own.arguments = paths;
    return command_analyze(&own, reply, error);
}

static bool answer_suspects(Query *query, const Options *options, Reply *reply, void *context, Error *error) {
    (void)context, (void)error;
    // The verdict decides which suspect comes first.
    Diagnosis *diagnosis = diagnosis_make(query, (DiagnosisInputs){.dump_name = options->arguments.items[0]});
    session_title(query->heap, options, reply, "Heap dump");
    view_suspects(reply->document, query, diagnosis, session_view_options(options), false);
    diagnosis_destroy(diagnosis);
    return true;
}

bool command_suspects(const Options *options, Reply *reply, Error *error) {
    return session_answer(options, reply, answer_suspects, NULL, error);
}
