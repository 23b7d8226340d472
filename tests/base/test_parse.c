#include "base/memory.h"
#include "base/parse.h"
#include "tests/support/unit.h"

static void reads_sizes(void **state) {
    (void)state;
    static const struct {
        const char *text;
        uint64_t bytes;
    } CASES[] = {{"0", 0},
                 {"12 B", 12},
                 {"512k", 524288},
                 {"64MiB", 67108864},
                 {"1.5 GB", 1610612736},
                 {"2t", 2199023255552}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        uint64_t bytes;
        assert_true(parse_bytes(CASES[i].text, &bytes));
        assert_int_equal(bytes, CASES[i].bytes);
    }
}

static void reads_times(void **state) {
    (void)state;
    static const struct {
        const char *text;
        double seconds;
    } CASES[] = {{"0", 0},      {"200ms", 0.2}, {"1.5 S", 1.5}, {"5m", 300},
                 {"5min", 300}, {"2h", 7200},   {"1d", 86400}};
    double seconds;
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        assert_true(parse_seconds(CASES[i].text, &seconds));
        assert_true(seconds == CASES[i].seconds);
    }
    assert_false(parse_seconds("30", &seconds));
    assert_false(parse_seconds("1,5s", &seconds));
}

static void refuses_what_is_no_number(void **state) {
    (void)state;
    static const char *const CASES[] = {
        "", "MB", "-1", "1,5GB", "1e3", "0x10", "5ib", "5 MBs", "99999999999999999999"};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        uint64_t number;
        assert_false(parse_bytes(CASES[i], &number));
        assert_false(parse_count(CASES[i], &number));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(reads_sizes), cmocka_unit_test(reads_times),
                                       cmocka_unit_test(refuses_what_is_no_number)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
