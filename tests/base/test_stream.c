#include "base/memory.h"
#include "base/stream.h"
#include "tests/support/unit.h"

#include <isa-l/igzip_lib.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

enum { SIZE = 1 << 20 };

static uint8_t plain[SIZE], packed[2 * SIZE], unpacked[SIZE + 1];

static size_t pack_half(StreamCompression compression, uint8_t *from, uint8_t *to) {
    if (compression == STREAM_PLAIN) return (size_t)((uint8_t *)mempcpy(to, from, SIZE / 2) - to);
    if (compression == STREAM_ZSTD) return ZSTD_compress(to, SIZE, from, SIZE / 2, 1);
    static struct isal_zstream gzip;
    isal_deflate_stateless_init(&gzip);
    gzip.gzip_flag = IGZIP_GZIP;
    gzip.next_in = from;
    gzip.avail_in = SIZE / 2;
    gzip.next_out = to;
    gzip.avail_out = SIZE;
    assert_int_equal(isal_deflate_stateless(&gzip), COMP_OK);
    return gzip.total_out;
}

// Packs letters, which compress to more than one input buffer, as two members.
static size_t pack(StreamCompression compression) {
    uint32_t seed = 1;
    for (size_t i = 0; i < SIZE; i++)
        plain[i] = (uint8_t)('a' + ((seed = seed * 1664525 + 1013904223) >> 28));
    size_t first = pack_half(compression, plain, packed);
    return first + pack_half(compression, plain + SIZE / 2, packed + first);
}

typedef struct {
    bool ok, truncated;
    size_t size;
    StreamCompression compression;
    uint64_t consumed;
    Error error;
} Outcome;

static Outcome unpack(size_t packed_size, size_t step) {
    int file = memfd_create("stream", 0);
    assert_int_equal(write(file, packed, packed_size), packed_size);
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", file);
    Outcome outcome = {.ok = true};
    Stream *stream = stream_open(path, &outcome.error);
    assert_non_null(stream);
    for (size_t count = step; outcome.ok && count == step; outcome.size += count)
        outcome.ok = stream_read(stream, unpacked + outcome.size, MIN(step, sizeof unpacked - outcome.size),
                                 &count, &outcome.error);
    outcome.truncated = stream_truncated(stream);
    outcome.compression = stream_compression(stream);
    outcome.consumed = stream_consumed(stream);
    stream_close(stream);
    close(file);
    return outcome;
}

static void delivers_every_byte_in_steps_of_any_size(void **state) {
    (void)state;
    const size_t steps[] = {61, 4096, SIZE};
    for (StreamCompression compression = STREAM_PLAIN; compression <= STREAM_ZSTD; compression++) {
        size_t size = pack(compression);
        for (size_t i = 0; i < COUNT_OF(steps); i++) {
            Outcome outcome = unpack(size, steps[i]);
            assert_true(outcome.ok && !outcome.truncated);
            assert_int_equal(outcome.compression, compression);
            assert_int_equal(outcome.consumed, size);
            assert_int_equal(outcome.size, SIZE);
            assert_memory_equal(unpacked, plain, SIZE);
        }
    }
}

static void tells_a_cut_from_damage(void **state) {
    (void)state;
    for (StreamCompression compression = STREAM_GZIP; compression <= STREAM_ZSTD; compression++) {
        size_t size = pack(compression);
        Outcome cut = unpack(size * 7 / 8, SIZE);
        assert_true(cut.ok && cut.truncated);
        assert_in_range(cut.size, SIZE / 2 + 1, SIZE - 1);
        assert_memory_equal(unpacked, plain, cut.size);
        assert_true(unpack(size - 1, 4096).truncated);

        memset(packed + size, 'x', 16);
        Outcome damaged = unpack(size + 16, 4096);
        assert_false(damaged.ok);
        assert_non_null(strstr(damaged.error.message, "damaged near byte"));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(delivers_every_byte_in_steps_of_any_size),
                                       cmocka_unit_test(tells_a_cut_from_damage)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
