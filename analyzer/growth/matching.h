// Pairs the holdings of two dumps.
//
// The same chain is the same holding. What is then left over on both sides is paired where it is the same
// thing in another place: a field whose object has another class, a field that is reached by another chain,
// a field that has been renamed, or shared objects that are charged to another of their holders.
#pragma once

#include "analyzer/ownership/holdings.h"

#define NO_HOLDING UINT32_MAX

// For each later holding, the earlier one or NO_HOLDING. No earlier one is given twice.
uint32_t *matching_find(Query *query, const Holdings *earlier, const Holdings *later, Arena *arena);
