// Clojure's Vars, which are what statics are in Java. A Var's name is code, not data.
#pragma once

#include "analyzer/heap/query.h"

// The string with the name that the Var's FIELD_VAR_NAMESPACE or FIELD_VAR_NAME leads to, or NO_OBJECT.
ObjectIndex var_name_string(const Heap *heap, ObjectIndex var, FieldSet part);
// "shop.core/price" if that slot of the object is a Var's value. NULL if not, and without the dump.
const char *var_name_of_slot(Query *query, ObjectIndex object, Slot slot, Arena *arena);
