#include "analyzer/index/added_tables.h"

#include "base/arena.h"

// Virtual tables have no root page. pragma_table_info() leaves out generated columns, as an INSERT must.
static const char TABLES[] =
    "SELECT t.sql, printf('\"%w\"', t.name), group_concat(printf('\"%w\"', c.name)), group_concat('?')"
    " FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' AND t.rootpage > 0"
    " GROUP BY t.name";
enum { TABLE_DEFINITION, TABLE_NAME, TABLE_COLUMNS, TABLE_MARKS };

// Runs only the first statement of `sql`.
static bool try_to_run(Store *store, const char *sql) {
    sqlite3_stmt *statement = NULL;
    bool ok = sqlite3_prepare_v2(store_database(store), sql, -1, &statement, NULL) == SQLITE_OK &&
              sqlite3_step(statement) == SQLITE_DONE;
    sqlite3_finalize(statement);
    return ok;
}

static void copy_rows(Store *old, Store *fresh, sqlite3_stmt *table, Arena *arena) {
    const char *name = store_text(table, TABLE_NAME), *columns = store_text(table, TABLE_COLUMNS);
    sqlite3_stmt *insert = store_prepare(fresh, arena_format(arena, "INSERT INTO %s(%s) VALUES (%s)", name,
                                                             columns, store_text(table, TABLE_MARKS)));
    for (sqlite3_stmt *row = store_select(old, arena_format(arena, "SELECT %s FROM %s", columns, name));
         store_next(old, row);) {
        for (int i = 0; insert && i < sqlite3_column_count(row); i++)
            store_accept(fresh, sqlite3_bind_value(insert, i + 1, sqlite3_column_value(row, i)));
        store_run(fresh, insert, "");
    }
    sqlite3_finalize(insert);
    Error unread;
    if (!store_check(old, &unread)) try_to_run(fresh, arena_format(arena, "DROP TABLE %s", name));
}

void added_tables_copy(Store *old, Store *fresh) {
    Arena arena = {0};
    // The definition of a table that every index has fails, since the table exists.
    for (sqlite3_stmt *table = store_select(old, TABLES); store_next(old, table);)
        if (try_to_run(fresh, store_text(table, TABLE_DEFINITION))) copy_rows(old, fresh, table, &arena);
    arena_destroy(&arena);
}
