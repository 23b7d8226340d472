// Boot classes from outside the JDK: the folders and jars of -Xbootclasspath/a and --patch-module.
#pragma once

#include "vm/classfile/bytes.h"
#include "vm/classfile/symbol.h"

// Adds entries that are parted by ':'. They patch a module or, if that is NULL, supply packages of no module.
void boot_path_add(const char *entries, Symbol module);
// The class file, which stays in memory, and the entry that has it. `at` is NULL if there is none.
Bytes boot_path_find(Symbol module, Symbol class_name, Symbol *source);
