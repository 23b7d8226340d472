// The stand-ins against glibc's own functions, and the sort of long arrays against qsort().
#include "base/long_array.h"
#include "base/os_stand_ins.h"
#include "tests/support/unit.h"

#include <errno.h>

#undef memrchr
#undef strverscmp

static void strings_as_in_glibc(void **state) {
    (void)state;
    static const char *const NAMES[] = {"",          "gc.log",    "gc.log.0",   "gc.log.1",        "gc.log.9",
                                        "gc.log.10", "gc.log.19", "gc.log.100", "gc2.log",         "gc12.log",
                                        "gc-08",     "gc-09",     "gc-10",      "gc.log.1.current"};
    for (const char *const *left = NAMES; left < NAMES + COUNT_OF(NAMES); left++) {
        assert_ptr_equal(stand_in_memrchr(*left, 'g', strlen(*left)), memrchr(*left, 'g', strlen(*left)));
        for (const char *const *right = NAMES; right < NAMES + COUNT_OF(NAMES); right++)
            assert_int_equal(COMPARE(stand_in_strverscmp(*left, *right), 0),
                             COMPARE(strverscmp(*left, *right), 0));
    }
}

static int compare_numbers(const void *left, const void *right) {
    return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

static int compare_in_direction(const void *left, const void *right, void *direction) {
    return *(const int *)direction * compare_numbers(left, right);
}

static void two_sorts_agree(void **state) {
    (void)state;
    enum { COUNT = 70001 };
    LONG_ARRAY(uint32_t) rising = {0};
    for (uint32_t i = 0; i < COUNT; i++) LONG_ARRAY_PUSH(&rising, i * 2654435761U % 50000);
    static uint32_t falling[COUNT];
    memcpy(falling, rising.items, sizeof falling);
    LONG_ARRAY_SORT(&rising, compare_numbers);
    stand_in_qsort_r(falling, COUNT, sizeof *falling, compare_in_direction, &(int){-1});
    for (size_t i = 0; i < COUNT; i++) assert_int_equal(rising.items[i], falling[COUNT - 1 - i]);
    pages_free(rising.items);
}

static void a_blocked_signal_is_taken_once(void **state) {
    (void)state;
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGUSR1);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    raise(SIGUSR1);
    assert_int_equal(stand_in_sigtimedwait(&signals, NULL, &(struct timespec){0}), SIGUSR1);
    assert_int_equal(stand_in_sigtimedwait(&signals, NULL, &(struct timespec){0}), -1);
    assert_int_equal(errno, EAGAIN);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(strings_as_in_glibc),
                                       cmocka_unit_test(two_sorts_agree),
                                       cmocka_unit_test(a_blocked_signal_is_taken_once)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
