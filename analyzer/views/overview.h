// The JVM that wrote a dump.
#pragma once

#include "analyzer/views/heap.h"

// Which JVM it was, when the dump was taken, and its threads in numbers.
void view_jvm(DocNode *parent, Query *query);
// Its flags and system properties.
void view_settings(DocNode *parent, Query *query, ViewOptions options);
