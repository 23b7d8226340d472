// Thread dumps: jstack's and `Thread.print`'s, and the plain text and the JSON of `Thread.dump_to_file`. They
// give the number of threads, and of each group of them.
#pragma once

#include "analyzer/evidence/report.h"

// Whether a file that starts so is a thread dump in JSON.
bool thread_dump_is_json(GcText start);
// Reads one into the source that was begun last. Returns false if it is no whole JSON.
bool thread_dump_read_json(Report *report, GcText text);
