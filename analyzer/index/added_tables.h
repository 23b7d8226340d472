// The tables that were added to an index after it was built: `gc_events`, and the user's own. The dump cannot
// give them again, so they outlast a rebuild.
#pragma once

#include "analyzer/store/store.h"

// Copies each table that `fresh` lacks and `old` can still read. A failure to write shows in store_check().
void added_tables_copy(Store *old, Store *fresh);
