#include "analyzer/gclog/table.h"

#include "analyzer/gclog/summarize.h"
#include "analyzer/gclog/write.h"

#include <math.h>

typedef struct {
    sqlite3_stmt *insert;
    int status;
} Table;

static void bind_field(sqlite3_stmt *insert, int column, const GcField *field, const GcEvent *event) {
    const void *value = (const char *)event + field->offset;
    char text[GC_FIELD_TEXT_SIZE];
    if (field->type == GC_FIELD_INTEGER) {
        if (*(const int64_t *)value != GC_UNKNOWN)
            sqlite3_bind_int64(insert, column, *(const int64_t *)value);
    } else if (field->type == GC_FIELD_SECONDS) {
        if (!isnan(*(const double *)value)) sqlite3_bind_double(insert, column, *(const double *)value);
    } else {
        size_t length = gc_field_text(field, event, text);
        if (length > 0) sqlite3_bind_text(insert, column, text, (int)length, SQLITE_TRANSIENT);
    }
}

static void insert_event(void *context, const GcEvent *event, const GcJvm *jvm) {
    (void)jvm;
    Table *table = context;
    if (table->status != SQLITE_OK) return;
    sqlite3_clear_bindings(table->insert);
    for (size_t i = 0; i < GC_EVENT_FIELD_COUNT; i++)
        bind_field(table->insert, (int)i + 1, &GC_EVENT_FIELDS[i], event);
    sqlite3_step(table->insert);
    table->status = sqlite3_reset(table->insert);
}

const char *gc_table_columns(Arena *arena) {
    const char *columns = "";
    for (size_t i = 0; i < GC_EVENT_FIELD_COUNT; i++) {
        const GcField *field = &GC_EVENT_FIELDS[i];
        const char *type = field->type == GC_FIELD_INTEGER   ? "INTEGER"
                           : field->type == GC_FIELD_SECONDS ? "REAL"
                                                             : "TEXT";
        columns = arena_format(arena, "%s%s%s %s", columns, i ? ", " : "", field->name, type);
    }
    return columns;
}

static int create_table(sqlite3 *database, sqlite3_stmt **insert) {
    Arena arena = {0};
    const char *columns = gc_table_columns(&arena), *values = "?";
    for (size_t i = 1; i < GC_EVENT_FIELD_COUNT; i++) values = arena_format(&arena, "%s, ?", values);
    const char *create =
        arena_format(&arena, "DROP TABLE IF EXISTS gc_events; CREATE TABLE gc_events(%s)", columns);
    int status = sqlite3_exec(database, create, NULL, NULL, NULL);
    if (status == SQLITE_OK)
        status = sqlite3_prepare_v2(
            database, arena_format(&arena, "INSERT INTO gc_events VALUES (%s)", values), -1, insert, NULL);
    arena_destroy(&arena);
    return status;
}

GcSummary *gc_summarize_into_table(sqlite3 *database, const char *const *paths, size_t count, Error *error) {
    GcSummary *summary = NULL;
    Table table = {.status = sqlite3_exec(database, "SAVEPOINT gc_events", NULL, NULL, NULL)};
    if (table.status == SQLITE_OK) table.status = create_table(database, &table.insert);
    if (table.status == SQLITE_OK)
        summary = gc_summarize(paths, count, &(GcSink){insert_event, &table}, error);
    sqlite3_finalize(table.insert);
    if (summary && table.status == SQLITE_OK)
        table.status = sqlite3_exec(database, "RELEASE gc_events", NULL, NULL, NULL);
    if (summary && table.status == SQLITE_OK) return summary;
    if (table.status != SQLITE_OK)
        error_environment(error, "cannot store the GC events in %s: %s",
                          sqlite3_db_filename(database, "main"), sqlite3_errstr(table.status));
    sqlite3_exec(database, "ROLLBACK TO gc_events; RELEASE gc_events", NULL, NULL, NULL);
    gc_summary_destroy(summary);
    return NULL;
}
