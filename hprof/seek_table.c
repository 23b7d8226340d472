// The file is the magic, the states, the stretches and a trailer, in the machine's byte order.
#include "hprof/seek_table.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

static const char MAGIC[16] = "heapsift seek\n";

enum { FORMAT_VERSION = 1, LARGEST_STATE = 1 << 20 };

typedef struct {
    uint64_t stretch_count, size, reserved;
    uint64_t checksum; // of the rest and the stretches, and of whatever else must not have changed
} Trailer;

static uint64_t identify(const char *dump_path) {
    struct stat status = {0};
    stat(dump_path, &status);
    uint64_t facts[] = {FORMAT_VERSION, STREAM_STATE_VERSION, (uint64_t)status.st_size,
                        (uint64_t)status.st_mtim.tv_sec, (uint64_t)status.st_mtim.tv_nsec};
    return XXH3_64bits(facts, sizeof facts);
}

static uint64_t checksum_of(const SeekTable *table, const Trailer *trailer, uint64_t dump_identity) {
    uint64_t facts[] = {dump_identity, trailer->size, trailer->reserved};
    return XXH3_64bits_withSeed(table->stretches.items, table->stretches.count * sizeof(Stretch),
                                XXH3_64bits(facts, sizeof facts));
}

static bool is_in_order(const SeekTable *table) {
    const Stretch *stretches = table->stretches.items;
    for (size_t i = 0; i < table->stretches.count; i++)
        if (stretches[i].offset >= seek_table_stretch_end(table, i) || stretches[i].consumed > INT64_MAX ||
            stretches[i].state_size > LARGEST_STATE)
            return false;
    return stretches[0].offset == 0 && table->size <= INT64_MAX;
}

static bool read_at(int descriptor, void *bytes, uint64_t size, uint64_t offset) {
    return pread(descriptor, bytes, size, (off_t)offset) == (ssize_t)size;
}

// A state is handed to the unpacker unchecked, so only the user's own file is trusted. -1 for any other.
static int open_own(const char *path, uint64_t *size) {
    int descriptor = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    struct stat status;
    char magic[sizeof MAGIC];
    if (descriptor < 0) return -1;
    if (fstat(descriptor, &status) == 0 && status.st_uid == geteuid() &&
        read_at(descriptor, magic, sizeof magic, 0) && memcmp(magic, MAGIC, sizeof magic) == 0) {
        *size = (uint64_t)status.st_size;
        return descriptor;
    }
    close(descriptor);
    return -1;
}

bool seek_table_open(SeekTable *table, const char *path, const char *dump_path) {
    uint64_t size = 0;
    Trailer trailer;
    *table = (SeekTable){.descriptor = open_own(path, &size)};
    if (table->descriptor < 0) return false;
    bool ok = size >= sizeof trailer &&
              read_at(table->descriptor, &trailer, sizeof trailer, size -= sizeof trailer) &&
              trailer.stretch_count > 0 && trailer.stretch_count <= size / sizeof(Stretch);
    if (ok) {
        ARRAY_RESERVE(&table->stretches, trailer.stretch_count);
        table->stretches.count = trailer.stretch_count;
        table->size = trailer.size;
        uint64_t bytes = trailer.stretch_count * sizeof(Stretch);
        ok = read_at(table->descriptor, table->stretches.items, bytes, size - bytes) &&
             checksum_of(table, &trailer, identify(dump_path)) == trailer.checksum && is_in_order(table);
    }
    if (!ok) seek_table_close(table);
    return ok;
}

void seek_table_close(SeekTable *table) {
    close(table->descriptor);
    free(table->stretches.items);
}

uint64_t seek_table_stretch_end(const SeekTable *table, size_t number) {
    return number + 1 < table->stretches.count ? table->stretches.items[number + 1].offset : table->size;
}

bool seek_table_place(const SeekTable *table, const Stretch *stretch, StreamPlace *place) {
    *place = (StreamPlace){stretch->consumed, NULL, stretch->state_size};
    if (place->state_size == 0) return true;
    place->state = memory_new(place->state_size, 1);
    if (read_at(table->descriptor, place->state, place->state_size, stretch->state_at) &&
        XXH3_64bits(place->state, place->state_size) == stretch->state_hash)
        return true;
    free(place->state);
    return false;
}

bool seek_table_remove(const char *path) {
    uint64_t size;
    int descriptor = open_own(path, &size);
    if (descriptor >= 0) {
        close(descriptor);
        unlink(path);
    }
    struct stat status;
    return lstat(path, &status) != 0 && errno == ENOENT;
}

bool seek_table_begin(SeekTableDraft *draft, const char *path, const char *dump_path) {
    Error ignored;
    *draft = (SeekTableDraft){.written = sizeof MAGIC, .dump_identity = identify(dump_path)};
    if (!seek_table_remove(path) || !output_open(&draft->output, path, OUTPUT_PRIVATE, &ignored))
        return false;
    fwrite(MAGIC, sizeof MAGIC, 1, draft->output.stream);
    return true;
}

void seek_table_add(SeekTableDraft *draft, uint64_t offset, StreamPlace place) {
    ARRAY_PUSH(&draft->table.stretches, (Stretch){.offset = offset,
                                                  .consumed = place.consumed,
                                                  .state_at = draft->written,
                                                  .state_size = place.state_size,
                                                  .state_hash = XXH3_64bits(place.state, place.state_size)});
    if (place.state) fwrite(place.state, place.state_size, 1, draft->output.stream);
    draft->written += place.state_size;
}

void seek_table_set_hash(SeekTableDraft *draft, uint64_t hash) {
    draft->table.stretches.items[draft->table.stretches.count - 1].hash = hash;
}

void seek_table_end(SeekTableDraft *draft, bool is_kept) {
    const SeekTable *table = &draft->table;
    Error ignored;
    if (is_kept) {
        Trailer trailer = {.stretch_count = table->stretches.count, .size = table->size};
        trailer.checksum = checksum_of(table, &trailer, draft->dump_identity);
        fwrite(table->stretches.items, sizeof(Stretch), table->stretches.count, draft->output.stream);
        fwrite(&trailer, sizeof trailer, 1, draft->output.stream);
        output_commit(&draft->output, &ignored);
    } else {
        output_discard(&draft->output);
    }
    free(table->stretches.items);
}
