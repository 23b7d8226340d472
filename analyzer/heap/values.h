// Field values and array contents, which only the dump has. Where the index stands in for the dump they are
// all absent. A failure to read the dump shows in query_check().
#pragma once

#include "analyzer/heap/query.h"

typedef struct {
    const char *name;
    ClassIndex declarer;
    HprofType type;
    uint64_t bits; // for a reference, an address
    const Field *field;
} FieldValue;

typedef struct {
    FieldValue *items;
    size_t count;
} FieldValues;

bool values_available(Query *query);

// An instance's fields, its own first, or a class object's statics.
FieldValues values_fields(Query *query, ObjectIndex object, Arena *arena);
// One field that the object is known to have, or NULL. For a reference `*bits` is an address.
bool values_read(Query *query, ObjectIndex object, const FieldHandle *field, uint64_t *bits);
// The same if it is a boolean or a whole number, also in a box or an AtomicInteger; or else `fallback`.
int64_t values_number_at(Query *query, ObjectIndex object, const FieldHandle *field, int64_t fallback);
// The same for the object's field of that set. It accepts NO_OBJECT.
int64_t values_number(Query *query, ObjectIndex object, FieldSet set, int64_t fallback);
// The same for a static field, of the first class that declares one of the set.
int64_t values_static_number(Query *query, FieldSet set, int64_t fallback);
// With its sign extended.
int64_t values_integer(HprofType type, uint64_t bits);

// The big-endian bytes of `count` elements of an array from `first` on, valid until the next call here. NULL
// if the dump does not have them all.
const uint8_t *values_elements(Query *query, ObjectIndex array, uint64_t first, uint64_t count);

// Some elements of an array of primitives, or some characters of a string.
typedef struct {
    ObjectIndex array;
    uint64_t first, count;
    bool is_text;
    bool is_paired; // each character takes two elements of a byte[]
} Span;

// All of a String, a StringBuilder or an array of primitives. For anything else its array is NO_OBJECT.
Span values_span(Query *query, ObjectIndex object);
// The UTF-16 of a span that is text and not empty, or NULL if the dump lacks it. Release it with free().
uint16_t *values_units(Query *query, Span span);
// The same in UTF-8. The span may be empty.
const char *values_text(Query *query, Span span, Arena *arena);
// The first `most` characters of a String, a StringBuilder or a char[], in UTF-8. NULL for anything else.
const char *values_string(Query *query, ObjectIndex string, size_t most, Arena *arena);
