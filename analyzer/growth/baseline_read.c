// Reads a baseline file. analyzer/views/baseline.c writes it, and docs/growth.md describes it.
#include "analyzer/growth/baseline.h"
#include "analyzer/store/model.h"
#include "base/stream.h"
#include "base/text.h"

#include <cJSON.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_DEPTH = 1000, PEEK_BYTES = 256 };

// No heap is this large, and sums below it cannot overflow.
#define MOST_AMOUNT 0x1p50

// The first fault is kept, and reading goes on with zeros and empty names.
typedef struct {
    Baseline *baseline;
    const char *list; // the one being read, or NULL
    size_t entry;
    bool is_sound;
    Error *error;
} Reader;

static void refuse(Reader *reader, const char *key, const char *fault) {
    if (reader->is_sound && reader->list)
        error_input(reader->error, "%s: in entry %zu of \"%s\", \"%s\" %s", reader->baseline->path,
                    reader->entry + 1, reader->list, key, fault);
    else if (reader->is_sound)
        error_input(reader->error, "%s: \"%s\" %s", reader->baseline->path, key, fault);
    reader->is_sound = false;
}

static uint64_t read_number(Reader *reader, const cJSON *object, const char *key) {
    double number = cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(object, key));
    if (number >= 0 && number < MOST_AMOUNT && number == (double)(uint64_t)number) return (uint64_t)number;
    refuse(reader, key, "must be a whole number from 0");
    return 0;
}

static const char *read_text(Reader *reader, const cJSON *object, const char *key) {
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, key));
    if (!text) refuse(reader, key, "must be a string");
    return text ? arena_text(&reader->baseline->arena, text) : "";
}

static const cJSON *open_list(Reader *reader, const cJSON *root, const char *key) {
    const cJSON *list = cJSON_GetObjectItemCaseSensitive(root, key);
    reader->list = NULL;
    if (!cJSON_IsArray(list)) refuse(reader, key, "must be a list");
    reader->list = key;
    reader->entry = 0;
    return cJSON_IsArray(list) ? list : NULL;
}

static void read_totals(Reader *reader, const cJSON *heap) {
    Baseline *baseline = reader->baseline;
    if (!cJSON_IsObject(heap)) refuse(reader, "heap", "must be an object");
    baseline->bytes = read_number(reader, heap, "bytes");
    baseline->objects = read_number(reader, heap, "objects");
    baseline->class_count = read_number(reader, heap, "classes");
    baseline->loaders = read_number(reader, heap, "class_loaders");
    baseline->threads = read_number(reader, heap, "threads");
    baseline->header_bytes = read_number(reader, heap, "header_bytes");
    baseline->reference_bytes = read_number(reader, heap, "reference_bytes");
    if (baseline->version > 1) baseline->direct_bytes = read_number(reader, heap, "direct_bytes");
    if (baseline->version > 1 && !cJSON_IsNull(cJSON_GetObjectItemCaseSensitive(heap, "java_version")))
        baseline->java_version = read_text(reader, heap, "java_version");
    const char *model = read_text(reader, heap, "model");
    while (baseline->model < HEAP_MODEL_COUNT && strcmp(HEAP_MODELS[baseline->model].name, model) != 0)
        baseline->model++;
    if (baseline->model == HEAP_MODEL_COUNT) refuse(reader, "model", "names no heap model");
}

static NamedSizes read_sizes(Reader *reader, const cJSON *root, const char *key, const char *name_key,
                             const char *count_key) {
    const cJSON *list = open_list(reader, root, key), *entry;
    NamedSizes sizes = {
        arena_new(&reader->baseline->arena, (size_t)cJSON_GetArraySize(list), sizeof(NamedSize)), 0};
    Map seen = {0};
    cJSON_ArrayForEach(entry, list) {
        NamedSize *size = &sizes.items[reader->entry = sizes.count++];
        size->name = read_text(reader, entry, name_key);
        size->objects = count_key ? read_number(reader, entry, count_key) : 0;
        size->bytes = read_number(reader, entry, "bytes");
        // A careless merge leaves both sides' lines, and their sum would hide growth.
        if (map_put_first(&seen, map_text_key(size->name), sizes.count) != sizes.count)
            refuse(reader, name_key, "repeats an earlier entry's");
    }
    map_destroy(&seen);
    named_sizes_merge(&sizes);
    return sizes;
}

static Holding read_holding(Reader *reader, const cJSON *entry) {
    Holding holding = {0};
    const char *kind = read_text(reader, entry, "link");
    while (holding.link.kind < LINK_KIND_COUNT && strcmp(BASELINE_LINK_NAMES[holding.link.kind], kind) != 0)
        holding.link.kind++;
    if (holding.link.kind == LINK_KIND_COUNT) refuse(reader, "link", "names no kind of link");
    holding.link.name = read_text(reader, entry, "name");
    holding.class_name = read_text(reader, entry, "class");
    holding.objects = read_number(reader, entry, "objects");
    holding.folded = read_number(reader, entry, "linked");
    holding.others = read_number(reader, entry, "others");
    holding.own[MEASURE_BYTES] = read_number(reader, entry, "bytes");
    holding.own[MEASURE_CLASSES] = read_number(reader, entry, "classes");
    holding.own[MEASURE_DIRECT] = read_number(reader, entry, "direct");
    if (holding.folded > holding.objects) refuse(reader, "linked", "is more than \"objects\"");
    return holding;
}

static Holdings read_holdings(Reader *reader, const cJSON *root) {
    const cJSON *list = open_list(reader, root, "holdings"), *entry;
    Holdings holdings = {
        arena_new(&reader->baseline->arena, (size_t)cJSON_GetArraySize(list), sizeof(Holding)), 0};
    uint32_t last_at_depth[MOST_DEPTH];
    uint64_t deepest = 0, sum = 0;
    cJSON_ArrayForEach(entry, list) {
        reader->entry = holdings.count;
        uint64_t depth = read_number(reader, entry, "depth");
        if (depth > deepest || depth >= MOST_DEPTH || (depth == 0 && holdings.count > 0))
            refuse(reader, "depth", "does not follow from the entry before");
        Holding holding = read_holding(reader, entry);
        sum += holding.objects + holding.others;
        for (Measure measure = 0; measure < MEASURE_COUNT; measure++) sum += holding.own[measure];
        if ((double)sum >= MOST_AMOUNT) refuse(reader, "bytes", "makes more than any heap holds");
        if (!reader->is_sound) return holdings;
        holding.parent = depth ? last_at_depth[depth - 1] : 0;
        last_at_depth[depth] = holdings.count;
        deepest = depth + 1;
        holdings.items[holdings.count++] = holding;
    }
    reader->list = NULL;
    if (holdings.count == 0)
        refuse(reader, "holdings", "is empty");
    else
        holdings_finish(&holdings);
    return holdings;
}

static bool read_root(Baseline *baseline, const cJSON *root, Error *error) {
    const char *format = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(root, "format"));
    if (!format || strcmp(format, BASELINE_FORMAT) != 0)
        return error_input(error, "%s is JSON but no baseline; `heapsift baseline DUMP -o FILE` writes one",
                           baseline->path);
    Reader reader = {.baseline = baseline, .is_sound = true, .error = error};
    baseline->version = read_number(&reader, root, "version");
    if (baseline->version < 1 || baseline->version > BASELINE_VERSION)
        refuse(&reader, "version", "is not 1 or 2, the ones that this release of heapsift reads");
    read_totals(&reader, cJSON_GetObjectItemCaseSensitive(root, "heap"));
    baseline->owners = read_sizes(&reader, root, "owners", "owner", NULL);
    baseline->classes = read_sizes(&reader, root, "classes", "class", "instances");
    baseline->holdings = read_holdings(&reader, root);
    return reader.is_sound;
}

static bool parse(Baseline *baseline, const char *text, size_t size, Error *error) {
    if (size == 0) return error_input(error, "%s is empty", baseline->path);
    if (text_starts_with(text, "JAVA PROFILE"))
        return error_input(error, "%s is a dump in a pipe; the earlier dump must be a file", baseline->path);
    const char *end = text;
    cJSON *root = cJSON_ParseWithLengthOpts(text, size + 1, &end, true);
    size_t line = 1;
    for (const char *at = text; !root && at < end; at++) line += *at == '\n';
    bool ok = root ? read_root(baseline, root, error)
                   : error_input(error, "%s:%zu: the baseline is not valid JSON here", baseline->path, line);
    cJSON_Delete(root);
    return ok;
}

Baseline *baseline_read(const char *path, Error *error) {
    Baseline *baseline = memory_new(1, sizeof *baseline);
    baseline->path = arena_text(&baseline->arena, stream_name_of(path));
    baseline->is_complete = baseline->has_owners = true;
    size_t size;
    char *text = stream_read_whole(path, BASELINE_MOST_FILE_BYTES, "a baseline", &size, error);
    bool ok = text && parse(baseline, text, size, error);
    free(text);
    if (ok) return baseline;
    baseline_destroy(baseline);
    return NULL;
}

bool baseline_is_file(const char *path) {
    struct stat status;
    if (strcmp(path, "-") == 0 || stat(path, &status) != 0 || !S_ISREG(status.st_mode)) return false;
    Error ignored;
    char start[PEEK_BYTES + 1] = "";
    size_t count;
    Stream *stream = stream_open(path, &ignored);
    if (stream) stream_read(stream, start, PEEK_BYTES, &count, &ignored);
    stream_close(stream);
    return start[strspn(start, "\xEF\xBB\xBF \t\r\n")] == '{' || text_ends_with(path, ".json");
}
