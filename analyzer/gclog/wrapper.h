// What a container's runtime, the journal or a log shipper puts around each line of a console.
#pragma once

#include "analyzer/gclog/scan.h"

// If the line is a JSON object that wraps text, gives each line of that text to `take` and returns true.
bool gc_wrapper_take_json(GcText line, void (*take)(void *context, GcText line), void *context);

// Moves past a prefix that says whose line it is, or that quotes it. The dialects of GC logs need none of
// this, since they look for their messages anywhere in a line.
bool gc_wrapper_skip_prefix(GcText *line);
