#include "tests/fuzz/packing.h"

#include "hprof/open.h"
#include "tests/fuzz/fuzz.h"

#include <isa-l/igzip_lib.h>
#include <stdio.h>
#include <string.h>
#include <zstd.h>

void bytes_add(Bytes *bytes, const void *more, size_t count) {
    if (count == 0) return;
    ARRAY_RESERVE(bytes, count);
    memcpy(bytes->items + bytes->count, more, count);
    bytes->count += count;
}

void bytes_add_filler(Bytes *bytes, size_t count) {
    static const char HEADER[HPROF_HEADER_BYTES] = HPROF_MAGIC "2\0\0\0\0\10";
    size_t end = bytes->count + count;
    bytes_add(bytes, HEADER, sizeof HEADER);
    for (size_t line[500] = {0}; bytes->count < end; bytes_add(bytes, line, sizeof line))
        line[0] = bytes->count;
    bytes->count = end;
}

void bytes_add_packed(Bytes *bytes, StreamCompression compression, const uint8_t *plain, size_t count) {
    size_t room = ZSTD_compressBound(count) + BUFSIZ;
    ARRAY_RESERVE(bytes, room);
    uint8_t *packed = bytes->items + bytes->count;
    if (compression == STREAM_ZSTD) {
        bytes->count += ZSTD_compress(packed, room, plain, count, 1);
        return;
    }
    static struct isal_zstream gzip;
    isal_deflate_stateless_init(&gzip);
    gzip.gzip_flag = IGZIP_GZIP;
    gzip.next_in = (uint8_t *)plain;
    gzip.avail_in = (uint32_t)count;
    gzip.next_out = packed;
    gzip.avail_out = (uint32_t)room;
    if (isal_deflate_stateless(&gzip) != COMP_OK) fuzz_fail("cannot pack");
    bytes->count += gzip.total_out;
}

HprofFile *packing_open(bool wants_little, unsigned threads) {
    Error error;
    HprofFile *file =
        hprof_file_open(FUZZ_DUMP, (HprofAccess){".", FUZZ_INPUT, wants_little, threads, 0}, &error);
    if (!file && error.kind != ERROR_INPUT) fuzz_fail(error.message);
    return file;
}

bool packing_read(const HprofFile *file, uint64_t offset, size_t count, const Bytes *expected) {
    if (expected && file->size != expected->count) fuzz_fail("the size is wrong");
    offset %= file->size;
    count = MIN(count, file->size - offset);
    HprofWindow window = {.file = file};
    const uint8_t *bytes = hprof_window_at(&window, offset, count);
    if (!bytes && window.failure.kind != ERROR_INPUT) fuzz_fail(window.failure.message);
    if (bytes && expected && memcmp(bytes, expected->items + offset, count) != 0)
        fuzz_fail("the bytes are wrong");
    hprof_window_destroy(&window);
    return bytes != NULL;
}
