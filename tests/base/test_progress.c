#include "base/progress.h"
#include "tests/support/unit.h"

#include <pty.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void read_until(int screen, char *shown, size_t size, const char *end) {
    for (size_t used = 0; !strstr(shown, end); used = strlen(shown))
        assert_true(read(screen, shown + used, size - used - 1) > 0);
}

static void only_long_work_shows_a_bar(void **state) {
    (void)state;
    int screen, terminal, usual = dup(STDERR_FILENO);
    assert_int_equal(openpty(&screen, &terminal, NULL, NULL, NULL), 0);
    setenv("TERM", "xterm", 1);
    unsetenv("COLUMNS");
    dup2(terminal, STDERR_FILENO);
    progress_enable();
    progress_begin("Quick", 1);
    progress_end();
    progress_begin("Reading", 200);
    progress_advance(50);
    char shown[65536] = "";
    read_until(screen, shown, sizeof shown, "Reading");
    progress_end();
    read_until(screen, shown, sizeof shown, "\r\033[K");
    dup2(usual, STDERR_FILENO);
    assert_non_null(strstr(shown, " 25%  Reading"));
    assert_null(strstr(shown, "Quick"));
}

int main(void) {
    alarm(60);
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_long_work_shows_a_bar)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
