// A small YAML file that a person wrote, such as a budget, a scenario or a knowledge pack. Every refusal
// gives the line, and where it can the likely cause.
#pragma once

#include "base/arena.h"
#include "base/error.h"

#include <stdint.h>
#include <yaml.h>

enum { YAML_MOST_FILE_BYTES = 256 * 1024, YAML_MOST_KEYS = 32 };

#define NO_BREAK_SPACE "\xC2\xA0"

typedef struct {
    const char *name, *what;
    const yaml_node_t *root; // NULL in a file without a document
    yaml_document_t document;
    bool is_loaded;
    const char *first_line; // which may be a comment
    uint64_t digest;        // of its text
    Arena arena;            // for the parts of messages
    Error *error;
} YamlFile;

// The values of a mapping, by the position of their keys.
typedef struct {
    const yaml_node_t *values[YAML_MOST_KEYS];
    size_t lines[YAML_MOST_KEYS];
    size_t order[YAML_MOST_KEYS], count; // the positions as the file has them
} YamlMembers;

// `what` is such as "a budget". Close the file after a failure too; its nodes and their text go with it.
bool yaml_file_open(YamlFile *file, const char *path, const char *what, Error *error);
// The same for text that is compiled in, and so needs no guard against its size or shape.
bool yaml_file_of_own_text(YamlFile *file, const char *name, const char *text, size_t size, Error *error);
void yaml_file_close(YamlFile *file);

// Returns false, with an error that starts with the file and the line.
bool yaml_refuse(YamlFile *file, size_t line, const char *format, ...) __attribute__((format(printf, 3, 4)));

size_t yaml_line(const yaml_node_t *node);
// Accepts NULL.
bool yaml_is_blank(const yaml_node_t *node);
// Empty for a list or a mapping, and for text with a NUL in it.
const char *yaml_text(const yaml_node_t *node);
// What a message calls the node.
const char *yaml_spell(YamlFile *file, const yaml_node_t *node);
// NULL past the end of the list. One item alone serves as a list of one.
const yaml_node_t *yaml_item(YamlFile *file, const yaml_node_t *node, size_t position);

// Refuses an unknown or repeated key. `keys` ends with NULL, and `place` is what messages call the mapping.
bool yaml_read_members(YamlFile *file, const yaml_node_t *node, const char *place, const char *const *keys,
                       YamlMembers *members);
// `plural` is such as "budgets".
bool yaml_check_version(YamlFile *file, const yaml_node_t *node, size_t line, const char *plural);
