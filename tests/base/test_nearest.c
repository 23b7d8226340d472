#include "base/memory.h"
#include "base/nearest.h"
#include "tests/support/unit.h"

static const char *nearest_to(const char *word) {
    static const char *const NAMES[] = {"analyze", "histogram",         "gc",
                                        "paths",   "java.util.HashMap", "java.util.HashSet"};
    Nearest nearest = {.word = word};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) nearest_offer(&nearest, NAMES[i]);
    return nearest.name;
}

static void finds_what_was_meant(void **state) {
    (void)state;
    assert_string_equal(nearest_to("analyse"), "analyze");
    assert_string_equal(nearest_to("ptahs"), "paths");
    assert_string_equal(nearest_to("histo"), "histogram");
    assert_string_equal(nearest_to("hashset"), "java.util.HashSet");
    assert_string_equal(nearest_to("java.utl.HashMpa"), "java.util.HashMap");
}

static void offers_nothing_for_a_stranger(void **state) {
    (void)state;
    assert_null(nearest_to("threads"));
    assert_null(nearest_to(""));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(finds_what_was_meant),
                                       cmocka_unit_test(offers_nothing_for_a_stranger)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
