// Whichever allocation of the extension fails, its host gets an error, goes on, and can close the connection.
#include "analyzer/index/index.h"
#include "tests/graph/sample.h"
#include "tests/support/unit.h"

#include <sqlite3.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

int sqlite3_heapsift_init(sqlite3 *database, char **message, const sqlite3_api_routines *api);

// The linker sends heapsift's allocations here, and not those of SQLite.
// NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp)
void *__real_calloc(size_t count, size_t size);
void *__real_reallocarray(void *memory, size_t count, size_t size);
void *__wrap_calloc(size_t count, size_t size);
void *__wrap_reallocarray(void *memory, size_t count, size_t size);
const char *__asan_default_options(void);

static atomic_long allocations_left;

void *__wrap_calloc(size_t count, size_t size) {
    return --allocations_left == 0 ? NULL : __real_calloc(count, size);
}

void *__wrap_reallocarray(void *memory, size_t count, size_t size) {
    return --allocations_left == 0 ? NULL : __real_reallocarray(memory, count, size);
}

// An abandoned call leaks its local allocations by design.
const char *__asan_default_options(void) {
    return "detect_leaks=0";
}
// NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp)

#define DUMP "exhaustion.hprof"

static const char QUERIES[] =
    "SELECT class, count(*) FROM objects GROUP BY class, shallow;"
    "SELECT count(*) FROM objects o JOIN refs r ON r.target = o.address WHERE o.retained > 100 GROUP BY via;"
    "SELECT count(*), sum(size(address)), count(string(address)) FROM instances('*');"
    "SELECT count(*) FROM (SELECT '*' p UNION SELECT 'j*'), instances(p);"
    "SELECT count(via) FROM (SELECT address a FROM objects ORDER BY retained DESC LIMIT 9), retained_set(a) "
    "s,"
    " root_path(s.address);"
    "SELECT count(*) FROM objects o, entries(o.address)";

static const sqlite3_api_routines *routines;

static int keep_routines(sqlite3 *database, char **message, const sqlite3_api_routines *api) {
    (void)database, (void)message;
    routines = api;
    return SQLITE_OK;
}

// Returns whether that many allocations were made.
static bool fail_allocation(long number) {
    sqlite3 *database;
    char *message = NULL;
    assert_int_equal(sqlite3_open_v2(DUMP INDEX_SUFFIX, &database, SQLITE_OPEN_READONLY, NULL), SQLITE_OK);
    allocations_left = number;
    int status = sqlite3_heapsift_init(database, &message, routines);
    if (status == SQLITE_OK) status = sqlite3_exec(database, QUERIES, NULL, NULL, &message);
    bool has_failed = allocations_left <= 0;
    allocations_left = 0;
    if (has_failed) {
        assert_non_null(message);
        assert_non_null(strstr(message, "out of memory"));
        assert_int_not_equal(sqlite3_exec(database, QUERIES, NULL, NULL, NULL), SQLITE_OK);
    } else {
        assert_string_equal(message ? message : "", "");
    }
    assert_true(sqlite3_get_autocommit(database));
    assert_int_equal(sqlite3_exec(database, "SELECT count(*) FROM main.classes", NULL, NULL, NULL),
                     SQLITE_OK);
    sqlite3_free(message);
    assert_int_equal(sqlite3_close(database), SQLITE_OK);
    return has_failed;
}

static void each_allocation_may_fail(void **state) {
    (void)state;
    Sample sample = sample_create(0);
    sample_add_random(&sample, 300);
    sample_write(&sample, ADDRESSES_SORTED, DUMP);
    sample_destroy(&sample);
    Error error;
    heap_close(index_open(DUMP, &(IndexOptions){.threads = 1}, &error));
    sqlite3_auto_extension((void (*)(void))keep_routines);
    long number = 1;
    while (fail_allocation(number)) number++;
    print_message("%ld allocations\n", number - 1);
    assert_true(number > 100);
    unlink(DUMP);
    unlink(DUMP INDEX_SUFFIX);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_allocation_may_fail)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
