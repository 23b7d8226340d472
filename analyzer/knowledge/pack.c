#include "analyzer/knowledge/pack.h"

#include "analyzer/knowledge/cells.h"
#include "base/nearest.h"
#include "base/text.h"

#include <ctype.h>
#include <stddef.h>
#include <string.h>
#include <strings.h>

#define TERM(name) #name,
static const char *const CLASS_KEYS[] = {CLASS_TERMS(TERM) NULL};
static const char *const FIELD_KEYS[] = {FIELD_TERMS(TERM) NULL};
static const char *const METHOD_KEYS[] = {METHOD_TERMS(TERM) NULL};
static const char *const WORD_KEYS[] = {WORD_TERMS(TERM) NULL};

// One key of a table's rows, and the member that takes its value.
typedef struct {
    const char *key;
    CellType type;
    size_t offset;
    bool is_required;
    const char *choices; // between spaces, in the order of their numbers
} Column;

#define COLUMN(Row, name, cell_type, member)                                                                 \
    .key = (name), .type = (cell_type), .offset = offsetof(Row, member)
#define AREA_CHOICES "heap metaspace direct threads native"

// `class` comes first, since it declares the fields that a row names without a class.
static const Column COLLECTION_COLUMNS[] = {
    {COLUMN(CollectionLayout, "class", CELL_CLASSES, classes), .is_required = true},
    {COLUMN(CollectionLayout, "kind", CELL_CHOICE, kind), .is_required = true,
     .choices = "none list set queue map node"},
    {COLUMN(CollectionLayout, "parts", CELL_FIELDS, parts)},
    {COLUMN(CollectionLayout, "back_parts", CELL_FIELDS, back_parts)},
    {COLUMN(CollectionLayout, "keys", CELL_FIELDS, keys)},
    {COLUMN(CollectionLayout, "values", CELL_FIELDS, values)},
    {COLUMN(CollectionLayout, "elements", CELL_FIELDS, elements)},
    {COLUMN(CollectionLayout, "size", CELL_COUNTERS, size)},
    {COLUMN(CollectionLayout, "start", CELL_COUNTERS, start)},
    {COLUMN(CollectionLayout, "end", CELL_COUNTERS, end)},
    {COLUMN(CollectionLayout, "bits", CELL_COUNTERS, bits)},
    {COLUMN(CollectionLayout, "backing", CELL_FIELDS, backing)},
    {COLUMN(CollectionLayout, "view", CELL_CHOICE, view),
     .choices = "all keys values entries slice range groups zipped copies"},
    {COLUMN(CollectionLayout, "slots", CELL_CHOICE, slots), .choices = "default ordered hashed"},
    {COLUMN(CollectionLayout, "absent", CELL_FIELDS, absent)},
    {COLUMN(CollectionLayout, "reversed", CELL_FLAG, is_reversed)},
    {COLUMN(CollectionLayout, "nested", CELL_FLAG, is_nested)},
    {COLUMN(CollectionLayout, "key_array", CELL_FIELDS, key_array)},
    {COLUMN(CollectionLayout, "fill", CELL_NUMBER, fill)},
    {COLUMN(CollectionLayout, "pairs", CELL_FLAG, has_pairs)},
    {COLUMN(CollectionLayout, "between", CELL_FLAG, is_between)},
    {COLUMN(CollectionLayout, "needs_key", CELL_FLAG, needs_key)},
    {0},
};

static const Column ERROR_COLUMNS[] = {
    {COLUMN(ErrorMessage, "message", CELL_TEXT, message), .is_required = true},
    {COLUMN(ErrorMessage, "area", CELL_CHOICE, area), .is_required = true, .choices = AREA_CHOICES},
    {COLUMN(ErrorMessage, "preallocated", CELL_FLAG, is_preallocated)},
    {0},
};

static const Column ENDED_COLUMNS[] = {
    {COLUMN(EndedState, "class", CELL_CLASSES, classes), .is_required = true},
    {COLUMN(EndedState, "when", CELL_CONDITIONS, when), .is_required = true},
    {COLUMN(EndedState, "says", CELL_TEXT, says), .is_required = true},
    {COLUMN(EndedState, "never_kept", CELL_FLAG, is_never_kept)},
    {COLUMN(EndedState, "object", CELL_PATH, on)},
    {COLUMN(EndedState, "fix", CELL_TEXT, fix)},
    {0},
};

static const Column BOUND_COLUMNS[] = {
    {COLUMN(KnownBound, "class", CELL_CLASSES, classes), .is_required = true},
    {COLUMN(KnownBound, "limit", CELL_PATH, limit), .is_required = true},
    {COLUMN(KnownBound, "setting", CELL_TEXT, setting), .is_required = true},
    {COLUMN(KnownBound, "used", CELL_PATH, used)},
    {COLUMN(KnownBound, "of", CELL_FIELDS, of)},
    {COLUMN(KnownBound, "when", CELL_CONDITIONS, when)},
    {COLUMN(KnownBound, "fix", CELL_TEXT, fix)},
    {0},
};

static const Column CAUSE_COLUMNS[] = {
    {COLUMN(KnownCause, "held_by", CELL_FIELDS, held_by)},
    {COLUMN(KnownCause, "at", CELL_FIELDS, at)},
    {COLUMN(KnownCause, "members_have", CELL_CLASSES, members_have)},
    {COLUMN(KnownCause, "through", CELL_CLASSES, through)},
    {COLUMN(KnownCause, "members", CELL_CLASSES, members)},
    {COLUMN(KnownCause, "frames", CELL_METHODS, frames)},
    {COLUMN(KnownCause, "area", CELL_CHOICE, area), .choices = "any " AREA_CHOICES},
    {COLUMN(KnownCause, "threads", CELL_TEXT, threads)},
    {COLUMN(KnownCause, "used_by", CELL_FIELDS, used_by)},
    {COLUMN(KnownCause, "in_call", CELL_FLAG, is_in_call)},
    {COLUMN(KnownCause, "least", CELL_NUMBER, least)},
    {COLUMN(KnownCause, "when", CELL_CONDITIONS, when)},
    {COLUMN(KnownCause, "means", CELL_CHOICE, means), .choices = "nothing leak needed unbounded"},
    {COLUMN(KnownCause, "sure", CELL_FLAG, is_sure)},
    {COLUMN(KnownCause, "says", CELL_TEXT, says)},
    {COLUMN(KnownCause, "if_leak", CELL_TEXT, if_leak)},
    {COLUMN(KnownCause, "if_overflow", CELL_TEXT, if_overflow)},
    {0},
};

static const Column NATIVE_COLUMNS[] = {
    {COLUMN(NativeUse, "class", CELL_CLASSES, classes), .is_required = true},
    {COLUMN(NativeUse, "kind", CELL_CHOICE, kind), .is_required = true,
     .choices = "direct mapped zlib other"},
    {COLUMN(NativeUse, "when", CELL_CONDITIONS, when)},
    {COLUMN(NativeUse, "size", CELL_PATH, size)},
    {COLUMN(NativeUse, "bytes", CELL_NUMBER, bytes)},
    {COLUMN(NativeUse, "object", CELL_PATH, on)},
    {COLUMN(NativeUse, "part_of", CELL_PATH, from)},
    {0},
};

static const Column BUFFER_COLUMNS[] = {
    {COLUMN(BufferLayout, "class", CELL_CLASSES, classes), .is_required = true},
    {COLUMN(BufferLayout, "data", CELL_DATA_PATH, data), .is_required = true},
    {COLUMN(BufferLayout, "when", CELL_CONDITIONS, when)},
    {COLUMN(BufferLayout, "offset", CELL_DATA_PATH, offset)},
    {COLUMN(BufferLayout, "start", CELL_DATA_PATH, start)},
    {COLUMN(BufferLayout, "end", CELL_DATA_PATH, end)},
    {COLUMN(BufferLayout, "skip", CELL_NUMBER, skip)},
    {0},
};

static const Column WORK_COLUMNS[] = {
    {COLUMN(KnownWork, "class", CELL_CLASSES, classes), .is_required = true},
    {COLUMN(KnownWork, "kind", CELL_CHOICE, kind), .is_required = true, .choices = "request sql message"},
    {COLUMN(KnownWork, "text", CELL_DATA_PATH, text), .is_required = true},
    {COLUMN(KnownWork, "label", CELL_DATA_PATH, label)},
    {COLUMN(KnownWork, "query", CELL_DATA_PATH, query)},
    {COLUMN(KnownWork, "frames", CELL_METHODS, frames)},
    {0},
};

// What is wrong with a row beyond its single keys, or NULL.
typedef const char *RowCheck(const void *row);

static const char *check_cause(const void *row) {
    const KnownCause *cause = row;
    if (!cause->held_by && !cause->at && !cause->members_have && !cause->through && !cause->members &&
        !cause->frames && !cause->threads)
        return "a key such as 'held_by', 'through' or 'members', or it would apply to everything";
    if (cause->means != MEANS_NOTHING) return cause->says ? NULL : "'says' with 'means'";
    return cause->if_leak || cause->if_overflow ? NULL : "'means', 'if_leak' or 'if_overflow'";
}

static const char *check_native(const void *row) {
    const NativeUse *use = row;
    return use->size.count > 0 || use->bytes > 0 ? NULL : "'size' or 'bytes'";
}

static bool read_row(CellReader *reader, const yaml_node_t *node, const char *place, const Column *columns,
                     RowCheck *check, void *row) {
    const char *keys[YAML_MOST_KEYS + 1] = {0};
    for (size_t i = 0; columns[i].key; i++) keys[i] = columns[i].key;
    YamlMembers members;
    if (!yaml_read_members(reader->file, node, place, keys, &members)) return false;
    reader->declarers = NULL;
    for (size_t i = 0; columns[i].key; i++) {
        const Column *column = &columns[i];
        if (!members.values[i] && column->is_required)
            return yaml_refuse(reader->file, yaml_line(node), "%s needs '%s'", place, column->key);
        Cell cell = {members.values[i], column->key, column->type, column->choices};
        if (cell.node && !cell_read(reader, cell, (char *)row + column->offset)) return false;
        if (i == 0 && column->type == CELL_CLASSES) reader->declarers = cell.node;
    }
    const char *lacking = check ? check(row) : NULL;
    return !lacking || yaml_refuse(reader->file, yaml_line(node), "%s needs %s", place, lacking);
}

// Defines read_TABLE(), which appends the rows of a list to that table of the knowledge.
#define TABLE_READER(table, Row, place, columns, check)                                                      \
    static bool read_##table(CellReader *reader, const yaml_node_t *list) {                                  \
        const yaml_node_t *node;                                                                             \
        for (size_t i = 0; (node = yaml_item(reader->file, list, i)); i++) {                                 \
            Row row = {0};                                                                                   \
            if (!read_row(reader, node, place, columns, check, &row)) return false;                          \
            ARRAY_PUSH(&reader->knowledge->table, row);                                                      \
        }                                                                                                    \
        return true;                                                                                         \
    }

TABLE_READER(collections, CollectionLayout, "a collection", COLLECTION_COLUMNS, NULL)
TABLE_READER(ended, EndedState, "an ended state", ENDED_COLUMNS, NULL)
TABLE_READER(bounds, KnownBound, "a bound", BOUND_COLUMNS, NULL)
TABLE_READER(causes, KnownCause, "a cause", CAUSE_COLUMNS, check_cause)
TABLE_READER(native, NativeUse, "a use of native memory", NATIVE_COLUMNS, check_native)
TABLE_READER(buffers, BufferLayout, "a buffer", BUFFER_COLUMNS, NULL)
TABLE_READER(work, KnownWork, "a kind of work", WORK_COLUMNS, NULL)
TABLE_READER(errors, ErrorMessage, "an error", ERROR_COLUMNS, NULL)

static bool refuse_term(YamlFile *file, const yaml_node_t *key, const char *section,
                        const char *const *terms) {
    Nearest nearest = {.word = yaml_text(key)};
    for (; *terms; terms++) nearest_offer(&nearest, *terms);
    char *hint = nearest.name ? arena_format(&file->arena, "; did you mean '%s'?", nearest.name) : NULL;
    for (char *letter = hint; letter && *letter; letter++) *letter = (char)tolower((unsigned char)*letter);
    return yaml_refuse(file, yaml_line(key), "unknown key %s in %s%s", yaml_spell(file, key), section,
                       hint ? hint : "");
}

// A mapping from terms to the names that this pack adds to them.
static bool read_terms(CellReader *reader, const yaml_node_t *node, const char *section, CellType type,
                       const char *const *terms) {
    YamlFile *file = reader->file;
    if (node->type != YAML_MAPPING_NODE)
        return yaml_refuse(file, yaml_line(node), "%s takes keys with their names, not %s", section,
                           yaml_spell(file, node));
    reader->declarers = NULL;
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start; pair < node->data.mapping.pairs.top;
         pair++) {
        const yaml_node_t *key = yaml_document_get_node(&file->document, pair->key);
        uint32_t at = 0;
        while (terms[at] && strcasecmp(terms[at], yaml_text(key)) != 0) at++;
        if (!terms[at]) return refuse_term(file, key, section, terms);
        Cell cell = {yaml_document_get_node(&file->document, pair->value), yaml_text(key), type, NULL};
        if (!cell_add_names(reader, cell, at + 1)) return false;
    }
    return true;
}

static bool read_classes(CellReader *reader, const yaml_node_t *node) {
    return read_terms(reader, node, "classes", CELL_CLASSES, CLASS_KEYS);
}

static bool read_fields(CellReader *reader, const yaml_node_t *node) {
    return read_terms(reader, node, "fields", CELL_FIELDS, FIELD_KEYS);
}

static bool read_methods(CellReader *reader, const yaml_node_t *node) {
    return read_terms(reader, node, "methods", CELL_METHODS, METHOD_KEYS);
}

static bool read_words(CellReader *reader, const yaml_node_t *node) {
    return read_terms(reader, node, "words", CELL_WORDS, WORD_KEYS);
}

const char *pack_package_name(const char *text, Arena *arena) {
    size_t length = strlen(text);
    if (length > 0 && text[length - 1] == '*') length--;
    if (length > 0 && text[length - 1] == '.') length--;
    return length > 0 && text[0] != '.' && strcspn(text, "*/\\,; ") >= length
               ? arena_text_of(arena, text, length)
               : NULL;
}

static bool read_packages(CellReader *reader, const yaml_node_t *node) {
    static const char *const KEYS[ORIGIN_COUNT + 1] = {"platform", "library", "application"};
    YamlFile *file = reader->file;
    YamlMembers members;
    bool ok = yaml_read_members(file, node, "packages", KEYS, &members);
    for (Origin origin = 0; ok && origin < ORIGIN_COUNT; origin++) {
        if (!members.values[origin]) continue;
        ok = cell_split(reader, (Cell){members.values[origin], KEYS[origin], CELL_WORDS, NULL},
                        &reader->names);
        for (size_t i = 0; ok && i < reader->names.count; i++) {
            const char *package = pack_package_name(reader->names.items[i], &file->arena);
            if (package)
                packages_add(&reader->knowledge->origins, package, origin);
            else
                ok = yaml_refuse(file, members.lines[origin], "'%.100s' is no package, such as com.acme",
                                 reader->names.items[i]);
        }
    }
    return ok;
}

static bool read_version(CellReader *reader, const yaml_node_t *node) {
    return yaml_check_version(reader->file, node, yaml_line(node), "knowledge packs");
}

// It only says when the pack is worth loading.
static bool read_requires(CellReader *reader, const yaml_node_t *node) {
    return cell_split(reader, (Cell){node, "requires", CELL_WORDS, NULL}, &reader->names);
}

static bool read_name(CellReader *reader, const yaml_node_t *node) {
    Names *packs = &reader->knowledge->packs;
    return cell_read(reader, (Cell){node, "name", CELL_TEXT, NULL}, &packs->items[packs->count - 1]);
}

static const struct {
    const char *key;
    bool (*read)(CellReader *reader, const yaml_node_t *node);
} SECTIONS[] = {
    {"version", read_version},   {"name", read_name},
    {"requires", read_requires}, {"packages", read_packages},
    {"classes", read_classes},   {"fields", read_fields},
    {"methods", read_methods},   {"words", read_words},
    {"errors", read_errors},     {"collections", read_collections},
    {"ended", read_ended},       {"bounds", read_bounds},
    {"causes", read_causes},     {"native", read_native},
    {"buffers", read_buffers},   {"work", read_work},
};

bool pack_read(Knowledge *knowledge, YamlFile *file) {
    if (yaml_is_blank(file->root)) return yaml_refuse(file, 1, "the knowledge pack is empty");
    const char *keys[COUNT_OF(SECTIONS) + 1] = {0};
    for (size_t i = 0; i < COUNT_OF(SECTIONS); i++) keys[i] = SECTIONS[i].key;
    ARRAY_PUSH(&knowledge->packs, arena_text(&knowledge->arena, text_file_name(file->name)));
    CellReader reader = {.knowledge = knowledge, .file = file};
    YamlMembers members;
    bool ok = yaml_read_members(file, file->root, "a knowledge pack", keys, &members);
    for (size_t i = 0; ok && i < COUNT_OF(SECTIONS); i++)
        if (!yaml_is_blank(members.values[i])) ok = SECTIONS[i].read(&reader, members.values[i]);
    cell_reader_destroy(&reader);
    return ok;
}
