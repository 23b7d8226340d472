// The JVM's system properties and flags, as far as its heap has them.
#pragma once

#include "analyzer/heap/query.h"

typedef struct {
    const char *name, *value; // the value is NULL unless it is a string
} Property;

typedef struct {
    Property *items;
    size_t count;
} Properties;

// Those in the map that a static field of the set has, by name. There are none without the dump. Values are
// cut at `longest` characters.
Properties properties_read(Query *query, FieldSet set, size_t longest, Arena *arena);
// NULL if there is none.
const Property *properties_find(Properties properties, const char *name);

// The JVM's arguments, as names without values. The heap has them only if the program, or a JMX client, has
// asked for them.
Properties properties_read_flags(Query *query, Arena *arena);
// The flag without whatever may be a secret, for which it then ends in "…".
const char *properties_safe_flag(const Knowledge *knowledge, const char *flag, Arena *arena);
