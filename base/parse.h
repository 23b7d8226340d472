// Numbers as people type them. Each function takes the whole text or returns false.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Decimal digits alone.
bool parse_count(const char *text, uint64_t *count);

// What follows a decimal number and any spaces, or NULL if the text starts with no number.
const char *parse_unit(const char *text);

// "1048576", "512k", "1.5 GB", "64MiB", in either letter case. Units are powers of 1,024, as the JVM's are.
bool parse_bytes(const char *text, uint64_t *bytes);

// "200ms", "1.5 s", "5m", "5min", "2h", "1d", in either letter case. Only 0 needs no unit.
bool parse_seconds(const char *text, double *seconds);
