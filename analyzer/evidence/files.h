// Sorts whatever files and folders a user has by their content, and reads all but the dumps and the GC logs.
#pragma once

#include "analyzer/evidence/measurements.h"
#include "analyzer/gclog/rotation.h"
#include "analyzer/gclog/summary.h"
#include "analyzer/knowledge/knowledge.h"
#include "base/error.h"

// `{0}` is an empty one. The paths live in the measurements' arena.
typedef struct {
    const char *dump;     // the latest, or NULL
    const char *baseline; // the earliest of several dumps, or a baseline file; or NULL
    GcPaths logs;
    // Has a source for each of those too. It is not yet settled (settle.h).
    Measurements measurements;
    const Knowledge *knowledge; // The user's, if set beforehand. Otherwise it is loaded when it is needed.
    Knowledge *own_knowledge;
} EvidenceFiles;

// A file that is none of the kinds is an error, unless it only lies in a folder that was named. If it is the
// only one it is taken for a dump, whose reader best says what is wrong with it. So is a lone pipe. A
// baseline that is set beforehand stays. Destroy the files after a failure too.
bool files_gather(EvidenceFiles *files, const char *const *paths, size_t count, Error *error);
// Sets `logs` to the files of that kind which have collections and are not set aside.
void files_list_logs(EvidenceFiles *files, SourceKind kind);
// Tells the logs' sources what their summary says of the JVM, or with NULL why there is none.
void files_note_log(EvidenceFiles *files, const GcSummary *summary, const char *failure);
// Whether any source but a dump, a baseline or a GC log counts.
bool files_have_measurements(const EvidenceFiles *files);
// Whether the path leads to one of the files that are read, as it may inside a folder.
bool files_has(const EvidenceFiles *files, const char *path);
void files_destroy(EvidenceFiles *files);
