// Libraries that are loaded on first use, since they would slow the start of every command. With
// HEAPSIFT_LINKS_ALL they are linked in instead.
#pragma once

#ifdef HEAPSIFT_LINKS_ALL
#define LIBRARY_OPEN(file) ((void *)(file))
#define LIBRARY_FIND(handle, function) (function)
#else
#include <dlfcn.h>
// Each is NULL if it is missing.
#define LIBRARY_OPEN(file) dlopen(file, RTLD_LAZY | RTLD_LOCAL)
#define LIBRARY_FIND(handle, function) ((__typeof__(function) *)dlsym(handle, #function))
#endif
