#include "analyzer/jfr/types.h"

#include "base/memory.h"
#include "hprof/names.h"

#include <string.h>

// The JDK's own types and elements nest four deep.
enum { DEEPEST = 16 };

static const char *const KIND_NAMES[] = {
    [JFR_BOOLEAN] = "boolean", [JFR_BYTE] = "byte",     [JFR_CHAR] = "char",
    [JFR_SHORT] = "short",     [JFR_INT] = "int",       [JFR_LONG] = "long",
    [JFR_FLOAT] = "float",     [JFR_DOUBLE] = "double", [JFR_STRING] = "java.lang.String",
};

// The values of the annotations Timespan and Timestamp, besides TICKS.
static const struct {
    const char *name;
    double per_second;
} TIME_UNITS[] = {{"NANOSECONDS", 1e9},
                  {"MICROSECONDS", 1e6},
                  {"MILLISECONDS", 1e3},
                  {"MILLISECONDS_SINCE_EPOCH", 1e3},
                  {"SECONDS", 1}};

// ---- Values

static void skip_string(JfrBytes *bytes) {
    switch (jfr_bytes_byte(bytes)) {
    case JFR_NULL:
    case JFR_EMPTY: break;
    case JFR_POOLED: jfr_bytes_number(bytes); break;
    case JFR_UTF8:
    case JFR_LATIN1: jfr_bytes_skip(bytes, jfr_bytes_number(bytes)); break;
    case JFR_CHARS:
        for (size_t count = jfr_bytes_count(bytes); count > 0; count--) jfr_bytes_number(bytes);
        break;
    default: jfr_bytes_fail(bytes);
    }
}

static void skip_field(JfrBytes *bytes, const JfrField *field, unsigned depth);

// Every value takes a byte or more, so the time is bounded by the bytes whatever the types say.
static void skip_value(JfrBytes *bytes, const JfrType *type, unsigned depth) {
    switch (type->kind) {
    case JFR_BOOLEAN:
    case JFR_BYTE: jfr_bytes_skip(bytes, 1); break;
    case JFR_FLOAT: jfr_bytes_skip(bytes, sizeof(float)); break;
    case JFR_DOUBLE: jfr_bytes_skip(bytes, sizeof(double)); break;
    case JFR_STRING: skip_string(bytes); break;
    case JFR_STRUCT:
        if (type->field_count == 0 || depth == DEEPEST) jfr_bytes_fail(bytes);
        for (size_t i = 0; i < type->field_count && !bytes->failed; i++)
            skip_field(bytes, &type->fields[i], depth + 1);
        break;
    default: jfr_bytes_number(bytes);
    }
}

static void skip_field(JfrBytes *bytes, const JfrField *field, unsigned depth) {
    for (size_t count = field->is_array ? jfr_bytes_count(bytes) : 1; count > 0 && !bytes->failed; count--)
        if (field->is_constant || field->type->kind == JFR_LONG || field->type->kind == JFR_INT)
            jfr_bytes_number(bytes);
        else
            skip_value(bytes, field->type, depth);
}

void jfr_skip_value(JfrBytes *bytes, const JfrType *type) {
    skip_value(bytes, type, 0);
}

void jfr_skip_field(JfrBytes *bytes, const JfrField *field) {
    skip_field(bytes, field, 0);
}

void jfr_skip_element(JfrBytes *bytes, const JfrField *field) {
    skip_field(bytes, &(JfrField){.type = field->type, .is_constant = field->is_constant}, 0);
}

const char *jfr_take_string(JfrBytes *bytes, Arena *arena) {
    JfrBytes string = *bytes;
    skip_string(bytes);
    uint8_t encoding = jfr_bytes_byte(&string);
    if (bytes->failed || encoding == JFR_NULL || encoding == JFR_POOLED) return NULL;
    if (encoding == JFR_EMPTY) return "";
    size_t count = jfr_bytes_count(&string);
    count = MIN(count, (size_t)JFR_LONGEST_TEXT);
    if (encoding == JFR_UTF8) return hprof_decode_text(arena, string.at, count);
    uint16_t units[JFR_LONGEST_TEXT];
    for (size_t i = 0; i < count; i++)
        units[i] = encoding == JFR_CHARS ? (uint16_t)jfr_bytes_number(&string) : jfr_bytes_byte(&string);
    return hprof_decode_units(arena, units, count);
}

// ---- The metadata event: a table of strings, and then a tree of elements like that of an XML file.

typedef struct {
    JfrField field;
    uint64_t type_id;
} FieldDraft;

typedef struct {
    JfrBytes bytes;
    const char **strings;
    size_t string_count;
    ARRAY(JfrType) types;
    ARRAY(FieldDraft) fields; // of all types, in their order
} Parser;

// The attributes that matter. One that is absent is empty.
typedef struct {
    const char *name, *id, *class_id, *constant_pool, *dimension, *value;
} Attributes;

static const char *take_word(Parser *parser) {
    uint64_t index = jfr_bytes_number(&parser->bytes);
    if (index >= parser->string_count) jfr_bytes_fail(&parser->bytes);
    return parser->bytes.failed || !parser->strings[index] ? "" : parser->strings[index];
}

static Attributes take_attributes(Parser *parser) {
    Attributes attributes = {"", "", "", "", "", ""};
    for (size_t count = jfr_bytes_count(&parser->bytes); count > 0; count--) {
        const char *key = take_word(parser), *value = take_word(parser);
        if (strcmp(key, "name") == 0) attributes.name = value;
        if (strcmp(key, "id") == 0) attributes.id = value;
        if (strcmp(key, "class") == 0) attributes.class_id = value;
        if (strcmp(key, "constantPool") == 0) attributes.constant_pool = value;
        if (strcmp(key, "dimension") == 0) attributes.dimension = value;
        if (strcmp(key, "value") == 0) attributes.value = value;
    }
    return attributes;
}

static void add_type(Parser *parser, const Attributes *attributes) {
    JfrType type = {.name = attributes->name, .id = strtoull(attributes->id, NULL, 10)};
    for (size_t kind = JFR_BOOLEAN; kind < COUNT_OF(KIND_NAMES); kind++)
        if (strcmp(type.name, KIND_NAMES[kind]) == 0) type.kind = (JfrKind)kind;
    ARRAY_PUSH(&parser->types, type);
}

static void add_field(Parser *parser, const Attributes *attributes) {
    JfrField field = {.name = attributes->name,
                      .is_array = strtoull(attributes->dimension, NULL, 10) > 0,
                      .is_constant = strcmp(attributes->constant_pool, "true") == 0};
    ARRAY_PUSH(&parser->fields, (FieldDraft){field, strtoull(attributes->class_id, NULL, 10)});
    parser->types.items[parser->types.count - 1].field_count++;
}

static void annotate(JfrField *field, const char *value) {
    field->is_in_ticks |= strcmp(value, "TICKS") == 0;
    for (size_t i = 0; i < COUNT_OF(TIME_UNITS); i++)
        if (strcmp(value, TIME_UNITS[i].name) == 0) field->per_second = TIME_UNITS[i].per_second;
}

typedef enum { IN_OTHER, IN_CLASS, IN_FIELD } Place;

static void parse_element(Parser *parser, Place parent, unsigned depth) {
    const char *name = take_word(parser);
    Attributes attributes = take_attributes(parser);
    Place place = IN_OTHER;
    if (strcmp(name, "class") == 0) {
        place = IN_CLASS;
        add_type(parser, &attributes);
    } else if (parent == IN_CLASS && strcmp(name, "field") == 0) {
        place = IN_FIELD;
        add_field(parser, &attributes);
    } else if (parent == IN_FIELD) {
        annotate(&parser->fields.items[parser->fields.count - 1].field, attributes.value);
    }
    if (depth == DEEPEST) jfr_bytes_fail(&parser->bytes);
    for (size_t count = jfr_bytes_count(&parser->bytes); count > 0 && !parser->bytes.failed; count--)
        parse_element(parser, place, depth + 1);
}

static bool link_types(JfrTypes *types, const Parser *parser) {
    types->count = parser->types.count;
    types->items = arena_copy(&types->arena, parser->types.items, types->count, sizeof(JfrType));
    for (size_t i = 0; i < types->count; i++) map_put(&types->by_id, types->items[i].id, i);
    size_t next = 0;
    for (JfrType *type = types->items; type < types->items + types->count; type++) {
        type->fields = arena_new(&types->arena, type->field_count, sizeof(JfrField));
        for (size_t i = 0; i < type->field_count && next < parser->fields.count; i++, next++) {
            type->fields[i] = parser->fields.items[next].field;
            type->fields[i].type = jfr_types_find(types, parser->fields.items[next].type_id);
            if (!type->fields[i].type) return false;
        }
    }
    return true;
}

bool jfr_types_parse(JfrTypes *types, JfrBytes event) {
    Parser parser = {.bytes = event};
    // Its start, its duration and its serial number.
    for (int i = 0; i < 3; i++) jfr_bytes_number(&parser.bytes);
    parser.string_count = jfr_bytes_count(&parser.bytes);
    parser.strings = memory_new(parser.string_count, sizeof *parser.strings);
    for (size_t i = 0; i < parser.string_count; i++)
        parser.strings[i] = jfr_take_string(&parser.bytes, &types->arena);
    parse_element(&parser, IN_OTHER, 0);
    bool ok = !parser.bytes.failed && parser.types.count > 0 && link_types(types, &parser);
    free(parser.strings);
    free(parser.types.items);
    free(parser.fields.items);
    return ok;
}

const JfrType *jfr_types_find(const JfrTypes *types, uint64_t id) {
    uint64_t position = map_get(&types->by_id, id);
    return position == MAP_MISSING ? NULL : &types->items[position];
}

void jfr_types_destroy(JfrTypes *types) {
    map_destroy(&types->by_id);
    arena_destroy(&types->arena);
    *types = (JfrTypes){0};
}
