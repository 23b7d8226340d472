#include "analyzer/gclog/table.h"
#include "tests/support/unit.h"

static int64_t ask(sqlite3 *database, const char *query) {
    sqlite3_stmt *statement;
    assert_int_equal(sqlite3_prepare_v2(database, query, -1, &statement, NULL), SQLITE_OK);
    assert_int_equal(sqlite3_step(statement), SQLITE_ROW);
    int64_t answer = sqlite3_column_int64(statement, 0);
    sqlite3_finalize(statement);
    return answer;
}

static void stores_replaces_and_keeps_on_failure(void **state) {
    (void)state;
    const char *log = GC_LOGS "/8-parallel-leak.log.gz", *no_log = GC_LOGS "/README.md";
    sqlite3 *database;
    Error error;
    assert_int_equal(sqlite3_open(":memory:", &database), SQLITE_OK);
    gc_summary_destroy(gc_summarize_into_table(database, &log, 1, &error));
    GcSummary *summary = gc_summarize_into_table(database, &log, 1, &error);
    assert_non_null(summary);
    assert_null(gc_summarize_into_table(database, &no_log, 1, &error));
    assert_int_equal(error.kind, ERROR_INPUT);

    assert_int_equal(ask(database, "SELECT count(*) FROM gc_events WHERE date LIKE '20%Z'"), summary->pauses);
    assert_int_equal(ask(database, "SELECT count(*) FROM gc_events WHERE event = 'full'"), summary->full_gcs);
    assert_int_equal(ask(database, "SELECT max(heap_before) FROM gc_events"), summary->heap.peak);
    assert_int_equal(ask(database, "SELECT count(requested) FROM gc_events"), 0);
    gc_summary_destroy(summary);
    assert_int_equal(sqlite3_close(database), SQLITE_OK);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(stores_replaces_and_keeps_on_failure)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
