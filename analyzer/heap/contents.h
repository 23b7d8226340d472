// The bytes or text in an array, a string, or a buffer that the packs describe.
#pragma once

#include "analyzer/heap/values.h"

#include <stdio.h>

// Its array is NO_OBJECT if the object has no contents on the heap.
Span contents_find(Query *query, ObjectIndex object);
// The first `most` characters or bytes, as UTF-8. Bytes are taken to be UTF-8, and zeros at their end to be
// unused. NULL for an array of numbers, and for an object without contents.
const char *contents_text(Query *query, ObjectIndex object, size_t most, Arena *arena);
// Writes text as UTF-8, and other elements big-endian. Returns how many bytes that made.
uint64_t contents_write(Query *query, Span span, FILE *stream);
