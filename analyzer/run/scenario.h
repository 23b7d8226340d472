// A scenario file: a program, how to run it, and what to expect. docs/scenarios.md describes the format.
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/memory.h"

#include <stdint.h>

typedef ARRAY(const char *) Texts;

typedef enum { EXPECT_VERDICT, EXPECT_AREA, EXPECT_CULPRIT, EXPECT_COUNT } ExpectationKind;
extern const char *const EXPECTATION_NAMES[EXPECT_COUNT + 1];

typedef struct {
    Texts choices; // any one will do; none if nothing is expected
    size_t line;
} Expectation;

// Paths are absolute, and existed when the file was read. Text that was not given is NULL.
typedef struct {
    const char *name;   // of the file, for messages
    const char *folder; // where the program runs
    Texts sources, class_path, flags, arguments;
    const char *main_class;
    const char *vm; // a path, or a word without a slash
    const char *budget, *baseline;
    size_t budget_line;
    double time_limit; // of each run, in seconds
    uint64_t max_heap; // 0 if not given
    Expectation expected[EXPECT_COUNT];
    Arena arena;
} Scenario;

// Destroy the scenario after a failure too.
bool scenario_read(Scenario *scenario, const char *path, Error *error);
void scenario_destroy(Scenario *scenario);

// The size in the last flag that starts with `prefix`, or 0.
uint64_t scenario_flag_size(const Scenario *scenario, const char *prefix);

const char *texts_join(const Texts *texts, const char *separator, Arena *arena);
