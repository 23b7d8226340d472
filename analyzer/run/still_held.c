#include "analyzer/run/still_held.h"

#include "analyzer/diagnose/diagnosis.h"
#include "analyzer/diagnose/gather.h"
#include "base/text.h"

#include <string.h>

// A table that is loaded once is rightly held to the end, so any sign of a bound or of a need rules a leak
// out.
static bool may_be_needed(const Candidate *candidate) {
    return candidate->weighing.weightiest[SIDE_NEEDED] > 0;
}

// The culprit's bytes in the dump at exit, or 0 if it is gone or may be needed.
static uint64_t bytes_at_exit(Query *at_exit, const Suspect *culprit) {
    Diagnosis *diagnosis = diagnosis_make(at_exit, (DiagnosisInputs){.dump_name = "-"});
    uint64_t bytes = 0;
    for (size_t i = 0; i < diagnosis->candidate_count; i++) {
        const Suspect *suspect = diagnosis->candidates[i].subject.suspect;
        if (suspect->area == AREA_HEAP && strcmp(suspect->owner, culprit->owner) == 0 &&
            !may_be_needed(&diagnosis->candidates[i]))
            bytes = MAX(bytes, suspect_strong_bytes(suspect));
    }
    diagnosis_destroy(diagnosis);
    return bytes;
}

// A cache with a bound that no dump shows is full at the end too, but it stopped growing while the work went
// on.
static bool levelled_off(const Run *run) {
    GcSummary *summary = lab_summarize_log(run);
    bool is_level = summary && summary->run.floor.shape == GC_SHAPE_PLATEAU;
    gc_summary_destroy(summary);
    return is_level;
}

static bool compare_with_exit(MinHeap *search, Lab *lab, const Suspect *culprit, IndexOptions options,
                              Error *error) {
    Run run;
    if (!min_heap_run_with_room(search, lab, &run, error)) return false;
    // A program that writes a dump of its own gets none at exit, and may write that in the middle of its
    // work.
    if (run.ending != END_COMPLETED || !run.dump || strcmp(run.moment, "exit") != 0) return true;
    if (levelled_off(&run)) return true;
    options.index_path = NULL;
    options.dump_number = 0;
    Heap *at_exit = gather_open_heap(run.dump, options, error);
    if (!at_exit) return false;
    Query *query = query_begin(at_exit);
    uint64_t bytes = bytes_at_exit(query, culprit);
    bool ok = query_check(query, error);
    query_end(query);
    heap_close(at_exit);
    if (bytes < suspect_strong_bytes(culprit)) return ok;
    search->finding = arena_format(
        &lab->arena, "%s But when its work is done, `%s` still holds %s, and nothing shows a need for that.",
        search->finding, suspect_short_owner(culprit), text_bytes(bytes).text);
    search->experiment.kind = VERDICT_LEAK;
    search->experiment.finding = search->finding;
    return ok;
}

bool still_held_check(MinHeap *search, Lab *lab, Query *query, IndexOptions options, Error *error) {
    if (!search->bears_on_verdict || search->area != AREA_HEAP || search->experiment.kind != VERDICT_OVERFLOW)
        return true;
    // The log is left out: a short leak fills the heap as steeply as a load does.
    Diagnosis *diagnosis = diagnosis_make(query, (DiagnosisInputs){.dump_name = "-"});
    const Suspect *culprit = diagnosis_culprit(diagnosis);
    bool may_leak =
        culprit && diagnosis->verdict.kind != VERDICT_OVERFLOW && !may_be_needed(diagnosis->verdict.culprit);
    bool ok = !may_leak || compare_with_exit(search, lab, culprit, options, error);
    diagnosis_destroy(diagnosis);
    return ok;
}
