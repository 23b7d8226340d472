// A checksum over the ordinary tables of an index. SQLite notices damage to a file's structure, but not to
// the values in its rows; the packed columns have checksums of their own.
#pragma once

#include "analyzer/store/store.h"

// Covers the tables that exist now, which must not change again. Tables added later are free.
void seal_apply(Store *store);
// Marks the store as damaged if a covered table has changed.
void seal_verify(Store *store);
