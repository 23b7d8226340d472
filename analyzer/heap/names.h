// The names of classes and their members: how to shorten them, and how to match what a user typed.
#pragma once

#include <stdbool.h>

// Without its package: "HashMap$Node".
const char *name_simple(const char *class_name);
// The same for a member: "OrderService.byId".
const char *name_simple_member(const char *member_name);
// Whether a member is a Clojure Var, such as "shop.core/price". Its name is never shortened.
bool name_is_var(const char *member_name);

// `*` in the pattern matches anything. The package and the outer classes may be left out, and a dot may stand
// for the dollar sign before a nested class.
bool name_matches(const char *pattern, const char *class_name);
// The same for a field or method.
bool name_matches_member(const char *pattern, const char *member_name);
// Where "$$Lambda" starts in the name of a lambda's class; NULL for any other class.
const char *name_lambda_part(const char *class_name);
