// One limit of a budget.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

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
