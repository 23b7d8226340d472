// Reads a flight recording's levels, limits and samples. Its collections are read as a GC log.
//
// A recording also holds the environment, properties, arguments, thread names and descriptions of objects. Of
// those, only the name in the description of a class object is ever decoded.
#pragma once

#include "analyzer/evidence/measurements.h"
#include "base/stream.h"

// `start` holds the `count` bytes that have been read from `stream` so far. It begins a source for each JVM.
bool recording_read(Measurements *measurements, Stream *stream, const void *start, size_t count,
                    Error *error);
