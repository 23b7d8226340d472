#include "analyzer/store/seal.h"

#include "analyzer/store/schema.h"

#include <string.h>
#include <xxhash.h>

Seal *seals_find(Seal *seals, const char *table) {
    for (size_t i = 0; i < SEALED_TABLE_COUNT; i++)
        if (strcmp(SEALED_TABLES[i], table) == 0) return &seals[i];
    return NULL;
}

uint64_t seal_add(uint64_t checksum, int type, const void *bytes, size_t size) {
    return XXH3_64bits_withSeed(bytes, size, checksum + (uint64_t)type);
}

static uint64_t read_cell(TableCell *cell, sqlite3_value *value, uint64_t checksum) {
    int type = sqlite3_value_type(value);
    *cell = (TableCell){.is_number = type == SQLITE_INTEGER, .text = ""};
    if (type == SQLITE_INTEGER) {
        cell->number = (uint64_t)sqlite3_value_int64(value);
        return seal_add(checksum, type, &cell->number, sizeof cell->number);
    }
    if (type == SQLITE_FLOAT) {
        double real = sqlite3_value_double(value);
        return seal_add(checksum, type, &real, sizeof real);
    }
    const unsigned char *text = sqlite3_value_text(value);
    if (text) cell->text = (const char *)text;
    return seal_add(checksum, type, cell->text, text ? (size_t)sqlite3_value_bytes(value) : 0);
}

static int note_use(void *seals, int action, const char *table, const char *column, const char *schema,
                    const char *trigger) {
    (void)column, (void)schema, (void)trigger;
    bool is_change = action == SQLITE_INSERT || action == SQLITE_UPDATE || action == SQLITE_DELETE;
    Seal *seal = is_change || action == SQLITE_READ ? seals_find(seals, table) : NULL;
    if (seal && is_change) seal->state = SEAL_STALE;
    if (seal && seal->state == SEAL_UNREAD) seal->state = SEAL_NAMED;
    return SQLITE_OK;
}

void seals_watch(Seal *seals, sqlite3 *database) {
    if (database) sqlite3_set_authorizer(database, note_use, seals);
}

uint64_t seal_read_row(sqlite3_stmt *row, TableCell cells[MOST_TABLE_COLUMNS], uint64_t checksum) {
    for (int i = 0, count = sqlite3_column_count(row); i < count; i++)
        checksum = read_cell(&cells[i], sqlite3_column_value(row, i), checksum);
    return checksum;
}
