#include "analyzer/index/seal.h"

#include <xxhash.h>

static uint64_t mix_value(uint64_t checksum, sqlite3_stmt *row, int column) {
    int type = sqlite3_column_type(row, column);
    checksum += (uint64_t)type;
    if (type == SQLITE_INTEGER) {
        uint64_t number = store_number(row, column);
        return XXH3_64bits_withSeed(&number, sizeof number, checksum);
    }
    if (type == SQLITE_FLOAT) {
        double real = sqlite3_column_double(row, column);
        return XXH3_64bits_withSeed(&real, sizeof real, checksum);
    }
    const void *bytes = sqlite3_column_blob(row, column);
    return XXH3_64bits_withSeed(bytes, (size_t)sqlite3_column_bytes(row, column), checksum);
}

static uint64_t table_checksum(Store *store, const char *table) {
    char *query = sqlite3_mprintf("SELECT * FROM \"%w\"", table);
    uint64_t checksum = 0;
    for (sqlite3_stmt *row = store_prepare(store, query); store_next(store, row);)
        for (int column = 0, count = sqlite3_column_count(row); column < count; column++)
            checksum = mix_value(checksum, row, column);
    sqlite3_free(query);
    return checksum;
}

void seal_apply(Store *store) {
    sqlite3_stmt *insert = store_prepare(store, "INSERT OR REPLACE INTO seals VALUES (?, ?)");
    sqlite3_stmt *table =
        store_prepare(store, "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage"
                             " AND name NOT IN ('blobs', 'columns', 'seals')");
    while (store_next(store, table))
        store_run(store, insert, "tl", store_text(table, 0), table_checksum(store, store_text(table, 0)));
    sqlite3_finalize(insert);
}

void seal_verify(Store *store) {
    bool has_seals = false;
    for (sqlite3_stmt *seal = store_prepare(store, "SELECT name, checksum FROM seals");
         store_next(store, seal);) {
        has_seals = true;
        if (table_checksum(store, store_text(seal, 0)) != store_number(seal, 1))
            store_damaged(store, "a table was changed");
    }
    if (!has_seals) store_damaged(store, "its checksums are missing");
}
