// A budget file, read into a list of rules. docs/ci.md describes the format.
//
// Whatever is not understood is an error that gives the line, since a rule that was skipped would pass.
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/memory.h"

#include <stdint.h>

enum { BUDGET_MOST_RULES = 1000 };

typedef enum {
    RULE_HEAP_SIZE,
    RULE_HEAP_GROWTH,
    RULE_DIRECT_SIZE,
    RULE_DIRECT_GROWTH,
    RULE_CLASS_INSTANCES,
    RULE_CLASS_SIZE,
    RULE_OWNER_SIZE,
    RULE_OWNER_GROWTH,
    RULE_PAUSE,
    RULE_THROUGHPUT,
    RULE_FULL_GCS,
    RULE_VERDICT,
    RULE_EXPECTATION, // of a scenario, never in a budget
    RULE_KIND_COUNT
} RuleKind;

typedef enum { UNIT_BYTES, UNIT_COUNT, UNIT_SECONDS, UNIT_FRACTION, UNIT_VERDICT, UNIT_KIND_COUNT } Unit;

typedef struct {
    RuleKind kind;
    const char *name; // "heap.max", "owners[com.acme.OrderService.byId].max_growth"
    size_t line;
    Unit unit;
    double limit;
    const char *subject; // the pattern, the verdict to fail on, or what is expected
    size_t subject_line;
    bool is_optional;
    uint64_t tolerance; // an owner may always grow by so many bytes
} Rule;

typedef struct {
    const char *path;
    ARRAY(Rule) rules; // in the file's order; at least one
    Arena arena;
} Budget;

// Destroy the budget after a failure too.
bool budget_read(Budget *budget, const char *path, Error *error);
void budget_destroy(Budget *budget);

// Returns false, with an error that starts with the file and the line.
bool budget_refuse(const Budget *budget, size_t line, Error *error, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
