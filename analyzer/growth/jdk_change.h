// Whether a dump is of another JDK than its baseline, and how much of the growth is then the JDK's own.
#pragma once

#include "analyzer/growth/baseline.h"

// A sentence that says how the JDKs differ, or NULL if nothing shows that they do.
const char *jdk_change_text(Query *later, const Baseline *earlier, Arena *arena);

// The change in what the JDK holds with no class, field or frame of the application or a library on the way.
// It is capped at what two releases differ by, since an application can fill the JDK's tables too.
int64_t jdk_change_bytes(const Heap *heap, const Holdings *earlier, const Holdings *later);
