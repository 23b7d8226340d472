#include "analyzer/index/history_file.h"

#include "analyzer/store/column_writer.h"
#include "base/pages.h"
#include "base/parse.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define HEADER "address,born,last_used,idle"
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

enum { CELL_ADDRESS, CELL_BORN, CELL_LAST_USED, CELL_IDLE, CELL_COUNT };
enum { LONGEST_LINE = 255 };
static const ColumnId COLUMNS[CELL_COUNT] = {
    [CELL_BORN] = COLUMN_BORN, [CELL_LAST_USED] = COLUMN_LAST_USED, [CELL_IDLE] = COLUMN_IDLE};

typedef struct {
    const Heap *heap;
    const char *path;
    uint64_t line;
    bool has_header;
    ObjectIndex next;            // rows mostly come in the order of the dump
    uint32_t *cells[CELL_COUNT]; // by object, as their columns have them
} Reading;

const char *history_file_path(const char *dump_path, Arena *arena) {
    const char *path = arena_format(arena, "%s" HISTORY_SUFFIX, dump_path);
    if (access(path, F_OK) == 0 || !(text_ends_with(dump_path, ".gz") || text_ends_with(dump_path, ".zst")))
        return path;
    return arena_format(arena, "%.*s" HISTORY_SUFFIX, (int)(strrchr(dump_path, '.') - dump_path), dump_path);
}

static bool refuse(const Reading *reading, const char *cause, Error *error) {
    return error_input(error, "%s: line %" PRIu64 ": %s; move the file away to read the dump without it",
                       reading->path, reading->line, cause);
}

static bool parse_row(char *text, uint64_t numbers[CELL_COUNT]) {
    for (int cell = 0; cell < CELL_COUNT; cell++) {
        char *comma = strchr(text, ',');
        if ((comma == NULL) != (cell == CELL_COUNT - 1)) return false;
        if (comma) *comma = '\0';
        if (!parse_count(text, &numbers[cell])) return false;
        if (comma) text = comma + 1;
    }
    return true;
}

static bool read_row(Reading *reading, char *text, Error *error) {
    const Heap *heap = reading->heap;
    uint64_t numbers[CELL_COUNT];
    if (!parse_row(text, numbers)) return refuse(reading, "expected four whole numbers, as " HEADER, error);
    if (numbers[CELL_BORN] > numbers[CELL_LAST_USED])
        return refuse(reading, "the object was last used before it was born", error);
    if (MAX(numbers[CELL_LAST_USED], numbers[CELL_IDLE]) > INT32_MAX)
        return refuse(reading, "the number of collections is too large", error);
    bool is_next = reading->next < heap->object_count &&
                   heap_get(heap, COLUMN_ADDRESS, reading->next) == numbers[CELL_ADDRESS];
    ObjectIndex object = is_next ? reading->next : heap_find(heap, numbers[CELL_ADDRESS]);
    // A dump leaves out the objects of unloaded classes, and a truncated one much more.
    if (object == NO_OBJECT) return true;
    if (reading->cells[CELL_BORN][object]) return refuse(reading, "an earlier row has this address", error);
    if (object >= heap->summary.first_dumped_object) reading->next = object + 1;
    for (int cell = CELL_BORN; cell < CELL_COUNT; cell++)
        reading->cells[cell][object] = (uint32_t)numbers[cell] + 1;
    return true;
}

static bool read_lines(Reading *reading, FILE *file, Error *error) {
    for (char line[LONGEST_LINE + 1]; fgets(line, sizeof line, file);) {
        bool has_mark = reading->line++ == 0 && text_starts_with(line, BYTE_ORDER_MARK);
        size_t length = strlen(line);
        if (length == LONGEST_LINE) return refuse(reading, "the line is too long for a row", error);
        while (length > 0 && strchr(" \t\r\n", line[length - 1])) line[--length] = '\0';
        char *text = line + (has_mark ? strlen(BYTE_ORDER_MARK) : 0);
        if (!*text) continue;
        if (reading->has_header) {
            if (!read_row(reading, text, error)) return false;
        } else if (strcasecmp(text, HEADER) != 0) {
            return refuse(reading, "expected the header " HEADER, error);
        }
        reading->has_header = true;
    }
    return !ferror(file) || error_errno(error, "cannot read %s", reading->path);
}

// Another run's history would give wrong answers wherever two addresses happen to agree.
static bool check_is_whole(Reading *reading, Error *error) {
    const Heap *heap = reading->heap;
    reading->line = MAX(reading->line, 1);
    for (uint64_t object = heap->summary.first_dumped_object; object < heap->object_count; object++) {
        if (reading->cells[CELL_BORN][object]) continue;
        char cause[160];
        snprintf(cause, sizeof cause,
                 "the file ends with no row for the address %" PRIu64
                 ", so it is cut short or belongs to another dump",
                 heap_get(heap, COLUMN_ADDRESS, object));
        return refuse(reading, cause, error);
    }
    return true;
}

bool history_file_record(const Heap *heap, const char *path, Error *error) {
    FILE *file = fopen(path, "re");
    if (!file) return error_errno(error, "cannot open %s", path);
    Reading reading = {.heap = heap, .path = path};
    for (int cell = CELL_BORN; cell < CELL_COUNT; cell++)
        reading.cells[cell] = pages_new(heap->object_count, sizeof(uint32_t));
    bool ok = read_lines(&reading, file, error) && check_is_whole(&reading, error);
    fclose(file);
    for (int cell = CELL_BORN; cell < CELL_COUNT; cell++) {
        if (ok)
            column_write(heap->store, COLUMNS[cell], reading.cells[cell], sizeof(uint32_t),
                         heap->object_count);
        pages_free(reading.cells[cell]);
    }
    return ok;
}
