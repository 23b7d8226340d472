// `run`: from a scenario file to a diagnosis, a check and the experiments.
#include "analyzer/views/run.h"

#include "analyzer/run/expectations.h"
#include "analyzer/run/still_held.h"
#include "analyzer/views/gate.h"
#include "analyzer/views/verdict.h"
#include "base/output.h"
#include "cli/diagnosis_report.h"
#include "cli/earlier.h"
#include "cli/session.h"

#include <errno.h>
#include <sys/stat.h>

// The history has a line for each object.
static const uint64_t MOST_TRACKED_HEAP = 1ULL << 30;
enum { MOST_TRIES = 5 };

typedef struct {
    Scenario scenario;
    Budget budget;
    Baseline *baseline;
    Lab lab;
    Run run;
    Pauses pauses;
    MinHeap min_heap;
    CollectorRuns collectors;
} Study;

static void report(const Study *study, Query *query, const Options *options, const Gate *gate,
                   const Diagnosis *diagnosis, DocNode *document) {
    const Heap *heap = query->heap;
    doc_label(document, "Scenario: %s", study->scenario.name);
    view_caveats(document, heap);
    DocNode *rules = gate->count > 0 ? view_gate(document, heap, gate) : NULL;
    view_verdict(document, diagnosis);
    DocNode *rows = options->min_heap ? view_min_heap(document, &study->min_heap) : NULL;
    if (options->collectors) rows = view_collectors(document, &study->collectors);
    diagnosis_report_suspects(document, query, diagnosis, options);
    view_run(document, &study->lab, &study->run, options->keep);
    diagnosis_report_memory(document, heap, diagnosis, options);
    diagnosis_report_background(document, query, study->pauses.summary, options);
    if (!rows || options->format == FORMAT_JUNIT) rows = rules;
    if (rows) doc_main_rows(rows);
}

static bool answer_run(Query *query, const Options *options, Reply *reply, void *context, Error *error) {
    Study *study = context;
    if (!query->heap->summary.is_complete)
        return error_input(error, "%s: the dump is truncated; the timeout or a full disk may have cut it off",
                           study->scenario.name);
    if (study->baseline && !baseline_check_model(study->baseline, query->heap, error)) return false;
    if (!still_held_check(&study->min_heap, &study->lab, query, session_index_options(options), error))
        return false;
    GateInputs inputs = {.dump_name = options->keep ? study->run.dump : "-",
                         .baseline = study->baseline,
                         .pauses = study->pauses.summary ? &study->pauses : NULL,
                         .show_values = options->show_values,
                         .experiment = study->min_heap.bears_on_verdict ? &study->min_heap.experiment : NULL};
    Gate gate = {0};
    bool ok = !study->scenario.budget || gate_run(&gate, query, &study->budget, inputs, error);
    if (ok) {
        Diagnosis *diagnosis = diagnosis_make(query, (DiagnosisInputs){.baseline = study->baseline,
                                                                       .dump_name = inputs.dump_name,
                                                                       .log = study->pauses.summary,
                                                                       .experiment = inputs.experiment});
        expectations_judge(&gate, &study->scenario, &study->run, query, diagnosis);
        report(study, query, options, &gate, diagnosis, reply->document);
        reply->budget_broken = gate.failures > 0;
        diagnosis_destroy(diagnosis);
    }
    gate_destroy(&gate);
    return ok;
}

static bool protect_inputs(const Scenario *scenario, const char *output, Error *error) {
    bool is_input = (scenario->budget && output_same_file(output, scenario->budget)) ||
                    (scenario->baseline && output_same_file(output, scenario->baseline));
    for (size_t i = 0; i < scenario->sources.count; i++)
        is_input |= output_same_file(output, scenario->sources.items[i]);
    for (size_t i = 0; i < scenario->class_path.count; i++)
        is_input |= output_same_file(output, scenario->class_path.items[i]);
    return !is_input ||
           error_input(error, "%s is an input of the scenario, and the report would replace it", output);
}

// The small files come first, so that a mistake in one shows before the long work.
static bool read_inputs(Study *study, const Options *options, Error *error) {
    Scenario *scenario = &study->scenario;
    if (!scenario_read(scenario, options->arguments.items[0], error)) return false;
    if (options->output && !protect_inputs(scenario, options->output, error)) return false;
    bool has_rules = scenario->budget;
    for (size_t i = 0; i < EXPECT_COUNT; i++) has_rules |= scenario->expected[i].choices.count > 0;
    if (options->format == FORMAT_JUNIT && !has_rules)
        return error_input(error,
                           "%s has neither 'budget' nor 'expect', so a JUnit report would have no tests",
                           scenario->name);
    if (scenario->budget && !budget_read(&study->budget, scenario->budget, error)) return false;
    if (!scenario->baseline)
        return !(gate_has_rule(&study->budget, RULE_HEAP_GROWTH) ||
                 gate_has_rule(&study->budget, RULE_OWNER_GROWTH)) ||
               error_input(error, "%s:%zu: the budget limits growth, so the scenario needs a 'baseline'",
                           scenario->name, scenario->budget_line);
    study->baseline =
        earlier_load(scenario->baseline, options, gate_has_rule(&study->budget, RULE_OWNER_GROWTH), error);
    return study->baseline &&
           (study->baseline->is_complete || error_input(error, "%s is truncated", scenario->baseline));
}

// Tracking slows the program and its pauses, which a budget may limit.
static bool can_afford_history(const Study *study) {
    return scenario_flag_size(&study->scenario, "-Xmx") <= MOST_TRACKED_HEAP &&
           !gate_has_rule(&study->budget, RULE_PAUSE) && !gate_has_rule(&study->budget, RULE_THROUGHPUT);
}

static bool run_program(Study *study, const Options *options, Error *error) {
    const char *keep = options->keep;
    if (keep && mkdir(keep, 0777) != 0 && errno != EEXIST) return error_errno(error, "cannot make %s", keep);
    Lab *lab = &study->lab;
    Run *run = &study->run;
    if (!lab_open(lab, &study->scenario, options->knowledge, options->vm ? options->vm : study->scenario.vm,
                  keep, error))
        return false;
    Variation variation = {.wants_dump = true, .wants_history = can_afford_history(study)};
    do {
        if (!lab_run(lab, variation, run, error)) return false;
    } while (lab_lost_dump(run) && lab->runs < MOST_TRIES);
    return lab_check_run(lab, run, error) && (!keep || lab_keep(lab, run, keep, error));
}

// A short run may never collect. Its log then tells nothing, which only a budget's GC rules mind.
static bool read_log(Study *study, Error *error) {
    Error ignored;
    if (study->run.log) pauses_read(&study->pauses, &study->run.log, 1, &ignored);
    return gate_check_inputs(&study->budget, study->baseline, study->pauses.summary, error);
}

bool command_run(const Options *options, Reply *reply, Error *error) {
    Study study = {0};
    bool ok = read_inputs(&study, options, error) && run_program(&study, options, error) &&
              read_log(&study, error) &&
              (!options->min_heap || min_heap_find(&study.min_heap, &study.lab, &study.run, error)) &&
              (!options->collectors || collectors_compare(&study.collectors, &study.lab, error));
    Options on_dump = *options;
    on_dump.arguments = (Words){&study.run.dump, 1, 1};
    ok = ok && session_answer(&on_dump, reply, answer_run, &study, error);
    collectors_destroy(&study.collectors);
    free(study.min_heap.attempts.items);
    gc_summary_destroy(study.pauses.summary);
    lab_close(&study.lab);
    baseline_destroy(study.baseline);
    budget_destroy(&study.budget);
    scenario_destroy(&study.scenario);
    return ok;
}
