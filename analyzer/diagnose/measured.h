// A level over time, as the facts see it: that of a whole memory area, or of what one suspect holds.
#pragma once

#include "analyzer/evidence/shape.h"
#include "base/text.h"

// Growth for less than the first may be a load, and for more than the second is no start-up or burst.
enum { SHORT_SECONDS = 60, LONG_SECONDS = 600 };

typedef struct {
    Trend trend;
    const char *what; // that grows or not, in the singular: "the number of threads". NULL if it is level
                      // only in that others account for all growth.
    bool is_count;
    size_t starting_classes; // as in Trends
    // Where a class is counted for the suspect that holds it: how many of its objects that does. The rate is
    // then the suspect's, in bytes.
    uint64_t held;
    double gained_bytes; // what it has cost the process
    // What a cache that is filling will hold at its bound, or 0. There is then a time left only if that does
    // not fit.
    double bytes_at_bound;
} Measured;

static inline bool measured_rate_is_count(const Measured *measured) {
    return measured->is_count && measured->held == 0;
}

// Takes any number, however it was computed.
ShortText measured_amount_text(double amount, bool is_count);
// "In 6 histograms over 2 min 30 s, the live heap VERB from 21.0 MB to 38.1 MB"
const char *measured_text(const Measured *measured, const char *verb, Arena *arena);
// "1.2 MB a minute". The rate is for a second.
const char *measured_rate_text(double rate, bool is_count, Arena *arena);
