// Values as a debugger shows them. These read the dump, so only reports that were asked for values use them.
#pragma once

#include "analyzer/heap/values.h"
#include "analyzer/views/heap.h"

// Of any type but a reference.
DocValue readable_primitive(HprofType type, uint64_t bits, Arena *arena);
// "2026-03-01T14:00:00Z", from the time since 1970. NULL if the calendar has no such year.
const char *readable_instant(int64_t seconds, int64_t nanos, Arena *arena);
// What a string, box, enum, date or the like stands for, and null for other objects. Text is cut to `most`
// characters.
DocValue readable_value(Query *query, ObjectIndex object, size_t most, Arena *arena);
// One line for people: `"text"`, `Long 5`, `java.util.ArrayList, size 3`, `byte[16]`, `null`. Without
// `show_values` it has only the class and the size.
const char *readable_summary(Query *query, ObjectIndex object, bool show_values, Arena *arena);
