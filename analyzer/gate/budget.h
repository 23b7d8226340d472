// A budget file, read into a list of rules. docs/ci.md describes the format.
//
// Whatever is not understood is an error that gives the line, since a rule that was skipped would pass.
#pragma once

#include "analyzer/gate/rule.h"
#include "base/arena.h"
#include "base/error.h"
#include "base/memory.h"

enum { BUDGET_MOST_RULES = 1000 };

typedef struct {
    const char *path;
    ARRAY(Rule) rules;  // in the file's order; at least one
    bool has_old_sizes; // `check --init` of release 0.1.0 wrote it; see old_sizes.h
    Arena arena;
} Budget;

// Destroy the budget after a failure too.
bool budget_read(Budget *budget, const char *path, Error *error);
void budget_destroy(Budget *budget);

// Returns false, with an error that starts with the file and the line.
bool budget_refuse(const Budget *budget, size_t line, Error *error, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
