// The small grammars that the text reports share. As in gclog/scan.h, a function that returns false has not
// moved the cursor. Each passes over spaces first.
#pragma once

#include "analyzer/evidence/measurements.h"
#include "analyzer/gclog/scan.h"

GcText field_trim(GcText text);
// Up to the next space.
GcText field_word(GcText *text);
// Its digits may be grouped by commas. Numbers that no machine could have are refused, so that sums stay in
// range.
bool field_count(GcText *text, uint64_t *count);
// "1024", "1024KB", "1024 kB", "24M", "1.00 GB"
bool field_size(GcText *text, uint64_t *bytes);
// The size after the first `label` in the line.
bool field_size_after(GcText line, const char *label, uint64_t *bytes);
// Digits alone, without "0x".
bool field_hex(GcText *text, uint64_t *value);
// ISO 8601 with "T" or a space, and what `date` and ctime() print in English.
bool field_date(GcText *text, double *date, DateKind *kind);
// "histo-20260316-164404.txt", "nmt.1773675844"
bool field_date_in_name(const char *path, double *date, DateKind *kind);
// "21.0.5" of "21.0.5+11-LTS", or NULL.
const char *field_version(GcText text, Arena *arena);
