// From what a user types to an object.
#pragma once

#include "analyzer/heap/heap.h"

// `text` is an address, in hexadecimal or, as SQL prints it, in decimal. Or it is a pattern that matches one
// class, and stands for its class object. Returns NO_OBJECT on failure.
ObjectIndex lookup_object(const Heap *heap, const char *text, Error *error);
