#include "analyzer/jfr/value.h"

#include <math.h>
#include <string.h>

// Sets `*bytes` to the field's place. Returns NULL if there is none.
static const JfrField *find_field(JfrValue owner, const char *name, JfrBytes *bytes) {
    if (!owner.type) return NULL;
    *bytes = (JfrBytes){.at = owner.at, .end = owner.end};
    for (size_t i = 0; i < owner.type->field_count && !bytes->failed; i++) {
        const JfrField *field = &owner.type->fields[i];
        if (field->name[0] == name[0] && strcmp(field->name, name) == 0) return field;
        jfr_skip_field(bytes, field);
    }
    return NULL;
}

// A JVM now and then refers to what it wrote only into the chunk before, and a cut chunk may have lost all.
static JfrValue find_constant(const JfrChunk *chunk, const JfrType *wanted, uint64_t key) {
    for (; chunk && wanted; chunk = chunk->previous) {
        const JfrType *type = jfr_types_find(&chunk->types, wanted->id);
        uint64_t place = type ? map_get(&chunk->constants[type - chunk->types.items], key) : MAP_MISSING;
        const uint8_t *start = chunk->checkpoints.items;
        if (place != MAP_MISSING)
            return (JfrValue){chunk, type, start + place, start + chunk->checkpoints.count};
    }
    return (JfrValue){0};
}

static JfrValue value_at(const JfrChunk *chunk, const JfrField *field, JfrBytes bytes) {
    if (!field->is_constant) return (JfrValue){chunk, field->type, bytes.at, bytes.end};
    uint64_t key = jfr_bytes_number(&bytes);
    return bytes.failed ? (JfrValue){0} : find_constant(chunk, field->type, key);
}

JfrValue jfr_field(JfrValue owner, const char *name) {
    JfrBytes bytes;
    const JfrField *field = find_field(owner, name, &bytes);
    return field && !field->is_array ? value_at(owner.chunk, field, bytes) : (JfrValue){0};
}

JfrList jfr_list(JfrValue owner, const char *name) {
    JfrList list = {.chunk = owner.chunk};
    list.field = find_field(owner, name, &list.bytes);
    if (list.field && list.field->is_array) list.count = jfr_bytes_count(&list.bytes);
    return list;
}

bool jfr_next(JfrList *list, JfrValue *element) {
    if (list->count == 0) return false;
    list->count--;
    *element = value_at(list->chunk, list->field, list->bytes);
    jfr_skip_element(&list->bytes, list->field);
    return !list->bytes.failed;
}

// Returns NULL unless the field holds a whole number.
static const JfrField *find_integer(JfrValue owner, const char *name, int64_t *number) {
    JfrBytes bytes;
    const JfrField *field = find_field(owner, name, &bytes);
    if (!field || field->is_array || field->is_constant) return NULL;
    switch (field->type->kind) {
    case JFR_BOOLEAN:
    case JFR_BYTE: *number = (int64_t)(jfr_bytes_byte(&bytes) ^ 0x80) - 0x80; break;
    case JFR_CHAR: *number = (uint16_t)jfr_bytes_number(&bytes); break;
    case JFR_SHORT: *number = (int16_t)jfr_bytes_number(&bytes); break;
    case JFR_INT: *number = (int32_t)jfr_bytes_number(&bytes); break;
    case JFR_LONG: *number = (int64_t)jfr_bytes_number(&bytes); break;
    default: return NULL;
    }
    return bytes.failed ? NULL : field;
}

int64_t jfr_integer(JfrValue owner, const char *name) {
    int64_t number;
    return find_integer(owner, name, &number) ? number : -1;
}

uint64_t jfr_key(JfrValue owner, const char *name) {
    JfrBytes bytes;
    const JfrField *field = find_field(owner, name, &bytes);
    return field && field->is_constant && !field->is_array ? jfr_bytes_number(&bytes) : 0;
}

static double read_time(JfrValue owner, const char *name, bool is_date) {
    int64_t number;
    const JfrField *field = find_integer(owner, name, &number);
    if (!field || number == INT64_MIN) return NAN;
    if (!field->is_in_ticks) return field->per_second > 0 ? (double)number / field->per_second : NAN;
    const JfrChunk *chunk = owner.chunk;
    return is_date ? chunk->start + ((double)number - (double)chunk->start_ticks) / chunk->ticks_per_second
                   : (double)number / chunk->ticks_per_second;
}

double jfr_seconds(JfrValue owner, const char *name) {
    return read_time(owner, name, false);
}

double jfr_date(JfrValue owner, const char *name) {
    return read_time(owner, name, true);
}

const char *jfr_text(JfrValue owner, const char *name, Arena *arena) {
    JfrValue value = jfr_field(owner, name);
    if (value.type && value.type->field_count == 1) value = jfr_field(value, value.type->fields[0].name);
    if (!value.type || value.type->kind != JFR_STRING) return "";
    JfrBytes bytes = {.at = value.at, .end = value.end};
    if (jfr_bytes_byte(&bytes) == JFR_POOLED)
        value = find_constant(value.chunk, value.chunk->string_type, jfr_bytes_number(&bytes));
    const char *text =
        value.type ? jfr_take_string(&(JfrBytes){.at = value.at, .end = value.end}, arena) : NULL;
    return text ? text : "";
}
