// Every class that the dump describes or merely mentions, named and numbered.
#pragma once

#include "analyzer/graph/survey.h"
#include "analyzer/store/classes.h"
#include "analyzer/store/model.h"

// What the builder knows of a class beyond what the index keeps.
typedef struct {
    HprofClass record;    // nearly empty for a class that the dump only mentions
    uint64_t offset;      // of the record; 0 if there is none
    uint32_t field_bytes; // in its instances' records; 0 if it has no instances
    uint32_t object_size; // of the class object
    bool is_root;
} ClassSource;

typedef struct {
    Classes classes;
    ClassSource *sources;
    Map numbers; // id -> number, for the classes and the boot loader object
    ClassIndex class_class, loader_class, primitive_arrays[HPROF_TYPE_LIMIT];
    ObjectIndex boot_loader; // NO_OBJECT unless the model has one
    ObjectIndex first_dumped_object;
    bool is_android; // set by the builder, from android_is_dump()

    const HprofFile *file;
    HprofOutline *outline; // until the second pass
    Map symbols;           // id -> text
    Arena arena;
} Catalog;

// Destroy the catalog after a failure too.
bool catalog_create(Catalog *catalog, const Survey *survey, HprofOutline *outline, const HeapModel *model,
                    Error *error);
void catalog_destroy(Catalog *catalog);

// Empty if the dump lacks it. It lasts as long as the catalog.
const char *catalog_symbol(Catalog *catalog, HprofId id);
// The bits of a static field, or 0 if there is no such class or field.
uint64_t catalog_static(const Catalog *catalog, const char *class_name, const char *field);

static inline ClassIndex catalog_class(const Catalog *catalog, HprofId id) {
    uint64_t number = map_get(&catalog->numbers, id);
    return number < catalog->classes.count ? (ClassIndex)number : NO_CLASS;
}
