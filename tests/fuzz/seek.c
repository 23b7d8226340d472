// A damaged seek table must give the right bytes or an input error. One that is forged, with its checksum
// made good, must at least do no harm. The input is a list of edits to a true table.
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/packing.h"

#include "hprof/open.h"
#include "hprof/seek_table.h"

#include <stdio.h>

enum { PLAIN_BYTES = LONGEST_STRETCH + 200000, MOST_EDITS = 8 };

typedef struct {
    uint8_t target, position, value;
} Edit;

static const struct {
    StreamCompression compression;
    size_t member_bytes;
} PACKINGS[] = {{STREAM_GZIP, SHORTEST_STRETCH},
                {STREAM_GZIP, PLAIN_BYTES},
                {STREAM_ZSTD, SHORTEST_STRETCH},
                {STREAM_ZSTD, PLAIN_BYTES}};

typedef struct {
    Bytes packed;
    SeekTable table;
} Original;

static void make_original(Original *original, size_t packing, const Bytes *plain) {
    size_t step = PACKINGS[packing].member_bytes;
    for (size_t at = 0; at < plain->count; at += step)
        bytes_add_packed(&original->packed, PACKINGS[packing].compression, plain->items + at,
                         MIN(step, plain->count - at));
    fuzz_write(FUZZ_DUMP, original->packed.items, original->packed.count);
    seek_table_remove(FUZZ_INPUT);
    hprof_file_close(packing_open(true, 1));
    if (!seek_table_load(&original->table, FUZZ_INPUT, FUZZ_DUMP)) fuzz_fail("no table was kept");
}

// Changes one byte of a number.
static void forge(SeekTable *table, Edit edit) {
    uint8_t *stretch = (uint8_t *)&table->stretches.items[edit.target / 4 % table->stretches.count];
    if (edit.target % 4 == 0)
        ((uint8_t *)&table->size)[edit.position % sizeof table->size] = edit.value;
    else if (edit.target == 1)
        table->stretches.count = 1 + edit.value % table->stretches.count;
    else
        stretch[edit.position % sizeof(Stretch)] = edit.value;
}

static void write_table(const SeekTable *original, const Edit *edits, size_t count) {
    SeekTable table = seek_table_create(FUZZ_DUMP);
    for (size_t i = 0; i < original->stretches.count; i++)
        seek_table_add(&table, original->stretches.items[i]);
    table.size = original->size;
    for (size_t i = 0; i < count; i++) forge(&table, edits[i]);
    remove(FUZZ_INPUT);
    seek_table_save(&table, FUZZ_INPUT);
    seek_table_destroy(&table);
}

static void damage_table(const Edit *edits, size_t count) {
    Error error;
    size_t size;
    char *bytes = stream_read_whole(FUZZ_INPUT, SIZE_MAX, "a table", &size, &error);
    for (const Edit *edit = edits; edit < edits + count && size > 0; edit++) {
        size_t at = size - 1 - ((size_t)edit->target << 8 | edit->position) % size;
        bytes[at] = (char)edit->value;
        if (edit->value == '|') size = at;
    }
    fuzz_write(FUZZ_INPUT, bytes, size);
    free(bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static Bytes plain;
    static Original originals[COUNT_OF(PACKINGS)];
    if (size < 3) return 0;
    if (!plain.items) {
        bytes_add_filler(&plain, PLAIN_BYTES);
        for (size_t i = 0; i < COUNT_OF(PACKINGS); i++) make_original(&originals[i], i, &plain);
    }
    const Original *original = &originals[data[0] % COUNT_OF(PACKINGS)];
    const Edit *edits = (const Edit *)(data + 3);
    size_t count = MIN((size - 3) / sizeof(Edit), MOST_EDITS);
    bool is_forged = data[0] & 4;
    fuzz_write(FUZZ_DUMP, original->packed.items, original->packed.count);
    write_table(&original->table, edits, is_forged ? count : 0);
    if (!is_forged) damage_table(edits, count);
    HprofFile *file = packing_open(true, 1);
    if (!file) fuzz_fail("a sound dump was refused");
    packing_read(file, file->size / 256 * data[1], 1 + (size_t)data[2] * data[2] * 20,
                 is_forged ? NULL : &plain);
    hprof_file_close(file);
    return 0;
}
