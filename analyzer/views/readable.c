#include "analyzer/views/readable.h"

#include "analyzer/heap/names.h"
#include "hprof/names.h"

#include <float.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { SUMMARY_CHARACTERS = 120, NANOS_PER_MILLI = 1000000, MILLIS_PER_SECOND = 1000 };

typedef struct {
    Query *query;
    size_t most;
    Arena *arena;
} Reader;

static DocValue real_value(double real) {
    if (isnan(real)) return doc_text("NaN");
    return isinf(real) ? doc_text(real < 0 ? "-Infinity" : "Infinity") : doc_real(real);
}

// The double with the fewest digits that rounds to this float, so that 0.1f reads 0.1.
static double widen(float real) {
    char text[32];
    for (int digits = 1; digits < FLT_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, real);
        if (strtof(text, NULL) == real) return strtod(text, NULL);
    }
    return real;
}

DocValue readable_primitive(HprofType type, uint64_t bits, Arena *arena) {
    union {
        uint64_t bits;
        double wide;
        float narrow;
        uint16_t unit;
    } as = {bits};
    switch (type) {
    case HPROF_BOOLEAN: return doc_boolean(bits);
    case HPROF_CHAR: return doc_text(bits ? hprof_decode_units(arena, &as.unit, 1) : "");
    case HPROF_FLOAT: return real_value(widen(as.narrow));
    case HPROF_DOUBLE: return real_value(as.wide);
    default: return doc_integer(values_integer(type, bits));
    }
}

static int64_t number(const Reader *reader, ObjectIndex object, FieldSet field) {
    return values_number(reader->query, object, field, 0);
}

static DocValue read_string(const Reader *reader, ObjectIndex object) {
    return doc_text(values_string(reader->query, object, reader->most, reader->arena));
}

static DocValue read_box(const Reader *reader, ObjectIndex object) {
    const FieldHandle *field = heap_field(reader->query->heap, object, FIELD_BOX_VALUE);
    uint64_t bits;
    return values_read(reader->query, object, field, &bits) && field->type != HPROF_OBJECT
               ? readable_primitive(field->type, bits, reader->arena)
               : doc_null();
}

static DocValue read_flag(const Reader *reader, ObjectIndex object) {
    return doc_boolean(number(reader, object, FIELD_BOX_VALUE));
}

static DocValue read_enum(const Reader *reader, ObjectIndex object) {
    return read_string(reader, heap_reference(reader->query->heap, object, FIELD_ENUM_NAME));
}

// In groups of three digits, as java.time prints it.
static const char *fraction_text(int64_t nanos, Arena *arena) {
    int digits = 9;
    for (; digits > 0 && nanos % 1000 == 0; digits -= 3) nanos /= 1000;
    return digits ? arena_format(arena, ".%0*" PRId64, digits, nanos) : "";
}

const char *readable_instant(int64_t seconds, int64_t nanos, Arena *arena) {
    struct tm parts;
    char text[64];
    if (!gmtime_r(&(time_t){seconds}, &parts) || !strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S", &parts))
        return NULL;
    return arena_format(arena, "%s%sZ", text, fraction_text(nanos, arena));
}

static DocValue read_date(const Reader *reader, ObjectIndex object) {
    int64_t millis = number(reader, object, FIELD_DATE_MILLIS), rest = millis % MILLIS_PER_SECOND;
    // A Timestamp keeps whole seconds there.
    int64_t nanos = values_number(reader->query, object, FIELD_NANOS,
                                  (rest < 0 ? rest + MILLIS_PER_SECOND : rest) * NANOS_PER_MILLI);
    return doc_text(readable_instant(millis / MILLIS_PER_SECOND - (rest < 0), nanos, reader->arena));
}

static DocValue read_instant(const Reader *reader, ObjectIndex object) {
    return doc_text(readable_instant(number(reader, object, FIELD_SECONDS),
                                     number(reader, object, FIELD_NANOS), reader->arena));
}

static const char *day_text(const Reader *reader, ObjectIndex date) {
    return arena_format(reader->arena, "%04" PRId64 "-%02" PRId64 "-%02" PRId64,
                        number(reader, date, FIELD_YEAR), number(reader, date, FIELD_MONTH),
                        number(reader, date, FIELD_DAY));
}

static const char *clock_text(const Reader *reader, ObjectIndex time) {
    return arena_format(reader->arena, "%02" PRId64 ":%02" PRId64 ":%02" PRId64 "%s",
                        number(reader, time, FIELD_HOUR), number(reader, time, FIELD_MINUTE),
                        number(reader, time, FIELD_SECONDS),
                        fraction_text(number(reader, time, FIELD_NANOS), reader->arena));
}

static DocValue read_day(const Reader *reader, ObjectIndex object) {
    return doc_text(day_text(reader, object));
}

static DocValue read_clock(const Reader *reader, ObjectIndex object) {
    return doc_text(clock_text(reader, object));
}

// With an offset, if it has one.
static DocValue read_date_time(const Reader *reader, ObjectIndex object) {
    const Heap *heap = reader->query->heap;
    ObjectIndex local = heap_reference(heap, object, FIELD_LOCAL_PART);
    if (local == NO_OBJECT) local = object;
    const char *offset = values_string(
        reader->query,
        heap_reference(heap, heap_reference(heap, object, FIELD_OFFSET_PART), FIELD_OFFSET_NAME),
        SUMMARY_CHARACTERS, reader->arena);
    return doc_text(
        arena_format(reader->arena, "%sT%s%s", day_text(reader, heap_reference(heap, local, FIELD_DATE_PART)),
                     clock_text(reader, heap_reference(heap, local, FIELD_TIME_PART)), offset ? offset : ""));
}

static DocValue read_uuid(const Reader *reader, ObjectIndex object) {
    const char *digits =
        arena_format(reader->arena, "%016" PRIx64 "%016" PRIx64, number(reader, object, FIELD_UUID_HIGH),
                     number(reader, object, FIELD_UUID_LOW));
    return doc_text(arena_format(reader->arena, "%.8s-%.4s-%.4s-%.4s-%s", digits, digits + 8, digits + 12,
                                 digits + 16, digits + 20));
}

// Only those of up to 18 digits, which keep them in a long.
static DocValue read_decimal(const Reader *reader, ObjectIndex object) {
    enum { MOST_DECIMALS = 40 };
    int64_t whole = values_number(reader->query, object, FIELD_DECIMAL_DIGITS, INT64_MIN),
            scale = number(reader, object, FIELD_DECIMAL_SCALE);
    if (whole == INT64_MIN || scale < 0 || scale > MOST_DECIMALS) return doc_null();
    const char *digits =
        arena_format(reader->arena, "%0*" PRId64, (int)scale + 1, whole < 0 ? -whole : whole);
    int before = (int)(strlen(digits) - (size_t)scale);
    return doc_text(arena_format(reader->arena, "%s%.*s%s%s", whole < 0 ? "-" : "", before, digits,
                                 scale ? "." : "", digits + before));
}

typedef struct {
    ClassSet classes;
    DocValue (*read)(const Reader *reader, ObjectIndex object);
} ValueClass;

static const ValueClass VALUE_CLASSES[] = {
    {CLASSES_STRING, read_string},    {CLASSES_STRING_BUILDER, read_string},
    {CLASSES_BOX, read_box},          {CLASSES_ATOMIC_BOOLEAN, read_flag},
    {CLASSES_ENUM, read_enum},        {CLASSES_DATE, read_date},
    {CLASSES_INSTANT, read_instant},  {CLASSES_LOCAL_DATE, read_day},
    {CLASSES_LOCAL_TIME, read_clock}, {CLASSES_DATE_TIME, read_date_time},
    {CLASSES_UUID, read_uuid},        {CLASSES_DECIMAL, read_decimal},
};

static const ValueClass *find_value_class(const Heap *heap, ObjectIndex object) {
    for (size_t i = 0; i < COUNT_OF(VALUE_CLASSES); i++)
        if (heap_is(heap, object, VALUE_CLASSES[i].classes)) return &VALUE_CLASSES[i];
    return NULL;
}

DocValue readable_value(Query *query, ObjectIndex object, size_t most, Arena *arena) {
    const ValueClass *row = object == NO_OBJECT ? NULL : find_value_class(query->heap, object);
    return row && values_available(query) ? row->read(&(Reader){query, most, arena}, object) : doc_null();
}

const char *readable_summary(Query *query, ObjectIndex object, bool show_values, Arena *arena) {
    const Heap *heap = query->heap;
    if (object == NO_OBJECT) return "null";
    const Class *klass = heap_class(heap, object);
    DocValue value = show_values ? readable_value(query, object, SUMMARY_CHARACTERS, arena) : doc_null();
    ShortText room;
    if (value.type == DOC_TEXT && find_value_class(heap, object)->read == read_string) {
        const char *longer = values_string(query, object, SUMMARY_CHARACTERS + 1, arena);
        return arena_format(arena, "\"%s\"%s", value.as.text,
                            longer && strcmp(value.as.text, longer) != 0 ? "…" : "");
    }
    if (value.type != DOC_NULL) {
        // An enum's constant may have a class of its own.
        if (klass->super != NO_CLASS && heap->classes.items[klass->super].super != NO_CLASS &&
            binding_is(&heap->binding, heap->classes.items[klass->super].super, CLASSES_ENUM))
            klass = &heap->classes.items[klass->super];
        return arena_format(arena, "%s %s", name_simple(klass->name), value_for_scripts(value, &room));
    }
    int64_t size = collection_size_in_passing(query, object);
    int before = (int)strcspn(klass->name, "[");
    if (klass->element_type && klass->name[before])
        return arena_format(arena, "%.*s[%" PRId64 "%s", before, klass->name, size, klass->name + before + 1);
    const char *name = view_object_name(heap, object, arena);
    return size < 0 ? name : arena_format(arena, "%s, size %s", name, text_count((uint64_t)size).text);
}
