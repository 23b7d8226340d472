// The diagnosis: `analyze`, and `suspects`, which is a part of it.
#include "cli/analyze.h"

#include "analyzer/diagnose/series_diagnosis.h"
#include "analyzer/evidence/files.h"
#include "analyzer/evidence/settle.h"
#include "analyzer/index/gc_events.h"
#include "analyzer/views/growth.h"
#include "analyzer/views/series.h"
#include "analyzer/views/sources.h"
#include "analyzer/views/suspects.h"
#include "analyzer/views/verdict.h"
#include "base/stream.h"
#include "cli/diagnosis_report.h"
#include "cli/earlier.h"
#include "cli/session.h"

typedef struct {
    GcEvents events;
    const GcSummary *log; // that of the events, unless it is set aside
    Baseline *earlier;
    EvidenceFiles files;
    SeriesDiagnosis *series; // NULL with only dumps and logs
    bool lists_files;
} Extras;

static void set_aside(Measurements *measurements, SourceKind kind, const char *why) {
    for (size_t i = 0; i < measurements->sources.count; i++)
        if (measurements->sources.items[i].kind == kind) measurements->sources.items[i].set_aside = why;
}

static bool answer_analyze(Query *query, const Options *options, Reply *reply, void *context, Error *error) {
    const Heap *heap = query->heap;
    Extras *extras = context;
    if (extras->earlier && !baseline_check_model(extras->earlier, heap, error)) return false;
    DocNode *document = reply->document;
    Diagnosis *diagnosis = diagnosis_make(query, (DiagnosisInputs){.baseline = extras->earlier,
                                                                   .dump_name = options->arguments.items[0],
                                                                   .log = extras->log,
                                                                   .series = extras->series});
    session_title(heap, options, reply, "Heap dump");
    DocNode *verdict = view_verdict(document, diagnosis);
    const Candidate *culprit = diagnosis->verdict.culprit;
    if (extras->series)
        view_series_rate(verdict,
                         culprit ? &culprit->subject.measured : series_diagnosis_subject(extras->series));
    diagnosis_report_suspects(document, query, diagnosis, options);
    diagnosis_report_memory(document, heap, diagnosis, options);
    if (extras->earlier) {
        DocNode *section = doc_section(document, "since_baseline", "Since the baseline");
        view_growth_caveats(section, query, extras->earlier);
        view_growth_totals(section, &diagnosis->growth);
        view_grown_owners(section, query, &diagnosis->growth, session_view_options(options));
    }
    Measurements *measurements = &extras->files.measurements;
    if (diagnosis->situation.other_run)
        set_aside(measurements, SOURCE_GC_LOG, "it seems to be of another run than the dump");
    if (diagnosis->has_foreign_histograms)
        set_aside(measurements, SOURCE_HISTOGRAM, "its classes are not those of the dump");
    if (extras->series) view_series(document, extras->series, options->top, options->format == FORMAT_HTML);
    if (extras->lists_files) view_sources(document, measurements);
    diagnosis_report_background(document, query, extras->log, options);
    diagnosis_destroy(diagnosis);
    return true;
}

static bool analyze_dump(Extras *extras, const Options *options, Reply *reply, Error *error) {
    EvidenceFiles *files = &extras->files;
    Options own = *options;
    own.arguments = (Words){&files->dump, 1, 1};
    IndexOptions index_options = session_index_options(options);
    // The dump's own diagnosis weighs the log.
    if (files_have_measurements(files))
        extras->series = series_diagnosis_make(&files->measurements, NULL, files->knowledge);
    return (!files->baseline || (extras->earlier = earlier_load(files->baseline, options, false, error))) &&
           session_answer(&own, reply, answer_analyze, extras, error) &&
           (!extras->log || reply->query ||
            gc_events_store(&extras->events, files->dump, &index_options, error));
}

static bool refuse_nothing(const Measurements *measurements, const char *name, Error *error) {
    for (size_t i = 0; i < measurements->sources.count; i++) {
        const Source *source = &measurements->sources.items[i];
        if (source->kind != SOURCE_OTHER)
            return error_input(error, "%s cannot be used, as %s", source->path, source->set_aside);
    }
    return error_input(error,
                       "the folder %s holds nothing that heapsift reads; `heapsift capture PID -o FOLDER` "
                       "gathers what it needs",
                       name);
}

static bool analyze_without_dump(Extras *extras, const Options *options, Reply *reply, Error *error) {
    const EvidenceFiles *files = &extras->files;
    const char *name = stream_name_of(options->arguments.items[0]);
    if (options->baseline)
        return error_input(
            error, "--baseline needs a heap dump to compare with; give histograms as plain arguments");
    if (!extras->log && !files_have_measurements(files))
        return refuse_nothing(&files->measurements, name, error);
    DocNode *document = reply->document;
    extras->series = series_diagnosis_make(&files->measurements, extras->log, files->knowledge);
    doc_label(document, "Evidence: %s%s", name, options->arguments.count > 1 ? " and more" : "");
    view_series_verdict(document, extras->series, options->top);
    view_series(document, extras->series, options->top, options->format == FORMAT_HTML);
    const Account *account = &extras->series->trends.account;
    view_memory_areas(document, &extras->series->memory,
                      extras->series->memory.count > 1 && account->total.count == 0 && !account->is_tracked);
    view_sources(document, &files->measurements);
    diagnosis_report_log(document, extras->log, false, options);
    return true;
}

// A file that only looks like a log must not spoil the rest, but one that the user gave as a log is an error.
static bool read_logs(Extras *extras, const Options *options, Error *error) {
    EvidenceFiles *files = &extras->files;
    Measurements *measurements = &files->measurements;
    for (size_t i = 0; i < options->gc_logs.count; i++)
        measurements_begin(measurements, SOURCE_GC_LOG, options->gc_logs.items[i])->has_collections = true;
    files_list_logs(files, SOURCE_GC_LOG);
    if (files->logs.count > 0) {
        bool is_read =
            gc_events_read(&extras->events, files->logs.items, files->logs.count, files->dump, error);
        if (!is_read && (options->gc_logs.count > 0 || error->kind != ERROR_INPUT ||
                         measurements->sources.count == files->logs.count))
            return false;
        files_note_log(files, extras->events.summary, error->message);
    }
    // With nothing but a dump, its diagnosis says best whether the log is of its run.
    if (files_have_measurements(files)) measurements_settle(measurements);
    files_list_logs(files, SOURCE_GC_LOG);
    if (files->logs.count == 0) {
        gc_events_destroy(&extras->events);
        extras->events = (GcEvents){0};
        files_list_logs(files, SOURCE_RECORDING);
        if (files->logs.count > 0 &&
            !gc_events_read(&extras->events, files->logs.items, files->logs.count, files->dump, error) &&
            error->kind != ERROR_INPUT)
            return false;
    }
    extras->log = extras->events.summary;
    return true;
}

bool command_analyze(const Options *options, Reply *reply, Error *error) {
    Extras extras = {.files = {.baseline = options->baseline, .knowledge = options->knowledge}};
    EvidenceFiles *files = &extras.files;
    const Words *paths = &options->arguments;
    if (reply->query) files->dump = paths->items[0];
    bool ok = reply->query || files_gather(files, paths->items, paths->count, error);
    extras.lists_files = files->measurements.sources.count > 1;
    // The logs are read first, so that a wrong name fails before the long work.
    ok = ok &&
         (!options->output || !files_has(files, options->output) ||
          error_input(error, "-o %s would overwrite an input", options->output)) &&
         read_logs(&extras, options, error) &&
         (files->dump ? analyze_dump : analyze_without_dump)(&extras, options, reply, error);
    series_diagnosis_destroy(extras.series);
    gc_events_destroy(&extras.events);
    baseline_destroy(extras.earlier);
    files_destroy(files);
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
