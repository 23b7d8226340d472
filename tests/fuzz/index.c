// Any index must give an answer or an input error. Random bytes would only try SQLite and the checksums, so
// the input is a list of edits to the index of the dump that HEAPSIFT_FUZZ_DUMP names, with the checksums
// made good.
#include "analyzer/diagnose/gather.h"

#include "analyzer/store/column_writer.h"
#include "tests/fuzz/fuzz.h"

#include <stdio.h>
#include <string.h>

enum { MOST_EDITS = 12 };

typedef struct {
    uint8_t kind, target, position, value;
} Edit;

typedef ARRAY(uint64_t) Values;

static struct {
    uint8_t *bytes;
    sqlite3_int64 size;
    Values columns[COLUMN_COUNT];
    ARRAY(char *) updates; // one statement for each column of the ordinary tables
} original;

static void remember_original(void) {
    fuzz_copy_dump();
    Error error;
    Heap *heap = gather_open_heap(FUZZ_DUMP, (IndexOptions){.threads = 1}, &error);
    if (!heap) abort();
    for (ColumnId id = 0; id < COLUMN_COUNT; id++)
        for (uint64_t i = 0; i < heap->columns[id].count; i++)
            ARRAY_PUSH(&original.columns[id], heap_get(heap, id, i));
    sqlite3_stmt *row = store_select(
        heap->store,
        "SELECT printf('UPDATE OR REPLACE %s SET %s = ?2 WHERE %s IS (SELECT %s FROM %s LIMIT 1 OFFSET"
        " ?1 %% (SELECT count(*) FROM %s))', t.name, c.name, key, key, t.name, t.name)"
        " FROM (SELECT name, CASE name WHEN 'summary' THEN 'name' ELSE 'rowid' END AS key FROM seals) t,"
        " pragma_table_info(t.name) c");
    while (store_next(heap->store, row)) ARRAY_PUSH(&original.updates, memory_copy_text(store_text(row, 0)));
    heap_close(heap);
    sqlite3 *database;
    sqlite3_open(FUZZ_INDEX, &database);
    original.bytes = sqlite3_serialize(database, "main", &original.size, 0);
    sqlite3_close(database);
}

// Small numbers, and those at the ends of each width.
static uint64_t number_of(uint8_t value) {
    return value < 224 ? value : ((uint64_t)1 << (value - 224) / 2 * 4 << 3 << value % 2) - value / 2 % 2;
}

static void edit_table(sqlite3 *database, Edit edit) {
    static const char *const TEXTS[] = {
        NULL, "", ";", "L a;I b;", "byte[]", "java.lang.Class", "java.util.HashMap"};
    sqlite3_stmt *update;
    sqlite3_prepare_v2(database, original.updates.items[edit.target % original.updates.count], -1, &update,
                       NULL);
    sqlite3_bind_int(update, 1, edit.position);
    if (edit.kind % 8 == 1)
        sqlite3_bind_text(update, 2, TEXTS[edit.value % COUNT_OF(TEXTS)], -1, SQLITE_STATIC);
    else
        sqlite3_bind_int64(update, 2, (sqlite3_int64)number_of(edit.value));
    sqlite3_step(update);
    sqlite3_finalize(update);
}

static void edit_column(Store *store, ColumnId id, const Edit *edits, size_t count) {
    const Values *old = &original.columns[id];
    uint64_t *values = memory_new(old->count + 1, sizeof *values);
    for (size_t i = 0; i < old->count; i++) values[i] = old->items[i];
    size_t length = old->count;
    for (const Edit *edit = edits; edit < edits + count; edit++) {
        if (edit->kind % 2 || edit->target % COLUMN_COUNT != id) continue;
        size_t position = (edit->position + (size_t)edit->kind / 2 % 4 * 256) % (old->count + 1);
        values[position] = number_of(edit->value);
        if (edit->kind == 0) length = position + 1;
    }
    column_write(store, id, values, sizeof *values, length);
    free(values);
}

static void forge_index(const Edit *edits, size_t count) {
    fuzz_write(FUZZ_INDEX ".original", original.bytes, (size_t)original.size);
    Error error;
    Store *store = store_create(FUZZ_INDEX, &error);
    sqlite3 *database = store_database(store);
    sqlite3_exec(database, "COMMIT; ATTACH '" FUZZ_INDEX ".original' AS original; BEGIN", NULL, NULL, NULL);
    sqlite3_stmt *copy = store_select(
        store,
        "SELECT printf('INSERT INTO main.%s SELECT * FROM original.%s', name, name) FROM original.seals");
    while (store_next(store, copy))
        store_accept(store, sqlite3_exec(database, store_text(copy, 0), NULL, NULL, NULL));
    for (const Edit *edit = edits; edit < edits + count; edit++)
        if (edit->kind % 2) edit_table(database, *edit);
    for (ColumnId id = 0; id < COLUMN_COUNT; id++) edit_column(store, id, edits, count);
    store_seal(store);
    if (!store_commit(store, &error)) abort();
    store_close(store);
    remove(FUZZ_INDEX ".original");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!original.bytes) remember_original();
    if (size < 2) return 0;
    forge_index((const Edit *)(data + 2), MIN((size - 2) / sizeof(Edit), MOST_EDITS));
    const Values *addresses = &original.columns[COLUMN_ADDRESS];
    fuzz_ask(FUZZ_INDEX, "jvm", addresses->items[data[1] % addresses->count], data[0]);
    return 0;
}
