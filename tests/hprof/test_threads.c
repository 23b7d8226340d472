// Threads that share a packed dump, each with its own window, read the right bytes in any order.
#include "base/workers.h"
#include "hprof/open.h"
#include "hprof/seek_table.h"
#include "tests/fuzz/packing.h"
#include "tests/support/unit.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define DUMP "threads.hprof"
#define TABLE "threads.seek"

enum { PLAIN_BYTES = 12 << 20, THREADS = 4, READS = 200, MOST_READ_BYTES = 300000 };

typedef struct {
    const HprofFile *file;
    const Bytes *plain;
    atomic_uint right_reads;
} Readers;

static void read_at_random(void *context, size_t task, unsigned worker) {
    (void)worker;
    Readers *readers = context;
    HprofWindow window = {.file = readers->file};
    uint64_t random = task;
    for (size_t i = 0; i < READS; i++) {
        random = random * 6364136223846793005U + 1442695040888963407U;
        // The first thread reads in order, which makes the unpacker work ahead.
        size_t size = (random >> 20) % MOST_READ_BYTES + 1,
               offset = (task == 0 ? i * PLAIN_BYTES / READS : random >> 33) % (PLAIN_BYTES - size);
        const uint8_t *bytes = hprof_window_at(&window, offset, size);
        readers->right_reads += bytes && memcmp(bytes, readers->plain->items + offset, size) == 0;
    }
    hprof_window_destroy(&window);
}

static void check_packing(const Bytes *plain, StreamCompression compression, size_t member_bytes) {
    Bytes packed = {0};
    for (size_t at = 0; at < PLAIN_BYTES; at += member_bytes)
        bytes_add_packed(&packed, compression, plain->items + at, member_bytes);
    FILE *stream = fopen(DUMP, "w");
    assert_int_equal(fwrite(packed.items, packed.count, 1, stream), 1);
    fclose(stream);
    free(packed.items);
    // The first round unpacks all of it and makes the table, which the second uses.
    for (int round = 0; round < 2; round++) {
        Error error;
        HprofFile *file = hprof_file_open(DUMP, (HprofAccess){".", TABLE, round == 1, 2, 0}, &error);
        assert_int_equal(file->unpacker != NULL, round);
        Readers readers = {.file = file, .plain = plain};
        workers_run(THREADS, THREADS, read_at_random, &readers);
        assert_int_equal(readers.right_reads, THREADS * READS);
        hprof_file_close(file);
    }
    unlink(DUMP);
    unlink(TABLE);
}

static void threads_share_a_packed_dump(void **state) {
    (void)state;
    Bytes plain = {0};
    bytes_add_filler(&plain, PLAIN_BYTES);
    for (StreamCompression compression = STREAM_GZIP; compression <= STREAM_ZSTD; compression++) {
        check_packing(&plain, compression, SHORTEST_STRETCH);
        check_packing(&plain, compression, PLAIN_BYTES / 3);
        check_packing(&plain, compression, PLAIN_BYTES);
    }
    free(plain.items);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(threads_share_a_packed_dump)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
