#include "analyzer/sql/cursor.h"

#include "analyzer/sql/plan.h"

#include <assert.h>

enum { ROWS_BETWEEN_REPORTS = 16384 };

typedef struct {
    Host *host;
    const TableKind *kind;
    sqlite3_module methods;
} Module;

// ---- Stepping

static Run run_of_key(Cursor *cursor, uint32_t key) {
    assert(cursor->keyed_by <= FIELD_REACHABILITY);
    cursor->key = key;
    if (cursor->keyed_by == FIELD_ADDRESS) return (Run){NULL, key, 1};
    if (cursor->keyed_by == FIELD_SOURCE) {
        Edges edges = heap_edges(cursor->query->heap, cursor->source = key);
        return (Run){NULL, edges.first, edges.end - edges.first};
    }
    Numbers rows = lookup_rows(cursor->host->lookups, FIELDS[cursor->keyed_by].column, key);
    return (Run){rows.items, 0, rows.count};
}

static int report_failure(sqlite3_vtab *table) {
    sqlite3_free(table->zErrMsg);
    table->zErrMsg = sqlite3_mprintf("%s", ((Table *)table)->host->failure.message);
    return SQLITE_ERROR;
}

static int check(Cursor *cursor) {
    return host_is_sound(cursor->host) ? SQLITE_OK : report_failure(cursor->base.pVtab);
}

static int next(sqlite3_vtab_cursor *base) {
    Cursor *cursor = (Cursor *)base;
    do {
        while (cursor->taken == cursor->run.count) {
            Numbers *keys = &cursor->keys;
            if ((cursor->is_done = keys->count == 0)) return check(cursor);
            keys->count--;
            cursor->run =
                run_of_key(cursor, cursor->is_descending ? keys->items[keys->count] : *keys->items++);
            cursor->taken = 0;
        }
        uint64_t place = cursor->is_descending ? cursor->run.count - 1 - cursor->taken : cursor->taken;
        if (++cursor->taken % ROWS_BETWEEN_REPORTS == 0)
            query_set_progress(cursor->query, (QueryProgress){"Scanning", cursor->taken, cursor->run.count});
        cursor->row = cursor->run.items ? cursor->run.items[place] : cursor->run.first + place;
    } while (cursor->must_test && !cursor->kind->has(cursor, (ObjectIndex)cursor->row));
    return SQLITE_OK;
}

void cursor_take_own_keys(Cursor *cursor, FieldId field) {
    cursor->keyed_by = field;
    cursor->keys = (Numbers){cursor->own_keys.items, cursor->own_keys.count};
}

static void take_one_key(Cursor *cursor, uint32_t key) {
    if (key != NO_OBJECT) cursor->run = run_of_key(cursor, key);
}

static void take_matching_classes(Cursor *cursor, Access access, const char *pattern) {
    Numbers all = lookup_keys(cursor->host->lookups, COLUMN_CLASS);
    cursor->own_keys.count = 0;
    for (uint64_t i = 0; pattern && i < all.count; i++) {
        const char *name = cursor->query->heap->classes.items[all.items[i]].name;
        if ((access == BY_LIKE ? sqlite3_strlike(pattern, name, 0) : sqlite3_strglob(pattern, name)) == 0)
            ARRAY_PUSH(&cursor->own_keys, all.items[i]);
    }
    cursor_take_own_keys(cursor, FIELD_CLASS);
}

// SQLite tests the bounds again, so they may be wide. In its order, text comes after every number.
static int64_t bound_of(sqlite3_value *value) {
    int type = sqlite3_value_numeric_type(value);
    return type == SQLITE_INTEGER || type == SQLITE_FLOAT ? sqlite3_value_int64(value) : INT64_MAX;
}

static void take_planned(Cursor *cursor, Plan plan, sqlite3_value **values) {
    Lookups *lookups = cursor->host->lookups;
    FieldId field = cursor->keyed_by = plan.field;
    ColumnId column = FIELDS[field].column;
    if (plan.access == BY_ORDER) {
        cursor->keys = lookup_keys(lookups, column);
    } else if (plan.access == BY_TWO_ORDERS) {
        Numbers objects = lookup_objects_by_two(lookups, column, FIELDS[plan.next_field].column);
        cursor->keyed_by = FIELD_COUNT;
        cursor->run = (Run){objects.items, 0, objects.count};
    } else if (plan.access == BY_NULL) {
        take_one_key(cursor, cursor->query->heap->object_count);
    } else if (plan.access == BY_LIKE || plan.access == BY_GLOB) {
        take_matching_classes(cursor, plan.access, (const char *)sqlite3_value_text(*values));
    } else if (field == FIELD_VIA) {
        if (sqlite3_value_type(*values) == SQLITE_TEXT)
            take_one_key(cursor, vias_find(cursor->host->vias, (const char *)sqlite3_value_text(*values)));
    } else if (field_is_a_name(field)) {
        if (sqlite3_value_type(*values) == SQLITE_TEXT)
            cursor->keys = lookup_keys_named(lookups, column, (const char *)sqlite3_value_text(*values));
    } else if (plan.access == BY_EQUAL && field_is_an_object(field)) {
        take_one_key(cursor, host_object_equal_to(cursor->host, *values));
    } else {
        int64_t lowest = plan.has_lowest ? bound_of(*values) : INT64_MIN;
        int64_t highest = plan.has_highest ? bound_of(values[plan.has_lowest]) : INT64_MAX;
        cursor->keys =
            lookup_keys_between(lookups, column, lowest, plan.access == BY_EQUAL ? lowest : highest);
    }
}

static int filter(sqlite3_vtab_cursor *base, int number, const char *unused, int count,
                  sqlite3_value **values) {
    (void)unused;
    Cursor *cursor = (Cursor *)base;
    const TableKind *kind = cursor->kind;
    Plan plan = {.number = number};
    if (kind->parameter && count == 0) {
        base->pVtab->zErrMsg =
            sqlite3_mprintf("%s needs an argument: %s(%s)", kind->name, kind->name, kind->parameter);
        return SQLITE_ERROR;
    }
    cursor->run = (Run){0};
    cursor->keys = (Numbers){0};
    cursor->keyed_by = FIELD_COUNT;
    cursor->taken = 0;
    cursor->is_done = false;
    cursor->is_descending = plan.is_descending;
    cursor->must_test = kind->has && plan.access != BY_SCAN;
    if (kind->choose) kind->choose(cursor, *values);
    if (plan.access != BY_SCAN)
        take_planned(cursor, plan, values + (kind->parameter != NULL));
    else if (kind->start)
        kind->start(cursor, *values);
    else
        cursor->run.count = table_row_count(cursor->query->heap, kind);
    int status = next(base);
    return status == SQLITE_OK ? check(cursor) : status;
}

static int is_done(sqlite3_vtab_cursor *base) {
    return ((Cursor *)base)->is_done;
}

static int give_column(sqlite3_vtab_cursor *base, sqlite3_context *result, int column) {
    Cursor *cursor = (Cursor *)base;
    if (column < cursor->kind->field_count) cursor->kind->give(cursor, cursor->kind->fields[column], result);
    return store_is_damaged(cursor->query->heap->store) ? check(cursor) : SQLITE_OK;
}

// SQLite tells rows apart by this when it answers each side of an OR on its own.
static int give_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid) {
    *rowid = (sqlite3_int64)((Cursor *)base)->row;
    return SQLITE_OK;
}

// ---- The same for the extension, which must outlive a failed allocation. heapsift's own queries skip this
// step.

typedef struct {
    sqlite3_vtab_cursor *cursor;
    int number, count;
    sqlite3_value **values;
    sqlite3_context *result;
    int status;
} MethodCall;

static int run_method(RecoveryBody *method, MethodCall *call) {
    return host_run(((Cursor *)call->cursor)->host, method, call) ? call->status
                                                                  : report_failure(call->cursor->pVtab);
}

static void call_filter(void *context) {
    MethodCall *call = context;
    call->status = filter(call->cursor, call->number, NULL, call->count, call->values);
}

static void call_next(void *context) {
    MethodCall *call = context;
    call->status = next(call->cursor);
}

static void call_column(void *context) {
    MethodCall *call = context;
    call->status = give_column(call->cursor, call->result, call->number);
}

static int guarded_filter(sqlite3_vtab_cursor *base, int number, const char *unused, int count,
                          sqlite3_value **values) {
    (void)unused;
    return run_method(call_filter, &(MethodCall){base, number, count, .values = values});
}

static int guarded_next(sqlite3_vtab_cursor *base) {
    return run_method(call_next, &(MethodCall){.cursor = base});
}

static int guarded_column(sqlite3_vtab_cursor *base, sqlite3_context *result, int column) {
    return run_method(call_column, &(MethodCall){base, column, .result = result});
}

// ---- Life cycle. SQLite calls these outside host_run(), so they use its allocator, which returns failures.

static int open_cursor(sqlite3_vtab *base, sqlite3_vtab_cursor **opened) {
    const Table *table = (Table *)base;
    Cursor *cursor = sqlite3_malloc64(sizeof *cursor);
    if (!cursor) return SQLITE_NOMEM;
    *cursor =
        (Cursor){.host = table->host, .query = table->host->query, .kind = table->kind, .subject = NO_OBJECT};
    *opened = &cursor->base;
    return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *base) {
    Cursor *cursor = (Cursor *)base;
    free(cursor->own_keys.items);
    free(cursor->pattern);
    pages_free(cursor->objects.items);
    pages_free(cursor->chosen);
    pages_free(cursor->entries.items);
    sqlite3_free(cursor);
    return SQLITE_OK;
}

static int connect_table(sqlite3 *database, void *context, int count, const char *const *words,
                         sqlite3_vtab **connected, char **message) {
    (void)count, (void)words, (void)message;
    const Module *module = context;
    sqlite3_str *text = sqlite3_str_new(database);
    for (int i = 0; i < module->kind->field_count; i++)
        sqlite3_str_appendf(text, "%s%s", i ? ", " : "CREATE TABLE x(",
                            FIELDS[module->kind->fields[i]].declaration);
    sqlite3_str_appendall(text, module->kind->parameter ? ", _argument HIDDEN)" : ")");
    char *declaration = sqlite3_str_finish(text);
    int status = declaration ? sqlite3_declare_vtab(database, declaration) : SQLITE_NOMEM;
    sqlite3_free(declaration);
    if (status != SQLITE_OK) return status;
    Table *table = sqlite3_malloc64(sizeof *table);
    if (!table) return SQLITE_NOMEM;
    *table = (Table){.host = module->host, .kind = module->kind};
    *connected = &table->base;
    return SQLITE_OK;
}

static int disconnect_table(sqlite3_vtab *table) {
    sqlite3_free(table);
    return SQLITE_OK;
}

int cursor_create_table(Host *host, const TableKind *kind) {
    static const sqlite3_module METHODS = {
        .xCreate = connect_table,
        .xConnect = connect_table,
        .xBestIndex = plan_best_index,
        .xDisconnect = disconnect_table,
        .xDestroy = disconnect_table,
        .xOpen = open_cursor,
        .xClose = close_cursor,
        .xFilter = filter,
        .xNext = next,
        .xEof = is_done,
        .xColumn = give_column,
        .xRowid = give_rowid,
    };
    Module *module = memory_new(1, sizeof *module);
    *module = (Module){host, kind, METHODS};
    if (host_is_extension(host)) {
        module->methods.xFilter = guarded_filter;
        module->methods.xNext = guarded_next;
        module->methods.xColumn = guarded_column;
    }
    Arena *arena = host_scratch(host);
    const char *name = arena_format(arena, "heapsift_%s", kind->name);
    const char *create = arena_format(arena, "CREATE VIRTUAL TABLE temp.%s USING %s", kind->name, name);
    int status = sqlite3_create_module_v2(host->database, name, &module->methods, module, free);
    return status == SQLITE_OK ? sqlite3_exec(host->database, create, NULL, NULL, NULL) : status;
}
