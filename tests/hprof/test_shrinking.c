// A dump that shrinks after it was opened gives an error, wherever the cut falls.
#include "analyzer/graph/build.h"
#include "hprof/open.h"
#include "tests/graph/sample.h"
#include "tests/support/unit.h"

#include <string.h>
#include <unistd.h>

static void a_dump_that_shrinks_is_refused(void **state) {
    (void)state;
    char path[] = "/tmp/heapsift-shrinking-XXXXXX";
    close(mkstemp(path));
    Sample sample = sample_create(0);
    sample_add_random(&sample, 2000);
    for (uint64_t tenths = 0; tenths < 10; tenths++) {
        sample_write(&sample, ADDRESSES_SORTED, path);
        Error error;
        HprofFile *file = hprof_file_open(path, (HprofAccess){.scratch_folder = "."}, &error);
        assert_int_equal(truncate(path, (off_t)(file->size * tenths / 10)), 0);
        Store *store = store_create(NULL, &error);
        assert_false(graph_build(file, &(BuildOptions){.threads = 2}, store, &error));
        assert_int_equal(error.kind, ERROR_INPUT);
        assert_non_null(strstr(error.message, "shrank while it was read"));
        store_close(store);
        hprof_file_close(file);
    }
    sample_destroy(&sample);
    unlink(path);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_dump_that_shrinks_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
