#include "analyzer/diagnose/facts.h"

#include <string.h>

#define FACT_NAME(id, name) name,
static const char *const NAMES[FACT_COUNT] = {FACTS(FACT_NAME)};

// Above any size or count, and safe to turn into an integer.
static const double MOST = 1e18;

Facts facts_none(void) {
    Facts facts;
    for (FactId id = 0; id < FACT_COUNT; id++) facts_set(&facts, id, 0, NULL);
    return facts;
}

void facts_save(const Facts *facts, uint32_t suspect, Store *store) {
    sqlite3_stmt *insert = store_prepare(store, "INSERT INTO facts VALUES (?, ?, ?, ?)");
    for (FactId id = 0; id < FACT_COUNT; id++)
        if (facts->of[id].value > 0)
            store_run(store, insert, "utdt", suspect, NAMES[id], facts->of[id].value, facts->of[id].subject);
    sqlite3_finalize(insert);
}

void facts_load(Facts *facts, uint32_t suspect, Store *store, Arena *arena) {
    *facts = facts_none();
    sqlite3_stmt *row = store_prepare(store, "SELECT name, value, subject FROM facts WHERE suspect = ?");
    if (row) sqlite3_bind_int64(row, 1, suspect);
    while (store_next(store, row)) {
        double value = sqlite3_column_double(row, 1);
        for (FactId id = 0; id < FACT_COUNT; id++)
            if (strcmp(NAMES[id], store_text(row, 0)) == 0 && value > 0)
                facts_set(facts, id, value < MOST ? value : MOST, arena_text(arena, store_text(row, 2)));
    }
}
