// Reads one pack into the knowledge.
#pragma once

#include "analyzer/knowledge/knowledge.h"
#include "base/yaml_file.h"

bool pack_read(Knowledge *knowledge, YamlFile *file);
// "com.acme" for "com.acme", "com.acme." and "com.acme.*"; NULL for what is no package's name.
const char *pack_package_name(const char *text, Arena *arena);
