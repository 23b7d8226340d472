// What the VM does to shared libraries that the system's loader will not.
#pragma once

#include "base/error.h"

#include <stddef.h>

// The address that a name is to have, or NULL.
typedef const void *SymbolFinder(const char *name);

typedef void NameVisitor(const char *name, void *context);
// Visits the names that a library's file needs from other libraries.
bool elf_visit_imports(const char *path, NameVisitor *visit, void *context, Error *error);

// Makes and loads a library that has no code, but gives these names addresses in the VM. Libraries that need
// `library` and its symbols of that version then get this one.
bool elf_load_stand_in(const char *library, const char *version, const char *const *names, size_t count,
                       SymbolFinder *find, Error *error);

// Redirects calls that the loaded libraries of a folder make to other libraries. Its path ends in a slash.
void elf_redirect_imports(const char *folder, SymbolFinder *find);
