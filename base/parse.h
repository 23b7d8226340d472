// Numbers as people type them. Each function takes the whole text or returns false.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Decimal digits alone.
bool parse_count(const char *text, uint64_t *count);

// "1048576", "512k", "1.5 GB", "64MiB", in either letter case. Units are powers of 1,024, as the JVM's are.
bool parse_bytes(const char *text, uint64_t *bytes);
