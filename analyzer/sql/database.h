// SQL on a heap, for heapsift's own commands.
#pragma once

#include "analyzer/heap/query.h"
#include "analyzer/report/value.h"

typedef struct Database Database;

// The query must outlive it. `output` is NULL, or an empty file that database_export() fills. `max_memory` is
// the limit for the whole process, or 0. Returns NULL on failure.
Database *database_open(Query *query, const char *output, uint64_t max_memory, Error *error);
// Accepts NULL.
void database_close(Database *database);

// Names, cells and their texts last until the call returns. A false result ends the statement early.
typedef struct {
    void (*begin)(void *context, const char *const *names, size_t count);
    bool (*row)(void *context, const DocValue *cells, size_t count);
    void *context;
} RowSink;

// Runs the first statement of `*sql`, if there is one, and moves past it. A statement that would write
// anything, or open another file, is refused.
bool database_run(Database *database, const char **sql, RowSink sink, Error *error);
// Whether the text holds only spaces, comments and semicolons.
bool database_is_blank(Database *database, const char *sql);
// From now on, a statement fails if a text or blob in it grows longer than this.
void database_limit_values(Database *database, int most_bytes);
// Whether the text ends with a whole statement and its semicolon.
bool database_is_complete(const char *sql);
// Stops the running statement. A signal handler may call it.
void database_interrupt(Database *database);

// The tables that take no argument, or NULL after the last.
const char *database_table_name(size_t position);
// Copies one of them into the output as an ordinary table.
bool database_export(Database *database, const char *table, uint64_t *rows, Error *error);
