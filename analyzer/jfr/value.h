// An event or a part of one, decoded only as far as it is asked.
//
// Fields are asked for by name. A field that this JDK does not write, a null and a constant that a cut
// recording lacks are all absent, and so is every field of what is absent. A value lasts until the reader
// moves to another chunk; an event and what lies inside it, only until its handler returns.
#pragma once

#include "analyzer/jfr/chunk.h"

typedef struct {
    const JfrChunk *chunk;
    const JfrType *type; // NULL if it is absent.
    const uint8_t *at, *end;
} JfrValue;

// What is left of an array.
typedef struct {
    const JfrChunk *chunk;
    const JfrField *field;
    JfrBytes bytes;
    size_t count;
} JfrList;

JfrValue jfr_field(JfrValue owner, const char *name);
JfrList jfr_list(JfrValue owner, const char *name);
bool jfr_next(JfrList *list, JfrValue *element);

// A whole number or a boolean; -1 if it is absent.
int64_t jfr_integer(JfrValue owner, const char *name);
// The key of a constant, which is the same for like ones of a chunk; 0 if it is absent.
uint64_t jfr_key(JfrValue owner, const char *name);
// A span, and a time since 1970, in seconds whatever their unit; NAN if absent.
double jfr_seconds(JfrValue owner, const char *name);
double jfr_date(JfrValue owner, const char *name);
// A string, or the one inside a symbol or a name such as a collection's cause. Empty if it is absent.
const char *jfr_text(JfrValue owner, const char *name, Arena *arena);
