#include "analyzer/sql/cursor.h"

#include <string.h>
#include <strings.h>

static const struct {
    const char *declaration;
    ColumnId column;
    double rows, share; // one value is guessed to have this many rows, and this share of all
} FIELDS[FIELD_COUNT] = {
    [FIELD_ADDRESS] = {"address INTEGER", COLUMN_ADDRESS, 1, 0},
    [FIELD_SOURCE] = {"source INTEGER", COLUMN_ADDRESS, 3, 0},
    [FIELD_DOMINATOR] = {"dominator INTEGER", COLUMN_DOMINATOR, 4, 0},
    [FIELD_TARGET] = {"target INTEGER", COLUMN_TARGET, 4, 0},
    [FIELD_CLASS] = {"class TEXT", COLUMN_CLASS, 5, 0.005},
    [FIELD_RETAINED] = {"retained INTEGER", COLUMN_RETAINED, 5, 0.02},
    [FIELD_SHALLOW] = {"shallow INTEGER", COLUMN_SHALLOW, 5, 0.05},
    [FIELD_REACHABILITY] = {"reachability TEXT", COLUMN_REACHABILITY, 5, 0.5},
    [FIELD_VIA] = {.declaration = "via TEXT"},
    [FIELD_DEPTH] = {.declaration = "depth INTEGER"},
    [FIELD_KEY] = {.declaration = "key INTEGER"},
    [FIELD_VALUE] = {.declaration = "value INTEGER"},
};

// How a plan finds its rows, the best way first.
typedef enum { BY_EQUAL, BY_NULL, BY_LIKE, BY_GLOB, BY_RANGE, BY_ORDER, BY_TWO_ORDERS, BY_SCAN } Access;

// For EXPLAIN QUERY PLAN.
static const char *const ACCESS_NAMES[] = {
    [BY_EQUAL] = "lookup", [BY_NULL] = "lookup",    [BY_LIKE] = "pattern",        [BY_GLOB] = "pattern",
    [BY_RANGE] = "range",  [BY_ORDER] = "in order", [BY_TWO_ORDERS] = "in order", [BY_SCAN] = "all",
};

// SQLite carries it from xBestIndex to xFilter as an int.
typedef union {
    struct {
        unsigned access : 4, field : 4, next_field : 4, has_lowest : 1, has_highest : 1, is_descending : 1;
    };
    int number;
} Plan;

typedef struct {
    sqlite3_vtab base;
    Host *host;
    const TableKind *kind;
} Table;

typedef struct {
    Host *host;
    const TableKind *kind;
} Module;

static bool is_an_object(FieldId field) {
    return field <= FIELD_TARGET;
}

static bool is_a_name(FieldId field) {
    return field == FIELD_CLASS || field == FIELD_REACHABILITY;
}

static uint64_t row_count(const Heap *heap, const TableKind *kind) {
    return kind->fields[0] == FIELD_SOURCE ? heap->columns[COLUMN_TARGET].count : heap->object_count;
}

// ---- Planning

// FIELD_COUNT for a column that cannot be looked up.
static FieldId keyed_field(const Table *table, int column) {
    const TableKind *kind = table->kind;
    FieldId field = column >= 0 && column < kind->field_count ? kind->fields[column] : FIELD_COUNT;
    bool is_too_long = field == FIELD_TARGET && row_count(table->host->heap, kind) > UINT32_MAX;
    return field <= FIELD_REACHABILITY && !is_too_long ? field : FIELD_COUNT;
}

static bool is_upper_bound(unsigned operation) {
    return operation == SQLITE_INDEX_CONSTRAINT_LT || operation == SQLITE_INDEX_CONSTRAINT_LE;
}

static Access access_for(const Table *table, sqlite3_index_info *query, int constraint) {
    FieldId field = keyed_field(table, query->aConstraint[constraint].iColumn);
    unsigned operation = query->aConstraint[constraint].op;
    if (!query->aConstraint[constraint].usable || field == FIELD_COUNT) return BY_SCAN;
    if (operation == SQLITE_INDEX_CONSTRAINT_EQ && is_an_object(field))
        return !table->kind->parameter || table->kind->has ? BY_EQUAL : BY_SCAN;
    if (table->kind->parameter) return BY_SCAN;
    switch (operation) {
    case SQLITE_INDEX_CONSTRAINT_EQ:
        return strcasecmp(sqlite3_vtab_collation(query, constraint), "BINARY") == 0 ? BY_EQUAL : BY_SCAN;
    case SQLITE_INDEX_CONSTRAINT_ISNULL: return field == FIELD_DOMINATOR ? BY_NULL : BY_SCAN;
    case SQLITE_INDEX_CONSTRAINT_LIKE: return field == FIELD_CLASS ? BY_LIKE : BY_SCAN;
    case SQLITE_INDEX_CONSTRAINT_GLOB: return field == FIELD_CLASS ? BY_GLOB : BY_SCAN;
    case SQLITE_INDEX_CONSTRAINT_GT:
    case SQLITE_INDEX_CONSTRAINT_GE:
    case SQLITE_INDEX_CONSTRAINT_LT:
    case SQLITE_INDEX_CONSTRAINT_LE: return is_a_name(field) ? BY_SCAN : BY_RANGE;
    default: return BY_SCAN;
    }
}

static double estimate_rows(const Table *table, Plan plan) {
    enum { HANDFUL = 4, FUNCTION_ROWS = 500 };
    double all = (double)row_count(table->host->heap, table->kind);
    switch ((Access)plan.access) {
    case BY_EQUAL: return all * FIELDS[plan.field].share + FIELDS[plan.field].rows;
    case BY_NULL:
    case BY_LIKE:
    case BY_GLOB: return all / 50 + HANDFUL;
    case BY_RANGE: return all / (plan.has_lowest && plan.has_highest ? 20 : 10) + HANDFUL;
    default: return table->kind->parameter ? FUNCTION_ROWS : all + HANDFUL;
    }
}

static Plan most_selective_plan(const Table *table, sqlite3_index_info *query) {
    Plan best = {.number = 0};
    best.access = BY_SCAN;
    for (int i = 0; i < query->nConstraint; i++) {
        Plan plan = {.number = 0};
        plan.access = access_for(table, query, i);
        plan.field = keyed_field(table, query->aConstraint[i].iColumn);
        if (plan.access != BY_SCAN && estimate_rows(table, plan) < estimate_rows(table, best)) best = plan;
    }
    return best;
}

// Rows can come in the order of one column, or of a name and then another column. FIELD_COUNT if they cannot.
static FieldId ordered_field(const Table *table, const sqlite3_index_info *query) {
    if (query->nOrderBy < 1 || query->nOrderBy > 2) return FIELD_COUNT;
    FieldId field = keyed_field(table, query->aOrderBy[0].iColumn);
    bool can_follow =
        query->nOrderBy == 1 || (is_a_name(field) && query->aOrderBy[0].desc == query->aOrderBy[1].desc &&
                                 keyed_field(table, query->aOrderBy[1].iColumn) != FIELD_COUNT);
    return can_follow ? field : FIELD_COUNT;
}

// Sorting every row takes SQLite five times as long as reading it. So where a constraint may well leave most
// rows, it is better to bring all of them in the order that GROUP BY wants.
static void plan_order(const Table *table, sqlite3_index_info *query, Plan *plan) {
    FieldId field = ordered_field(table, query);
    if (field == FIELD_COUNT) return;
    bool is_single = query->nOrderBy == 1, is_scan = plan->access == BY_SCAN;
    bool is_loose = plan->field >= FIELD_RETAINED && field != FIELD_RETAINED && field != FIELD_ADDRESS;
    if (table->kind->parameter) {
        query->orderByConsumed = is_single && is_scan && field == FIELD_CLASS && table->kind->comes_by_class;
    } else if (is_single && !is_scan && plan->field == field) {
        query->orderByConsumed = true;
    } else if (is_scan || is_loose) {
        query->orderByConsumed = true;
        plan->access = is_single ? BY_ORDER : BY_TWO_ORDERS;
        plan->field = field;
        plan->next_field = keyed_field(table, query->aOrderBy[query->nOrderBy - 1].iColumn);
    }
    plan->is_descending = query->orderByConsumed && query->aOrderBy[0].desc;
}

// The arguments of xFilter are the function's own, then the value or the lower bound, then the upper bound.
static void plan_arguments(const Table *table, sqlite3_index_info *query, Plan *plan) {
    int arguments = table->kind->parameter != NULL;
    for (int upper = 0; upper < 2 && plan->access < BY_ORDER; upper++) {
        for (int i = 0; i < query->nConstraint; i++) {
            if (access_for(table, query, i) != plan->access ||
                is_upper_bound(query->aConstraint[i].op) != upper ||
                keyed_field(table, query->aConstraint[i].iColumn) != plan->field)
                continue;
            query->aConstraintUsage[i].argvIndex = ++arguments;
            query->aConstraintUsage[i].omit =
                plan->access == BY_EQUAL && (is_an_object(plan->field) || is_a_name(plan->field));
            plan->has_lowest |= !upper;
            plan->has_highest |= upper;
            break;
        }
    }
}

static int plan_parameter(Table *table, sqlite3_index_info *query) {
    bool is_given = false;
    for (int i = 0; i < query->nConstraint; i++) {
        if (query->aConstraint[i].iColumn != table->kind->field_count ||
            query->aConstraint[i].op != SQLITE_INDEX_CONSTRAINT_EQ)
            continue;
        is_given = true;
        if (!query->aConstraint[i].usable) continue;
        query->aConstraintUsage[i].argvIndex = 1;
        query->aConstraintUsage[i].omit = true;
        return SQLITE_OK;
    }
    // SQLite also asks about each side of an OR alone, so a missing argument is an error only in xFilter.
    return is_given ? SQLITE_CONSTRAINT : SQLITE_NOTFOUND;
}

static int best_index(sqlite3_vtab *base, sqlite3_index_info *query) {
    Table *table = (Table *)base;
    int status = table->kind->parameter ? plan_parameter(table, query) : SQLITE_OK;
    if (status == SQLITE_NOTFOUND) query->estimatedCost = 1e50;
    if (status != SQLITE_OK) return status == SQLITE_NOTFOUND ? SQLITE_OK : status;
    Plan plan = most_selective_plan(table, query);
    plan_order(table, query, &plan);
    plan_arguments(table, query, &plan);
    query->idxNum = plan.number;
    query->idxStr = (char *)ACCESS_NAMES[plan.access];
    query->estimatedCost = estimate_rows(table, plan);
    query->estimatedRows = (sqlite3_int64)query->estimatedCost;
    return SQLITE_OK;
}

// ---- Stepping

static Run run_of_key(Cursor *cursor, uint32_t key) {
    if (cursor->keyed_by == FIELD_ADDRESS) return (Run){NULL, key, 1};
    if (cursor->keyed_by == FIELD_SOURCE) {
        Edges edges = heap_edges(cursor->heap, cursor->source = key);
        return (Run){NULL, edges.first, edges.end - edges.first};
    }
    Numbers rows = lookup_rows(cursor->host->lookups, FIELDS[cursor->keyed_by].column, key);
    return (Run){rows.items, 0, rows.count};
}

static int check(Cursor *cursor) {
    if (host_is_sound(cursor->host)) return SQLITE_OK;
    sqlite3_free(cursor->base.pVtab->zErrMsg);
    cursor->base.pVtab->zErrMsg = sqlite3_mprintf("%s", cursor->host->failure.message);
    return SQLITE_ERROR;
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
        cursor->taken++;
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
        const char *name = cursor->heap->classes.items[all.items[i]].name;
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
        cursor->run = (Run){objects.items, 0, objects.count};
    } else if (plan.access == BY_NULL) {
        take_one_key(cursor, cursor->heap->object_count);
    } else if (plan.access == BY_LIKE || plan.access == BY_GLOB) {
        take_matching_classes(cursor, plan.access, (const char *)sqlite3_value_text(*values));
    } else if (is_a_name(field)) {
        if (sqlite3_value_type(*values) == SQLITE_TEXT)
            cursor->keys = lookup_keys_named(lookups, column, (const char *)sqlite3_value_text(*values));
    } else if (plan.access == BY_EQUAL && is_an_object(field)) {
        take_one_key(cursor, host_object(cursor->host, *values));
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
        cursor->run.count = row_count(cursor->heap, kind);
    int status = next(base);
    return status == SQLITE_OK ? check(cursor) : status;
}

static int is_done(sqlite3_vtab_cursor *base) {
    return ((Cursor *)base)->is_done;
}

static int give_column(sqlite3_vtab_cursor *base, sqlite3_context *result, int column) {
    Cursor *cursor = (Cursor *)base;
    if (column < cursor->kind->field_count) cursor->kind->give(cursor, cursor->kind->fields[column], result);
    return store_is_damaged(cursor->heap->store) ? check(cursor) : SQLITE_OK;
}

// SQLite tells rows apart by this when it answers each side of an OR on its own.
static int give_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid) {
    *rowid = (sqlite3_int64)((Cursor *)base)->row;
    return SQLITE_OK;
}

// ---- Life cycle

static int open_cursor(sqlite3_vtab *base, sqlite3_vtab_cursor **opened) {
    const Table *table = (Table *)base;
    Cursor *cursor = memory_new(1, sizeof *cursor);
    *cursor =
        (Cursor){.host = table->host, .heap = table->host->heap, .kind = table->kind, .subject = NO_OBJECT};
    *opened = &cursor->base;
    return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *base) {
    Cursor *cursor = (Cursor *)base;
    free(cursor->own_keys.items);
    free(cursor->pattern);
    free(cursor->objects.items);
    free(cursor->chosen);
    free(cursor->entries.items);
    free(cursor);
    return SQLITE_OK;
}

static int connect_table(sqlite3 *database, void *context, int count, const char *const *words,
                         sqlite3_vtab **connected, char **message) {
    (void)count, (void)words, (void)message;
    const Module *module = context;
    Arena arena = {0};
    const char *columns = "";
    for (int i = 0; i < module->kind->field_count; i++)
        columns = arena_format(&arena, "%s%s%s", columns, i ? ", " : "",
                               FIELDS[module->kind->fields[i]].declaration);
    int status =
        sqlite3_declare_vtab(database, arena_format(&arena, "CREATE TABLE x(%s%s)", columns,
                                                    module->kind->parameter ? ", _argument HIDDEN" : ""));
    arena_destroy(&arena);
    if (status != SQLITE_OK) return status;
    Table *table = memory_new(1, sizeof *table);
    *table = (Table){.host = module->host, .kind = module->kind};
    *connected = &table->base;
    return SQLITE_OK;
}

static int disconnect_table(sqlite3_vtab *table) {
    free(table);
    return SQLITE_OK;
}

int cursor_create_table(Host *host, const TableKind *kind) {
    static const sqlite3_module METHODS = {
        .xCreate = connect_table,
        .xConnect = connect_table,
        .xBestIndex = best_index,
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
    *module = (Module){host, kind};
    Arena *arena = host_scratch(host);
    const char *name = arena_format(arena, "heapsift_%s", kind->name);
    const char *create = arena_format(arena, "CREATE VIRTUAL TABLE temp.%s USING %s", kind->name, name);
    int status = sqlite3_create_module_v2(host->database, name, &METHODS, module, free);
    return status == SQLITE_OK ? sqlite3_exec(host->database, create, NULL, NULL, NULL) : status;
}
