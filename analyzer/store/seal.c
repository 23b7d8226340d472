#include "analyzer/store/seal.h"

#include "analyzer/store/schema.h"

#include <string.h>
#include <xxhash.h>

static Seal *find_seal(Store *store, const char *table) {
    for (size_t i = 0; i < SEALED_TABLE_COUNT; i++)
        if (strcmp(SEALED_TABLES[i], table) == 0) return &store_seals(store)[i];
    return NULL;
}

static uint64_t read_cell(TableCell *cell, sqlite3_value *value, uint64_t checksum) {
    int type = sqlite3_value_type(value);
    *cell = (TableCell){.is_number = type == SQLITE_INTEGER, .text = ""};
    checksum += (uint64_t)type;
    if (type == SQLITE_INTEGER) {
        cell->number = (uint64_t)sqlite3_value_int64(value);
        return XXH3_64bits_withSeed(&cell->number, sizeof cell->number, checksum);
    }
    if (type == SQLITE_FLOAT) {
        double real = sqlite3_value_double(value);
        return XXH3_64bits_withSeed(&real, sizeof real, checksum);
    }
    const unsigned char *text = sqlite3_value_text(value);
    if (text) cell->text = (const char *)text;
    return XXH3_64bits_withSeed(cell->text, text ? (size_t)sqlite3_value_bytes(value) : 0, checksum);
}

TableScan table_scan(Store *store, const char *table) {
    TableScan scan = {.store = store, .seal = find_seal(store, table)};
    for (int i = 0; i < MOST_TABLE_COLUMNS; i++) scan.cells[i].text = "";
    char *query = sqlite3_mprintf("SELECT * FROM \"%w\"", table);
    store_lock(store);
    if (scan.seal->state != SEAL_STALE) scan.seal->state = SEAL_VERIFIED;
    scan.row = store_select(store, query);
    store_unlock(store);
    sqlite3_free(query);
    if (sqlite3_column_count(scan.row) > MOST_TABLE_COLUMNS) store_damaged(store, "a table was changed");
    return scan;
}

// In a new index the checksum is kept, so that sealing need not read the table again.
static void finish_scan(const TableScan *scan) {
    store_lock(scan->store);
    if (scan->seal->state == SEAL_STALE) *scan->seal = (Seal){SEAL_VERIFIED, scan->checksum};
    if (scan->seal->checksum != scan->checksum) store_damaged(scan->store, "a table was changed");
    store_unlock(scan->store);
}

bool table_next(TableScan *scan) {
    if (!store_next(scan->store, scan->row)) {
        finish_scan(scan);
        return false;
    }
    for (int i = 0, count = sqlite3_column_count(scan->row); i < count; i++)
        scan->checksum = read_cell(&scan->cells[i], sqlite3_column_value(scan->row, i), scan->checksum);
    return true;
}

static void scan_whole(Store *store, const char *table) {
    for (TableScan scan = table_scan(store, table); table_next(&scan);) continue;
}

void seal_apply(Store *store) {
    const Seal *seals = store_seals(store);
    sqlite3_stmt *insert = store_prepare(store, "INSERT INTO seals VALUES (?, ?)");
    for (size_t i = 0; i < SEALED_TABLE_COUNT; i++) {
        if (seals[i].state == SEAL_STALE) scan_whole(store, SEALED_TABLES[i]);
        store_run(store, insert, "tl", SEALED_TABLES[i], seals[i].checksum);
    }
    sqlite3_finalize(insert);
}

void seals_load(Store *store) {
    size_t found = 0;
    for (sqlite3_stmt *row = store_select(store, "SELECT name, checksum FROM seals");
         store_next(store, row);) {
        Seal *seal = find_seal(store, store_text(row, 0));
        found += seal && seal->state == SEAL_STALE;
        if (seal) *seal = (Seal){SEAL_UNREAD, store_number(row, 1)};
    }
    if (found < SEALED_TABLE_COUNT) store_damaged(store, "its checksums are missing");
}

static int note_use(void *store, int action, const char *table, const char *column, const char *schema,
                    const char *trigger) {
    (void)column, (void)schema, (void)trigger;
    bool is_change = action == SQLITE_INSERT || action == SQLITE_UPDATE || action == SQLITE_DELETE;
    Seal *seal = is_change || action == SQLITE_READ ? find_seal(store, table) : NULL;
    if (seal && is_change) seal->state = SEAL_STALE;
    if (seal && seal->state == SEAL_UNREAD) seal->state = SEAL_NAMED;
    return SQLITE_OK;
}

void seals_watch(Store *store) {
    if (store_database(store)) sqlite3_set_authorizer(store_database(store), note_use, store);
}

void seals_verify_named(Store *store) {
    for (size_t i = 0; i < SEALED_TABLE_COUNT; i++)
        if (store_seals(store)[i].state == SEAL_NAMED) scan_whole(store, SEALED_TABLES[i]);
}
