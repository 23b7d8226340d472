// Servers put URLs, tokens and e-mail addresses into the names of their threads. So unless values were asked
// for, a name is kept only up to its first part that looks like data.
#pragma once

#include "analyzer/knowledge/knowledge.h"

// So many characters of a name are enough to decide where to cut it.
enum { THREAD_NAME_CHARACTERS = 2000 };

// How many bytes at the start of the name are no data.
size_t thread_name_safe_length(const Knowledge *knowledge, const char *text);
// The name itself if it is whole, or else its start and "…". Cutting it again changes nothing.
const char *thread_name_cut(const Knowledge *knowledge, const char *name, Arena *arena);
bool thread_name_is_cut(const char *name);
