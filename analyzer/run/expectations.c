#include "analyzer/run/expectations.h"

#include <string.h>

// `evidence` has to contain one of the choices.
static void add(Gate *gate, const char *name, Expectation expected, const char *actual,
                const char *evidence) {
    Rule rule = {.kind = RULE_EXPECTATION,
                 .name = name,
                 .line = expected.line,
                 .unit = UNIT_VERDICT,
                 .subject = texts_join(&expected.choices, " or ", &gate->arena)};
    Outcome outcome = {.rule = arena_copy(&gate->arena, &rule, 1, sizeof rule),
                       .verdict = arena_text(&gate->arena, actual),
                       .chain.owner = -1};
    for (size_t i = 0; i < expected.choices.count; i++)
        outcome.has_passed |= strstr(evidence, expected.choices.items[i]) != NULL;
    gate->outcomes[gate->count++] = outcome;
    gate->failures += !outcome.has_passed;
}

// The names that a report shows for the suspect.
static const char *names_of(Query *query, const Suspect *suspect, Arena *arena) {
    const Heap *heap = query->heap;
    Texts names = {0};
    ARRAY_PUSH(&names, suspect->owner);
    ARRAY_PUSH(&names,
               suspect_summary(suspect, summary_bytes(&heap->summary), heap->summary.is_complete, arena));
    Chain chain = suspect->object == NO_OBJECT
                      ? (Chain){0}
                      : chain_find(query, suspect->object, COLUMN_HOLDER, false, arena);
    for (size_t i = 0; i < chain.count; i++) {
        ARRAY_PUSH(&names, chain.steps[i].via);
        ARRAY_PUSH(&names, heap_class(heap, chain.steps[i].object)->name);
    }
    const char *joined = texts_join(&names, "\n", arena);
    free(names.items);
    return joined;
}

void expectations_judge(Gate *gate, const Scenario *scenario, const Run *run, Query *query,
                        const Diagnosis *diagnosis) {
    Outcome *outcomes = arena_new(&gate->arena, gate->count + EXPECT_COUNT + 1, sizeof *outcomes);
    for (size_t i = 0; i < gate->count; i++) outcomes[i] = gate->outcomes[i];
    gate->outcomes = outcomes;

    // The dump of a program that died may well be within its budget.
    if (scenario->budget && scenario->expected[EXPECT_VERDICT].choices.count == 0) {
        const char *completed = ENDING_NAMES[END_COMPLETED], *ending = ENDING_NAMES[run->ending];
        add(gate, "run.ending", (Expectation){{&completed, 1, 1}, scenario->budget_line}, ending, ending);
    }
    const Verdict *verdict = &diagnosis->verdict;
    const Suspect *culprit = diagnosis_culprit(diagnosis);
    const char *actual[EXPECT_COUNT] = {[EXPECT_VERDICT] = VERDICT_KIND_NAMES[verdict->kind],
                                        [EXPECT_AREA] = AREA_NAMES[verdict->area],
                                        [EXPECT_CULPRIT] = culprit ? culprit->owner : "none"};
    for (ExpectationKind kind = 0; kind < EXPECT_COUNT; kind++)
        if (scenario->expected[kind].choices.count > 0)
            add(gate, arena_format(&gate->arena, "expect.%s", EXPECTATION_NAMES[kind]),
                scenario->expected[kind], actual[kind],
                kind == EXPECT_CULPRIT && culprit ? names_of(query, culprit, &gate->arena) : actual[kind]);
}
