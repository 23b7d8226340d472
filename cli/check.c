// `check`, the gate for CI.
#include "analyzer/gate/first_budget.h"
#include "analyzer/views/gate.h"
#include "analyzer/views/gc.h"
#include "base/stream.h"
#include "cli/earlier.h"
#include "cli/session.h"

typedef struct {
    Budget budget;
    Baseline *baseline;
    Pauses pauses;
} Check;

static bool refuse_truncated(const char *path, Error *error) {
    return error_input(error, "%s is truncated, and a budget cannot be checked on an incomplete dump",
                       stream_name_of(path));
}

static bool answer_check(Query *query, const Options *options, Reply *reply, void *context, Error *error) {
    const Heap *heap = query->heap;
    const Check *check = context;
    if (!heap->summary.is_complete) return refuse_truncated(options->arguments.items[0], error);
    const Pauses *pauses = check->pauses.summary ? &check->pauses : NULL;
    if (options->init) {
        Arena arena = {0};
        const char *text = first_budget(query, check->baseline, pauses, &arena);
        if (query_check(query, error)) fputs(text, reply->target.stream);
        arena_destroy(&arena);
        return true;
    }
    Gate gate;
    bool ok = gate_run(
        &gate, query, &check->budget,
        (GateInputs){options->arguments.items[0], check->baseline, pauses, options->show_values, NULL},
        error);
    if (ok) {
        session_title(heap, options, reply, "Memory budget");
        view_gate(reply->document, heap, &gate);
        if (pauses) view_gc_notes(reply->document, &pauses->summary->notes);
        reply->budget_broken = gate.failures > 0;
    }
    gate_destroy(&gate);
    return ok;
}

static bool read_budget(Budget *budget, const Options *options, Error *error) {
    if (options->init)
        return !options->budget ||
               error_input(error, "--init writes a budget and reads none; use -o %s", options->budget);
    if (!options->budget)
        return error_input(
            error, "--budget is missing; `heapsift check --init DUMP -o budget.yaml` writes a first one");
    return budget_read(budget, options->budget, error) &&
           gate_check_inputs(budget, options->baseline, options->gc_logs.count > 0, error);
}

static bool load_baseline(Check *check, const Options *options, Error *error) {
    check->baseline =
        earlier_load(options->baseline, options, gate_has_rule(&check->budget, RULE_OWNER_GROWTH), error);
    return check->baseline && (check->baseline->is_complete || refuse_truncated(options->baseline, error));
}

bool command_check(const Options *options, Reply *reply, Error *error) {
    // The small files come first, so that a mistake in one shows before the long work.
    Check check = {0};
    bool ok = read_budget(&check.budget, options, error) &&
              (options->gc_logs.count == 0 ||
               pauses_read(&check.pauses, options->gc_logs.items, options->gc_logs.count, error)) &&
              (!options->baseline || load_baseline(&check, options, error)) &&
              session_answer(options, reply, answer_check, &check, error);
    gc_summary_destroy(check.pauses.summary);
    baseline_destroy(check.baseline);
    budget_destroy(&check.budget);
    return ok;
}
