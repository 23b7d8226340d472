#include "analyzer/sql/plan.h"

#include <strings.h>

const FieldKind FIELDS[FIELD_COUNT] = {
    [FIELD_ADDRESS] = {"address INTEGER", COLUMN_ADDRESS, 1, 0},
    [FIELD_SOURCE] = {"source INTEGER", COLUMN_ADDRESS, 3, 0},
    [FIELD_DOMINATOR] = {"dominator INTEGER", COLUMN_DOMINATOR, 4, 0},
    [FIELD_TARGET] = {"target INTEGER", COLUMN_TARGET, 4, 0},
    [FIELD_CLASS] = {"class TEXT", COLUMN_CLASS, 5, 0.005},
    [FIELD_VIA] = {"via TEXT", COLUMN_SLOT, 5, 0.05},
    [FIELD_RETAINED] = {"retained INTEGER", COLUMN_RETAINED, 5, 0.02},
    [FIELD_SHALLOW] = {"shallow INTEGER", COLUMN_SHALLOW, 5, 0.05},
    [FIELD_REACHABILITY] = {"reachability TEXT", COLUMN_REACHABILITY, 5, 0.5},
    [FIELD_DEPTH] = {.declaration = "depth INTEGER"},
    [FIELD_KEY] = {.declaration = "key INTEGER"},
    [FIELD_VALUE] = {.declaration = "value INTEGER"},
};

// For EXPLAIN QUERY PLAN.
static const char *const ACCESS_NAMES[] = {
    [BY_EQUAL] = "lookup", [BY_NULL] = "lookup",    [BY_LIKE] = "pattern",        [BY_GLOB] = "pattern",
    [BY_RANGE] = "range",  [BY_ORDER] = "in order", [BY_TWO_ORDERS] = "in order", [BY_SCAN] = "all",
};

// FIELD_COUNT for a column that cannot be looked up.
static FieldId keyed_field(const Table *table, int column) {
    const TableKind *kind = table->kind;
    FieldId field = column >= 0 && column < kind->field_count ? kind->fields[column] : FIELD_COUNT;
    bool is_too_long = (field == FIELD_TARGET || field == FIELD_VIA) &&
                       table_row_count(table->host->query->heap, kind) > UINT32_MAX;
    return field <= FIELD_REACHABILITY && !is_too_long ? field : FIELD_COUNT;
}

static bool is_upper_bound(unsigned operation) {
    return operation == SQLITE_INDEX_CONSTRAINT_LT || operation == SQLITE_INDEX_CONSTRAINT_LE;
}

static Access access_for(const Table *table, sqlite3_index_info *query, int constraint) {
    FieldId field = keyed_field(table, query->aConstraint[constraint].iColumn);
    unsigned operation = query->aConstraint[constraint].op;
    if (!query->aConstraint[constraint].usable || field == FIELD_COUNT) return BY_SCAN;
    if (operation == SQLITE_INDEX_CONSTRAINT_EQ && field_is_an_object(field))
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
    case SQLITE_INDEX_CONSTRAINT_LE: return field_is_a_name(field) ? BY_SCAN : BY_RANGE;
    default: return BY_SCAN;
    }
}

static double estimate_rows(const Table *table, Plan plan) {
    enum { HANDFUL = 4, FUNCTION_ROWS = 500 };
    double all = (double)table_row_count(table->host->query->heap, table->kind);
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
    bool can_follow = query->nOrderBy == 1 || (field_is_a_name(field) && field != FIELD_VIA &&
                                               query->aOrderBy[0].desc == query->aOrderBy[1].desc &&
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
                plan->access == BY_EQUAL && (field_is_an_object(plan->field) || field_is_a_name(plan->field));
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

int plan_best_index(sqlite3_vtab *base, sqlite3_index_info *query) {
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
