// A dump that a server keeps open, and on which any number of threads run queries.
#pragma once

#include "analyzer/heap/query.h"
#include "cli/options.h"

typedef struct OpenDump OpenDump;

// Builds the index if there is none. `settings` are the server's own options, and must outlive the dump.
// Returns NULL on failure.
OpenDump *open_dump_create(const char *path, const Options *settings, Error *error);
// Accepts NULL. No query may be open.
void open_dump_destroy(OpenDump *dump);

// Whether the path names the file that it was opened by, however it is spelled.
bool open_dump_is(const OpenDump *dump, const char *path);
// Whether that file has stayed as it was.
bool open_dump_is_current(const OpenDump *dump);
// Starts a thread that prepares for the searches of many clicks (heap/inverse.h). Queries need not wait for
// it.
void open_dump_prepare(OpenDump *dump);

// If the index was found to be damaged, this waits for the open queries and builds it again. Returns NULL on
// failure.
Query *open_dump_begin(OpenDump *dump, Error *error);
// Returns whether the query met damage that the next one will mend.
bool open_dump_end(OpenDump *dump, Query *query);
