// Appends values to a column of a new index. Different threads may write different columns at once.
#pragma once

#include "analyzer/store/schema.h"
#include "analyzer/store/store.h"

#include <stddef.h>

typedef struct ColumnWriter ColumnWriter;

ColumnWriter *column_writer_create(Store *store, ColumnId id);
// `values` is an array of unsigned numbers of 1, 4 or 8 bytes each.
void column_writer_append(ColumnWriter *writer, const void *values, size_t value_bytes, size_t count);
// The same for the tasks of workers_run(), which append in the order of their turns. Each turn from 0 must be
// taken. Most of the packing is done before the turn comes.
void column_writer_append_in_turn(ColumnWriter *writer, size_t turn, const void *values, size_t value_bytes,
                                  size_t count);
// Completes the column and frees the writer.
void column_writer_finish(ColumnWriter *writer);

// A whole column at once.
void column_write(Store *store, ColumnId id, const void *values, size_t value_bytes, size_t count);

// Computes the values from position `first` on. Several threads call it, once for each position in all.
typedef void ColumnSource(void *context, uint64_t first, size_t count, uint64_t *restrict values);
void column_write_computed(Store *store, ColumnId id, uint64_t count, unsigned threads, ColumnSource *source,
                           void *context);
