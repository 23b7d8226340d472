// What the fuzzers share.
#pragma once

#include "analyzer/report/render.h"

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

_Noreturn void fuzz_fail(const char *why);

// The first call moves into a new folder under TMPDIR, where these files lie. It is removed at exit.
#define FUZZ_DUMP "fuzz.hprof"
#define FUZZ_INDEX FUZZ_DUMP ".heapsift.db"
#define FUZZ_HISTORY FUZZ_DUMP ".history.csv"
#define FUZZ_INPUT "input"
#define FUZZ_SECOND_INPUT "second"
void fuzz_write(const char *name, const void *bytes, size_t size);
// The first call makes FUZZ_DUMP a copy of the dump that HEAPSIFT_FUZZ_DUMP names.
void fuzz_copy_dump(void);

// Renders it to nowhere. Any number picks a format.
void fuzz_render(const DocNode *document, size_t format);
// Runs the command, and renders the format, that `choice` picks. It aborts on any failure but bad input.
void fuzz_ask(const char *path, const char *model, uint64_t address, uint8_t choice);
// The same for any command line, in which FILE and ADDRESS are filled in.
void fuzz_run(const char *question, const char *path, uint64_t address, size_t format);
