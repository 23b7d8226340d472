#include "analyzer/diagnose/observations.h"

#include <string.h>

#define SEEN(id, name, since) {name, since},
static const struct {
    const char *name;
    uint64_t since;
} STORED[OBSERVATION_COUNT] = {OBSERVATIONS(SEEN)};

// Above any size or count, and safe to turn into an integer.
static const double MOST = 1e18;

Observations observations_none(void) {
    Observations seen;
    for (ObservationId id = 0; id < OBSERVATION_COUNT; id++) seen.of[id] = (Observation){.subject = ""};
    return seen;
}

void observations_save(const Observations *seen, uint32_t suspect, Store *store) {
    sqlite3_stmt *insert = store_prepare(store, "INSERT INTO facts VALUES (?, ?, ?, ?)");
    for (ObservationId id = 0; id < OBSERVATION_COUNT; id++)
        if (seen->of[id].is_known)
            store_run(store, insert, "utdt", suspect, STORED[id].name, seen->of[id].value,
                      seen->of[id].subject);
    sqlite3_finalize(insert);
}

void observations_load(Observations *seen, uint32_t suspect, uint64_t version, Store *store, Arena *arena) {
    sqlite3_stmt *row = store_select(store, "SELECT name, value, subject FROM facts WHERE suspect = ?");
    if (row) sqlite3_bind_int64(row, 1, suspect);
    while (store_next(store, row)) {
        double value = sqlite3_column_double(row, 1);
        for (ObservationId id = 0; id < OBSERVATION_COUNT; id++)
            if (!seen->of[id].is_known && STORED[id].since <= version && version <= FACTS_VERSION &&
                strcmp(STORED[id].name, store_text(row, 0)) == 0)
                observe(seen, id, value < MOST ? value : MOST, arena_text(arena, store_text(row, 2)));
    }
}
