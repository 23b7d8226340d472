#include "base/output.h"
#include "tests/support/unit.h"

#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static char folder[] = "/tmp/heapsift-output-XXXXXX";
static Output output;
static Error error;

static void begin(const char *path, unsigned flags, const char *text) {
    assert_true(output_open(&output, path, flags, &error));
    fputs(text, output.stream);
    fflush(output.stream);
}

// The folder holds `files` names, and "out" holds `text`.
static void expect(size_t files, const char *text) {
    glob_t found;
    assert_int_equal(glob("*", 0, NULL, &found), 0);
    assert_int_equal(found.gl_pathc, files);
    globfree(&found);
    char content[16] = "";
    FILE *file = fopen("out", "r");
    assert_non_null(fgets(content, sizeof content, file));
    fclose(file);
    assert_string_equal(content, text);
}

static int write_old_file(void **state) {
    (void)state;
    unlink("out");
    begin("out", 0, "old");
    return !output_commit(&output, &error);
}

static void replaces_only_on_commit(void **state) {
    for (unsigned flags = 0; flags <= OUTPUT_NAMED; flags += OUTPUT_NAMED) {
        write_old_file(state);
        begin("out", flags, "dropped");
        output_discard(&output);
        expect(1, "old");
        begin("out", flags | OUTPUT_PRIVATE, "new");
        assert_true(output_commit(&output, &error));
        expect(1, "new");
        struct stat status;
        assert_int_equal(stat("out", &status), 0);
        assert_int_equal(status.st_mode & 0777, 0600);
    }
}

static void die_while_writing(unsigned flags, int signal_number) {
    pid_t child = fork();
    if (child == 0) {
        begin("out", flags, "half");
        raise(signal_number);
        _exit(0);
    }
    int status;
    waitpid(child, &status, 0);
    assert_true(WIFSIGNALED(status));
}

static void a_dead_writer_leaves_nothing_behind(void **state) {
    (void)state;
    die_while_writing(OUTPUT_NAMED, SIGTERM);
    expect(1, "old");
    die_while_writing(0, SIGKILL);
    die_while_writing(OUTPUT_NAMED, SIGKILL);
    expect(2, "old");
    begin("out", 0, "new");
    assert_true(output_commit(&output, &error));
    expect(1, "new");
}

static void a_failed_write_keeps_the_old_file(void **state) {
    (void)state;
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, usual.rlim_max});
    begin("out", 0, "more than fits");
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_false(output_commit(&output, &error));
    assert_int_equal(error.kind, ERROR_ENVIRONMENT);
    assert_non_null(strstr(error.message, "out: File too large"));
    expect(1, "old");
}

static void writes_through_a_link(void **state) {
    (void)state;
    assert_int_equal(symlink("out", "link"), 0);
    begin("link", 0, "new");
    assert_true(output_commit(&output, &error));
    assert_true(output_same_file("link", "out"));
    expect(2, "new");
    unlink("link");
}

static void writes_a_pipe_directly(void **state) {
    (void)state;
    int ends[2];
    char path[32], received[8] = "";
    assert_int_equal(pipe(ends), 0);
    snprintf(path, sizeof path, "/dev/fd/%d", ends[1]);
    begin(path, 0, "piped");
    assert_true(output_commit(&output, &error));
    assert_int_equal(read(ends[0], received, sizeof received), 5);
    assert_string_equal(received, "piped");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(replaces_only_on_commit),
        cmocka_unit_test_setup(a_dead_writer_leaves_nothing_behind, write_old_file),
        cmocka_unit_test_setup(a_failed_write_keeps_the_old_file, write_old_file),
        cmocka_unit_test_setup(writes_through_a_link, write_old_file),
        cmocka_unit_test(writes_a_pipe_directly),
    };
    if (!mkdtemp(folder) || chdir(folder) != 0) return 1;
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    unlink("out");
    rmdir(folder);
    return failures;
}
