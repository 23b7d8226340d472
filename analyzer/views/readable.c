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
    Heap *heap;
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

static int64_t number(const Reader *reader, ObjectIndex object, const char *field) {
    return values_number(reader->heap, object, field, 0);
}

static DocValue read_string(const Reader *reader, ObjectIndex object) {
    return doc_text(values_string(reader->heap, object, reader->most, reader->arena));
}

static DocValue read_box(const Reader *reader, ObjectIndex object) {
    FieldValues fields = values_fields(reader->heap, object, reader->arena);
    for (const FieldValue *field = fields.items; field < fields.items + fields.count; field++)
        if (strcmp(field->name, "value") == 0 && field->type != HPROF_OBJECT)
            return readable_primitive(field->type, field->bits, reader->arena);
    return doc_null();
}

static DocValue read_flag(const Reader *reader, ObjectIndex object) {
    return doc_boolean(number(reader, object, "value"));
}

// An enum may declare a `name` of its own.
static DocValue read_enum(const Reader *reader, ObjectIndex object) {
    FieldValues fields = values_fields(reader->heap, object, reader->arena);
    for (size_t i = fields.count; i-- > 0;) {
        ObjectIndex name = fields.items[i].type == HPROF_OBJECT && strcmp(fields.items[i].name, "name") == 0
                               ? heap_find(reader->heap, fields.items[i].bits)
                               : NO_OBJECT;
        if (name != NO_OBJECT) return read_string(reader, name);
    }
    return doc_null();
}

// In groups of three digits, as java.time prints it.
static const char *fraction_text(int64_t nanos, Arena *arena) {
    int digits = 9;
    for (; digits > 0 && nanos % 1000 == 0; digits -= 3) nanos /= 1000;
    return digits ? arena_format(arena, ".%0*" PRId64, digits, nanos) : "";
}

static DocValue instant_value(time_t seconds, int64_t nanos, Arena *arena) {
    struct tm parts;
    char text[64];
    if (!gmtime_r(&seconds, &parts) || !strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S", &parts))
        return doc_null();
    return doc_text(arena_format(arena, "%s%sZ", text, fraction_text(nanos, arena)));
}

static DocValue read_date(const Reader *reader, ObjectIndex object) {
    int64_t millis = number(reader, object, "fastTime"), rest = millis % MILLIS_PER_SECOND;
    // A Timestamp keeps whole seconds there.
    int64_t nanos = values_number(reader->heap, object, "nanos",
                                  (rest < 0 ? rest + MILLIS_PER_SECOND : rest) * NANOS_PER_MILLI);
    return instant_value(millis / MILLIS_PER_SECOND - (rest < 0), nanos, reader->arena);
}

static DocValue read_instant(const Reader *reader, ObjectIndex object) {
    return instant_value(number(reader, object, "seconds"), number(reader, object, "nanos"), reader->arena);
}

static const char *day_text(const Reader *reader, ObjectIndex date) {
    return arena_format(reader->arena, "%04" PRId64 "-%02" PRId64 "-%02" PRId64, number(reader, date, "year"),
                        number(reader, date, "month"), number(reader, date, "day"));
}

static const char *clock_text(const Reader *reader, ObjectIndex time) {
    return arena_format(reader->arena, "%02" PRId64 ":%02" PRId64 ":%02" PRId64 "%s",
                        number(reader, time, "hour"), number(reader, time, "minute"),
                        number(reader, time, "second"),
                        fraction_text(number(reader, time, "nano"), reader->arena));
}

static DocValue read_day(const Reader *reader, ObjectIndex object) {
    return doc_text(day_text(reader, object));
}

static DocValue read_clock(const Reader *reader, ObjectIndex object) {
    return doc_text(clock_text(reader, object));
}

// With an offset, if it has one.
static DocValue read_date_time(const Reader *reader, ObjectIndex object) {
    Heap *heap = reader->heap;
    ObjectIndex local = heap_reference(heap, object, "dateTime");
    if (local == NO_OBJECT) local = object;
    const char *offset =
        values_string(heap, heap_reference(heap, heap_reference(heap, object, "offset"), "id"),
                      SUMMARY_CHARACTERS, reader->arena);
    return doc_text(
        arena_format(reader->arena, "%sT%s%s", day_text(reader, heap_reference(heap, local, "date")),
                     clock_text(reader, heap_reference(heap, local, "time")), offset ? offset : ""));
}

static DocValue read_uuid(const Reader *reader, ObjectIndex object) {
    const char *digits =
        arena_format(reader->arena, "%016" PRIx64 "%016" PRIx64, number(reader, object, "mostSigBits"),
                     number(reader, object, "leastSigBits"));
    return doc_text(arena_format(reader->arena, "%.8s-%.4s-%.4s-%.4s-%s", digits, digits + 8, digits + 12,
                                 digits + 16, digits + 20));
}

// Only those of up to 18 digits, which keep them in a long.
static DocValue read_decimal(const Reader *reader, ObjectIndex object) {
    enum { MOST_DECIMALS = 40 };
    int64_t whole = values_number(reader->heap, object, "intCompact", INT64_MIN),
            scale = number(reader, object, "scale");
    if (whole == INT64_MIN || scale < 0 || scale > MOST_DECIMALS) return doc_null();
    const char *digits =
        arena_format(reader->arena, "%0*" PRId64, (int)scale + 1, whole < 0 ? -whole : whole);
    int before = (int)(strlen(digits) - (size_t)scale);
    return doc_text(arena_format(reader->arena, "%s%.*s%s%s", whole < 0 ? "-" : "", before, digits,
                                 scale ? "." : "", digits + before));
}

typedef struct {
    const char *class_names; // between spaces; subclasses inherit the row
    DocValue (*read)(const Reader *reader, ObjectIndex object);
} ValueClass;

static const ValueClass VALUE_CLASSES[] = {
    {"java.lang.String java.lang.AbstractStringBuilder", read_string},
    {"java.lang.Boolean java.lang.Byte java.lang.Character java.lang.Short java.lang.Integer java.lang.Long "
     "java.lang.Float java.lang.Double java.util.concurrent.atomic.AtomicInteger "
     "java.util.concurrent.atomic.AtomicLong",
     read_box},
    {"java.util.concurrent.atomic.AtomicBoolean", read_flag},
    {"java.lang.Enum", read_enum},
    {"java.util.Date", read_date},
    {"java.time.Instant", read_instant},
    {"java.time.LocalDate", read_day},
    {"java.time.LocalTime", read_clock},
    {"java.time.LocalDateTime java.time.OffsetDateTime java.time.ZonedDateTime", read_date_time},
    {"java.util.UUID", read_uuid},
    {"java.math.BigDecimal", read_decimal},
};

static const ValueClass *find_value_class(Heap *heap, ObjectIndex object) {
    const Class *classes = heap->classes.items;
    for (ClassIndex at = heap_class_index(heap, object); at != NO_CLASS; at = classes[at].super)
        for (size_t i = 0; i < COUNT_OF(VALUE_CLASSES) && text_starts_with(classes[at].name, "java."); i++)
            if (text_has_word(VALUE_CLASSES[i].class_names, classes[at].name)) return &VALUE_CLASSES[i];
    return NULL;
}

DocValue readable_value(Heap *heap, ObjectIndex object, size_t most, Arena *arena) {
    const ValueClass *row = object == NO_OBJECT ? NULL : find_value_class(heap, object);
    return row && values_available(heap) ? row->read(&(Reader){heap, most, arena}, object) : doc_null();
}

const char *readable_summary(Heap *heap, ObjectIndex object, bool show_values, Arena *arena) {
    if (object == NO_OBJECT) return "null";
    const Class *klass = heap_class(heap, object);
    DocValue value = show_values ? readable_value(heap, object, SUMMARY_CHARACTERS, arena) : doc_null();
    ShortText room;
    if (value.type == DOC_TEXT && find_value_class(heap, object)->read == read_string) {
        const char *longer = values_string(heap, object, SUMMARY_CHARACTERS + 1, arena);
        return arena_format(arena, "\"%s\"%s", value.as.text,
                            longer && strcmp(value.as.text, longer) != 0 ? "…" : "");
    }
    if (value.type != DOC_NULL) {
        // An enum's constant may have a class of its own.
        if (klass->super != NO_CLASS && heap->classes.items[klass->super].super != NO_CLASS &&
            classes_extends(&heap->classes, heap->classes.items[klass->super].super, "java.lang.Enum"))
            klass = &heap->classes.items[klass->super];
        return arena_format(arena, "%s %s", name_simple(klass->name), value_for_scripts(value, &room));
    }
    int64_t size = collection_size(heap, object);
    int before = (int)strcspn(klass->name, "[");
    if (klass->element_type && klass->name[before])
        return arena_format(arena, "%.*s[%" PRId64 "%s", before, klass->name, size, klass->name + before + 1);
    const char *name = view_object_name(heap, object, arena);
    return size < 0 ? name : arena_format(arena, "%s, size %s", name, text_count((uint64_t)size).text);
}
