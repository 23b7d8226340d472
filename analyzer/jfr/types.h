// The types that a chunk describes in its metadata event. Nothing about an event is known beforehand: ids and
// fields differ between JDKs, and applications add their own.
#pragma once

#include "analyzer/jfr/bytes.h"
#include "base/arena.h"
#include "base/map.h"

typedef enum {
    JFR_STRUCT,
    JFR_BOOLEAN,
    JFR_BYTE,
    JFR_CHAR,
    JFR_SHORT,
    JFR_INT,
    JFR_LONG,
    JFR_FLOAT,
    JFR_DOUBLE,
    JFR_STRING
} JfrKind;

typedef struct JfrType JfrType;

typedef struct {
    const char *name;
    const JfrType *type;
    bool is_array;
    bool is_constant;  // It holds a key into the constants of its type.
    bool is_in_ticks;  // A time or a span, on the chunk's clock.
    double per_second; // Of any other time or span; else 0.
} JfrField;

struct JfrType {
    const char *name;
    uint64_t id;
    JfrKind kind;
    JfrField *fields;
    size_t field_count;
};

// `{0}` is an empty one.
typedef struct {
    JfrType *items;
    size_t count;
    Map by_id; // to the position
    Arena arena;
} JfrTypes;

// Longer strings are cut.
enum { JFR_LONGEST_TEXT = 4096 };

// `event` starts after the metadata event's type. Destroy the types after a failure too.
bool jfr_types_parse(JfrTypes *types, JfrBytes event);
// NULL if there is none.
const JfrType *jfr_types_find(const JfrTypes *types, uint64_t id);
void jfr_types_destroy(JfrTypes *types);

// Each passes over one value. An element is a whole field that is no array.
void jfr_skip_value(JfrBytes *bytes, const JfrType *type);
void jfr_skip_field(JfrBytes *bytes, const JfrField *field);
void jfr_skip_element(JfrBytes *bytes, const JfrField *field);
// Reads a string as UTF-8. NULL for a null string, and for one that is only a key.
const char *jfr_take_string(JfrBytes *bytes, Arena *arena);
