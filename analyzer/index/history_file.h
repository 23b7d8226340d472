// Copies the history file that heapsift-vm writes beside a dump into a new index. docs/vm.md has its format.
#pragma once

#include "analyzer/heap/heap.h"

#define HISTORY_SUFFIX ".history.csv"

// Where the dump's history is, or would be. A dump that was compressed afterwards keeps its history.
const char *history_file_path(const char *dump_path, Arena *arena);
bool history_file_record(const Heap *heap, const char *path, Error *error);
