// The values in a pack: names, paths, conditions and plain scalars.
#pragma once

#include "analyzer/knowledge/knowledge.h"
#include "base/yaml_file.h"

typedef enum {
    CELL_CLASSES,    // ClassSet
    CELL_FIELDS,     // FieldSet
    CELL_COUNTERS,   // FieldSet, whose numbers are read
    CELL_METHODS,    // MethodSet
    CELL_WORDS,      // WordSet
    CELL_PATH,       // FieldPath
    CELL_DATA_PATH,  // FieldPath, to what a redacted copy must not keep
    CELL_CONDITIONS, // Conditions
    CELL_TEXT,       // const char *
    CELL_NUMBER,     // uint32_t
    CELL_FLAG,       // bool
    CELL_CHOICE,     // an enum
} CellType;

typedef struct {
    const yaml_node_t *node;
    const char *key;
    CellType type;
    const char *choices;
} Cell;

typedef struct {
    Knowledge *knowledge;
    YamlFile *file;
    const yaml_node_t *declarers; // the classes of the row that is being read, or NULL
    Names names, class_names;     // scratch
} CellReader;

void cell_reader_destroy(CellReader *reader);

// `value` points to the type that the cell's type names. Names become a new set.
bool cell_read(CellReader *reader, Cell cell, void *value);
// Adds the cell's names to a set of its type.
bool cell_add_names(CellReader *reader, Cell cell, uint32_t set);
// Names stand in a list, or between spaces. They last as long as the knowledge.
bool cell_split(CellReader *reader, Cell cell, Names *names);
