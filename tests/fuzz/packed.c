// Any gzip or zstd file must give what a plain read of its stream gives, whether it is unpacked on threads or
// by way of a seek table. Random bytes would only try the libraries and the checksums, so the input is a list
// of steps that put members together and then damage them.
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/packing.h"

#include "hprof/open.h"
#include "hprof/seek_table.h"

#include <stdio.h>
#include <string.h>

enum { MOST_STEPS = 12, MOST_PLAIN_BYTES = 6 << 20 };

typedef struct {
    uint8_t kind, position, value;
} Step;

static const size_t SIZES[] = {
    0, 40, 4096, 70000, SHORTEST_STRETCH - 1, SHORTEST_STRETCH, 300000, 1 << 20, LONGEST_STRETCH, 2200000};
enum { DECOY = COUNT_OF(SIZES), MEMBER_COUNT };

// The last is noise around the second, so the packer stores it, and it holds what looks like a member's end.
static void make_members(Bytes *members, StreamCompression compression) {
    Bytes plain = {0};
    for (size_t i = 0; i < COUNT_OF(SIZES); i++) {
        plain.count = 0;
        bytes_add_filler(&plain, SIZES[i]);
        bytes_add_packed(&members[i], compression, plain.items, plain.count);
    }
    plain.count = HPROF_HEADER_BYTES;
    for (uint32_t i = 0, seed = 1; i < 20000; i++)
        ARRAY_PUSH(&plain, (uint8_t)((seed = seed * 1664525 + 1) >> 24));
    bytes_add(&plain, (uint8_t[]){0, 0, 8, 0}, 4);
    bytes_add(&plain, members[1].items, members[1].count);
    bytes_add_packed(&members[DECOY], compression, plain.items, plain.count);
    free(plain.items);
}

static void put_together(Bytes *packed, const Bytes *members, const Step *steps, size_t count) {
    size_t planned = 0, last_start = 0;
    for (const Step *step = steps; step < steps + count; step++) {
        size_t member = step->value % MEMBER_COUNT, size = member == DECOY ? 0 : SIZES[member];
        // Headers and trailers are what matters, so positions count from either end of the last member.
        size_t at =
            step->position < 128 ? last_start + step->position : packed->count - (256 - step->position);
        switch (step->kind % 16) {
        case 0: ARRAY_PUSH(packed, step->value); break;
        case 1: packed->count = MIN(at, packed->count); break;
        case 2:
            if (at < packed->count) packed->items[at] = step->value;
            break;
        default:
            if ((planned += size) > MOST_PLAIN_BYTES) break;
            last_start = packed->count;
            bytes_add(packed, members[member].items, members[member].count);
        }
    }
}

static bool read_plainly(Bytes *plain) {
    Error error;
    Stream *stream = stream_open(FUZZ_DUMP, &error);
    bool ok = true;
    plain->count = 0;
    for (size_t count = 1; ok && count > 0; plain->count += count) {
        ARRAY_RESERVE(plain, SHORTEST_STRETCH);
        ok = stream_read(stream, plain->items + plain->count, SHORTEST_STRETCH, &count, &error);
    }
    stream_close(stream);
    return ok;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static Bytes members[STREAM_ZSTD + 1][MEMBER_COUNT], header, packed, plain;
    if (size < 2) return 0;
    StreamCompression compression = data[0] % 4 ? STREAM_GZIP : STREAM_ZSTD;
    if (!members[compression]->items) make_members(members[compression], compression);
    if (!header.items) bytes_add_filler(&header, HPROF_HEADER_BYTES);
    packed.count = 0;
    bytes_add(&packed, members[compression][1].items, members[compression][1].count);
    put_together(&packed, members[compression], (const Step *)(data + 2),
                 MIN((size - 2) / sizeof(Step), MOST_STEPS));
    fuzz_write(FUZZ_DUMP, packed.items, packed.count);
    remove(FUZZ_INPUT);

    bool is_sound = read_plainly(&plain);
    HprofFile *file = packing_open(data[0] & 4, data[0] & 8 ? 2 : 1);
    if (file && !is_sound && file->damage.cause == HPROF_SOUND && file->extra_bytes == 0)
        fuzz_fail("damage went unnoticed");
    if (!file && is_sound && plain.count >= SIZES[1] && memcmp(plain.items, header.items, header.count) == 0)
        fuzz_fail("a sound file was refused");
    if (!file) return 0;
    // Of a damaged file, the start is kept.
    if (file->damage.cause != HPROF_SOUND) plain.count = MIN(plain.count, file->size);
    if (file->damage.cause == HPROF_BAD_PACKING_EARLIER) {
        hprof_file_close(file);
        return 0;
    }
    for (size_t offset = 0; offset < plain.count; offset += STRIPE_BYTES - 1)
        if (!packing_read(file, offset, STRIPE_BYTES - 1, &plain)) fuzz_fail("the copy cannot be read");
    hprof_file_close(file);
    file = packing_open(true, 1);
    if (!file || !packing_read(file, plain.count * data[1] / 256, 70000, &plain))
        fuzz_fail("the seek table is of no use");
    hprof_file_close(file);
    return 0;
}
