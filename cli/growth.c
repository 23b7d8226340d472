// `diff` and `baseline`.
#include "analyzer/views/growth.h"
#include "analyzer/views/baseline.h"

#include "analyzer/evidence/files.h"
#include "analyzer/gate/direct_rules.h"
#include "analyzer/views/series.h"
#include "base/stream.h"
#include "cli/earlier.h"
#include "cli/session.h"

#include <sys/stat.h>

typedef struct {
    const char *path;
    Baseline *baseline;
} Earlier;

// Measuring an earlier dump's owners takes a pass over it, so that waits until a row needs them.
static bool measure(Growth *growth, Query *query, Earlier *earlier, const Options *options, Error *error) {
    *growth = growth_measure(query, earlier->baseline);
    if (!growth->lacks_owner_sizes || earlier->baseline->has_owners) return true;
    growth_destroy(growth);
    baseline_destroy(earlier->baseline);
    if (!(earlier->baseline = earlier_load(earlier->path, options, true, error))) return false;
    *growth = growth_measure(query, earlier->baseline);
    return true;
}

static bool answer_diff(Query *query, const Options *options, Reply *reply, void *context, Error *error) {
    Earlier *loaded = context;
    Growth growth;
    if (!baseline_check_model(loaded->baseline, query->heap, error) ||
        !measure(&growth, query, loaded, options, error))
        return false;
    const Baseline *earlier = loaded->baseline;
    ViewOptions view_options = session_view_options(options);
    doc_label(reply->document, "Growth from %s to %s", earlier->path,
              stream_name_of(options->arguments.items[0]));
    view_caveats(reply->document, query->heap);
    view_growth_caveats(reply->document, query, earlier);
    view_growth_totals(reply->document, &growth);
    doc_main_rows(view_grown_owners(reply->document, query, &growth, view_options));
    view_grown_classes(reply->document, query, &growth, view_options);
    growth_destroy(&growth);
    return true;
}

// A pipe is taken for a baseline or a dump, since it cannot be read twice.
static bool is_histogram(EvidenceFiles *files, const char *path) {
    struct stat status;
    Error ignored;
    size_t before = files->measurements.histograms.count;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && files_gather(files, &path, 1, &ignored) &&
           files->measurements.histograms.count > before;
}

static bool diff_histograms(Measurements *measurements, const char *const *paths, uint64_t top, Reply *reply,
                            Error *error) {
    if (measurements->histograms.count != 2)
        return error_input(error,
                           "diff takes one histogram in each file; `heapsift analyze %s %s` takes any number",
                           paths[0], paths[1]);
    // The user has said which is the earlier, and may be comparing two processes on purpose.
    Histogram *histograms = measurements->histograms.items;
    for (size_t i = 0; i < 2; i++) {
        histograms[i].date = (double)i;
        measurements->sources.items[histograms[i].source].date_kind = DATE_ORDER_ONLY;
    }
    histograms[0].has_garbage = histograms[1].has_garbage =
        histograms[0].has_garbage || histograms[1].has_garbage;
    Arena arena = {0};
    Trends trends = trends_of_histograms(measurements, &arena);
    doc_label(reply->document, "Growth from %s to %s", paths[0], paths[1]);
    view_histogram_diff(reply->document, measurements, &trends, top);
    arena_destroy(&arena);
    return true;
}

static bool diff_dumps(const Options *options, Reply *reply, Error *error) {
    Options of_later = *options;
    of_later.arguments = (Words){options->arguments.items + 1, 1, 1};
    const char *later = options->arguments.items[1];
    if (baseline_is_file(later))
        return error_input(error, "%s is a baseline, but LATER must be a dump or its index", later);
    const char *path = options->arguments.items[0];
    Earlier earlier = {path, earlier_load(path, options, false, error)};
    bool ok = earlier.baseline && session_answer(&of_later, reply, answer_diff, &earlier, error);
    baseline_destroy(earlier.baseline);
    return ok;
}

bool command_diff(const Options *options, Reply *reply, Error *error) {
    const char *const *paths = options->arguments.items;
    EvidenceFiles files = {.knowledge = options->knowledge};
    bool is_first = is_histogram(&files, paths[0]), is_second = is_histogram(&files, paths[1]);
    bool ok = is_first && is_second ? diff_histograms(&files.measurements, paths, options->top, reply, error)
              : is_first || is_second
                  ? error_input(error, "%s is a class histogram and %s is not; `heapsift analyze` takes both",
                                paths[is_second], paths[is_first])
                  : diff_dumps(options, reply, error);
    files_destroy(&files);
    return ok;
}

static bool answer_baseline(Query *query, const Options *options, Reply *reply, void *context, Error *error) {
    (void)context;
    if (!query->heap->summary.is_complete)
        return error_input(error, "%s is truncated, so it cannot serve as a baseline",
                           stream_name_of(options->arguments.items[0]));
    Baseline *baseline = baseline_of_heap(query, direct_memory_used(query), true);
    view_baseline(reply->document, baseline);
    baseline_destroy(baseline);
    return true;
}

bool command_baseline(const Options *options, Reply *reply, Error *error) {
    if (options_given(options, "format") && options->format != FORMAT_JSON)
        return error_input(error, "a baseline is always JSON");
    if (!session_answer(options, reply, answer_baseline, NULL, error)) return false;
    render(reply->document, FORMAT_JSON, reply->target);
    doc_destroy(reply->document);
    reply->document = doc_create();
    return true;
}
