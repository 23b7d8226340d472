#include "base/archive.h"
#include "base/memory.h"

#include <archive.h>
#include <archive_entry.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmocka.h>

enum { LARGE = 700000, TIME = 1700000000 };

static const char *const FILES[] = {"test.zip", "test.tar", "test.tar.gz", "test.tar.xz", "test.tar.bz2"};
static uint8_t noise[LARGE], buffer[LARGE + 1];

static void add(struct archive *writer, const char *path, unsigned type, size_t size) {
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, path);
    archive_entry_set_filetype(entry, type);
    archive_entry_set_size(entry, (la_int64_t)size);
    archive_entry_set_mtime(entry, TIME, 0);
    assert_int_equal(archive_write_header(writer, entry), ARCHIVE_OK);
    assert_int_equal(archive_write_data(writer, noise, size), size);
    archive_entry_free(entry);
}

static void write_archive(const char *path) {
    for (uint32_t i = 0, state = 1; i < LARGE; i++)
        noise[i] = (uint8_t)((state = state * 1664525 + 1013904223) >> 24);
    struct archive *writer = archive_write_new();
    assert_int_equal(archive_write_set_format_filter_by_ext(writer, path), ARCHIVE_OK);
    assert_int_equal(archive_write_open_filename(writer, path), ARCHIVE_OK);
    add(writer, "logs/", AE_IFDIR, 0);
    add(writer, "logs/._small", AE_IFREG, 10);
    add(writer, "logs/small", AE_IFREG, 100);
    add(writer, "logs/large", AE_IFREG, LARGE);
    assert_int_equal(archive_write_free(writer), ARCHIVE_OK);
}

// Reads both members, and returns how much of the large one there was.
static size_t read_archive(const char *path, bool is_cut) {
    Error error;
    size_t count;
    Stream *stream = stream_open(path, &error), *member;
    assert_true(stream_read(stream, buffer, ARCHIVE_SNIFF_BYTES, &count, &error));
    assert_true(archive_is_recognised(buffer, count));
    Archive *archive = archive_open(stream, buffer, count, &error);
    assert_non_null(archive);
    assert_true(archive_next(archive, &member, &error));
    assert_string_equal(archive_member_path(archive), "logs/small");
    assert_string_equal(stream_name(member) + strlen(path), ":logs/small");
    assert_int_equal(archive_member_time(archive), TIME);
    assert_true(archive_next(archive, &member, &error));
    assert_true(stream_read(member, buffer, sizeof buffer, &count, &error));
    assert_memory_equal(buffer, noise, count);
    assert_int_equal(stream_truncated(member), is_cut);
    assert_true(archive_next(archive, &member, &error));
    assert_null(member);
    assert_int_equal(archive_is_truncated(archive), is_cut);
    archive_close(archive);
    stream_close(stream);
    unlink(path);
    return count;
}

static void reads_the_regular_files_of_each_kind(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(FILES); i++) {
        write_archive(FILES[i]);
        assert_int_equal(read_archive(FILES[i], false), LARGE);
    }
}

static void delivers_what_a_cut_archive_has(void **state) {
    (void)state;
    // bzip2 comes last and is left out: its one block is lost whole.
    for (size_t i = 0; i + 1 < COUNT_OF(FILES); i++) {
        write_archive(FILES[i]);
        assert_int_equal(truncate(FILES[i], LARGE / 2), 0);
        assert_in_range(read_archive(FILES[i], true), LARGE / 4, LARGE / 2);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(reads_the_regular_files_of_each_kind),
                                       cmocka_unit_test(delivers_what_a_cut_archive_has)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
