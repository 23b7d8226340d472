// What a class's name says: whose code it is, how to shorten it, and which part of it changes from run to
// run.
#pragma once

#include "base/arena.h"

#include <stdbool.h>

typedef enum { ORIGIN_PLATFORM, ORIGIN_LIBRARY, ORIGIN_APPLICATION } Origin;

// Takes a class's name, or a member's that starts with it.
Origin name_origin(const char *name);
// Without its package: "HashMap$Node".
const char *name_simple(const char *class_name);
// The same for a member: "OrderService.byId".
const char *name_simple_member(const char *member_name);
// Without the counters and addresses in the names of lambdas, proxies and other generated classes. It returns
// the name itself if there are none.
const char *name_stable(const char *class_name, Arena *arena);

// `*` in the pattern matches anything. The package and the outer classes may be left out, and a dot may stand
// for the dollar sign before a nested class.
bool name_matches(const char *pattern, const char *class_name);
// The same for a field or method.
bool name_matches_member(const char *pattern, const char *member_name);
// Whether one of the name's words, as camelCase or UPPER_CASE splits it, is among the lower-case `words`.
bool name_has_word(const char *name, const char *words);
