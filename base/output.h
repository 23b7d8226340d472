// Output that appears whole or not at all.
//
// A file is written without a name and gets one when it is committed, so a kill leaves nothing. Where a name
// is needed, it is PATH.partial, locked while its writer lives: a second writer of the same path waits,
// Ctrl-C removes it, and the next writer clears what a killed one left.
//
// No output replaces a heap dump, an index or a GC log. A caller that writes such a file itself adds the
// FileKind that it may replace to its flags.
#pragma once

#include "base/error.h"
#include "base/file_kind.h"

#include <limits.h>
#include <stdio.h>

typedef enum {
    OUTPUT_PRIVATE = 1, // Only the owner may read it.
    OUTPUT_NAMED = 2,   // `partial` names the file, for a library that opens files itself.
} OutputFlag;

// It must stay at one address while it is open.
typedef struct {
    FILE *stream;   // Writes need no checks: the first failure is kept for output_commit.
    int descriptor; // The same file, for callers that do their own I/O and check it.
    char *buffer;
    int failure;
    unsigned flags;
    bool direct; // A device or pipe, which is written as it is.
    char path[PATH_MAX];
    char partial[PATH_MAX + 16];
} Output;

// NULL and "-" are standard output. After a success, call exactly one of output_commit and output_discard.
bool output_open(Output *output, const char *path, unsigned flags, Error *error);

// The check that output_open and output_commit make, for a file that is written as it grows or is moved in
// whole.
bool output_may_replace(const char *path, unsigned flags, Error *error);

// Publishes the file, or leaves the path as it was and says why. A reader that left early is no failure.
bool output_commit(Output *output, Error *error);
void output_discard(Output *output);

// For a reader of `path`: removes what a killed writer of an index left, and does not wait for a live one.
void output_clear_abandoned(const char *path);

// TMPDIR, or else /tmp.
const char *output_temporary_folder(void);
// A private file in that folder which has no name, and so goes when it is closed. -1, with errno, on failure.
int output_scratch_file(const char *folder);

// Whether both paths lead to one existing file, through links or not.
bool output_same_file(const char *path, const char *other);
