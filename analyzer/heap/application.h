// Which packages are the application's own. The user may name them. Otherwise the dump tells: those of the
// main class, and of the classes that lie in a folder of the class path or of a web application. An unknown
// package from any other jar is then a library's.
#pragma once

#include "analyzer/heap/query.h"

typedef ARRAY(PackageOrigin) PackageOrigins;

// For an index that does not have them yet. The names last as long as the query; release the items with
// free().
PackageOrigins application_find(Query *query);

// The string with the path that a protection domain's classes came from, or NO_OBJECT.
ObjectIndex application_code_path(const Heap *heap, ObjectIndex domain);
// The part of such a path that shows it to be a folder of the application's classes, or NULL.
const char *application_folder_sign(const Knowledge *knowledge, const char *path, size_t *length);
