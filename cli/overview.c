#include "analyzer/views/overview.h"

#include "analyzer/views/verdict.h"
#include "cli/session.h"

static bool answer_overview(Query *query, const Options *options, Reply *reply, void *context, Error *error) {
    (void)context, (void)error;
    session_title(query->heap, options, reply, "Overview");
    view_jvm(reply->document, query);
    Diagnosis *diagnosis = diagnosis_make(query, (DiagnosisInputs){.dump_name = options->arguments.items[0]});
    view_memory(reply->document, diagnosis, false);
    diagnosis_destroy(diagnosis);
    view_heap(reply->document, query->heap);
    view_settings(reply->document, query, session_view_options(options));
    return true;
}

bool command_overview(const Options *options, Reply *reply, Error *error) {
    return session_answer(options, reply, answer_overview, NULL, error);
}
