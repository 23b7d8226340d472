// Which fields a heap's classes declare, asked by the names that a baseline has: "com.acme.Shop.receipts".
#pragma once

#include "analyzer/heap/heap.h"

typedef struct {
    Map classes, fields;
} FieldNames;

FieldNames field_names_of(const Heap *heap);
void field_names_destroy(FieldNames *names);

bool field_names_have(const FieldNames *names, const char *field);
// Whether the class that the name starts with is loaded.
bool field_names_have_class_of(const FieldNames *names, const char *field);
bool field_names_share_class(const char *field, const char *other);
