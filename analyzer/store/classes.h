// The classes of a dump, as the builder makes them and the index's `classes` table keeps them.
#pragma once

#include "analyzer/store/schema.h"
#include "analyzer/store/store.h"
#include "base/arena.h"
#include "hprof/format.h"

// Deeper hierarchies are refused, which also catches a class that extends itself.
enum { MOST_SUPERCLASSES = 1000 };

typedef struct {
    const char *name;
    HprofType type;
} Field;

typedef struct {
    Field *items;
    uint32_t count;
} Fields;

typedef struct {
    uint64_t instances, shallow;
    uint64_t retained; // an instance inside another one of the group counts once
} Totals;

typedef struct {
    HprofId address;
    const char *name;
    ClassIndex super;
    ObjectIndex loader;     // NO_OBJECT for the boot loader
    HprofType element_type; // 0 unless it is an array class
    uint32_t instance_size;
    Fields fields, statics; // its own, in the dump's order
    Totals totals;          // of reachable instances
    uint64_t unreachable_instances, unreachable_bytes;
} Class;

typedef struct {
    Class *items;
    uint32_t count;
} Classes;

void classes_save(const Classes *classes, Store *store);
// Release the items with free().
Classes classes_load(Store *store, Arena *arena);

// The first class of that name, or NO_CLASS. Each call searches all.
ClassIndex classes_find(const Classes *classes, const char *name);
// Whether the class or one of its superclasses has that name.
bool classes_extends(const Classes *classes, ClassIndex index, const char *name);
// A class whose superclasses go on past MOST_SUPERCLASSES, or NO_CLASS.
ClassIndex classes_find_endless(const Classes *classes);
// Returns -1 if there is none.
int fields_find(Fields fields, const char *name);

HprofType class_name_element_type(const char *name);
// How much of the name is its package; 0 for the default package and for primitive arrays.
size_t class_name_package_length(const char *name);
