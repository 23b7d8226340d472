// Undoes what a console or a log viewer did to the lines: wrapping them, and putting the newest first.
#pragma once

#include "analyzer/gclog/blocks.h"

// Judges by the first block, which must be the current one.
bool gc_layout_mend(GcBlocks *blocks, Error *error);
