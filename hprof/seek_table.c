// The file is a header and the stretches, in the machine's byte order.
#include "hprof/seek_table.h"

#include "base/output.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum { MAGIC_BYTES = 16 };
static const char MAGIC[MAGIC_BYTES] = "heapsift seek2\n", OLD_MAGIC[MAGIC_BYTES] = "heapsift seek\n";

typedef struct {
    char magic[MAGIC_BYTES];
    uint64_t size;
    uint64_t checksum; // of the size, the stretches and the dump's identity
} Header;

SeekTable seek_table_create(const char *dump_path) {
    struct stat status = {0};
    stat(dump_path, &status);
    uint64_t facts[] = {(uint64_t)status.st_size, (uint64_t)status.st_mtim.tv_sec,
                        (uint64_t)status.st_mtim.tv_nsec};
    return (SeekTable){.dump_identity = XXH3_64bits(facts, sizeof facts)};
}

void seek_table_add(SeekTable *table, Stretch stretch) {
    assert(table->stretches.count > 0
               ? table->stretches.items[table->stretches.count - 1].offset < stretch.offset
               : stretch.offset == 0);
    ARRAY_PUSH(&table->stretches, stretch);
}

static uint64_t checksum_of(const SeekTable *table) {
    uint64_t facts[] = {table->dump_identity, table->size};
    return XXH3_64bits_withSeed(table->stretches.items, table->stretches.count * sizeof(Stretch),
                                XXH3_64bits(facts, sizeof facts));
}

void seek_table_save(const SeekTable *table, const char *path) {
    Output output;
    Error ignored;
    if (!seek_table_remove(path) || !output_open(&output, path, OUTPUT_PRIVATE, &ignored)) return;
    Header header = {.size = table->size, .checksum = checksum_of(table)};
    memcpy(header.magic, MAGIC, MAGIC_BYTES);
    fwrite(&header, sizeof header, 1, output.stream);
    fwrite(table->stretches.items, sizeof(Stretch), table->stretches.count, output.stream);
    output_commit(&output, &ignored);
}

static bool is_in_order(const SeekTable *table) {
    const Stretch *stretches = table->stretches.items;
    for (size_t i = 0; i < table->stretches.count; i++)
        if (stretches[i].offset >= seek_table_stretch_end(table, i) || stretches[i].consumed > INT64_MAX)
            return false;
    return stretches[0].offset == 0 && table->size <= INT64_MAX;
}

static bool read_at(int descriptor, void *bytes, uint64_t size, uint64_t offset) {
    return pread(descriptor, bytes, size, (off_t)offset) == (ssize_t)size;
}

// -1 unless it is the user's own file and starts with that magic.
static int open_own(const char *path, const char *magic, uint64_t *size) {
    int descriptor = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    struct stat status;
    char start[MAGIC_BYTES];
    if (descriptor < 0) return -1;
    if (fstat(descriptor, &status) == 0 && status.st_uid == geteuid() &&
        read_at(descriptor, start, sizeof start, 0) && memcmp(start, magic, sizeof start) == 0) {
        *size = (uint64_t)status.st_size;
        return descriptor;
    }
    close(descriptor);
    return -1;
}

bool seek_table_load(SeekTable *table, const char *path, const char *dump_path) {
    uint64_t size = 0;
    int descriptor = open_own(path, MAGIC, &size);
    if (descriptor < 0) return false;
    *table = seek_table_create(dump_path);
    Header header;
    bool ok = size >= sizeof header + sizeof(Stretch) && read_at(descriptor, &header, sizeof header, 0);
    if (ok) {
        size_t count = (size - sizeof header) / sizeof(Stretch);
        ARRAY_RESERVE(&table->stretches, count);
        table->stretches.count = count;
        table->size = header.size;
        ok = read_at(descriptor, table->stretches.items, count * sizeof(Stretch), sizeof header) &&
             checksum_of(table) == header.checksum && is_in_order(table);
    }
    close(descriptor);
    if (!ok) seek_table_destroy(table);
    return ok;
}

void seek_table_destroy(SeekTable *table) {
    free(table->stretches.items);
}

uint64_t seek_table_stretch_end(const SeekTable *table, size_t number) {
    return number + 1 < table->stretches.count ? table->stretches.items[number + 1].offset : table->size;
}

static void remove_own(const char *path, const char *magic) {
    uint64_t size;
    int descriptor = open_own(path, magic, &size);
    if (descriptor < 0) return;
    close(descriptor);
    unlink(path);
}

void seek_table_remove_old(const char *path) {
    remove_own(path, OLD_MAGIC);
}

bool seek_table_remove(const char *path) {
    remove_own(path, MAGIC);
    seek_table_remove_old(path);
    struct stat status;
    return lstat(path, &status) != 0 && errno == ENOENT;
}
