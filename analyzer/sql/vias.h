// The texts of the `via` column. Each has a number, its key, so that references can be looked up and ordered
// by it without a text being made for each.
#pragma once

#include "analyzer/heap/query.h"
#include "base/text.h"

typedef struct Vias Vias;

Vias *vias_create(Query *query);
void vias_destroy(Vias *vias);

uint32_t vias_key(Vias *vias, ObjectIndex source, Slot slot, ObjectIndex target);
// NULL for a slot that has no name. The text of an array's index is put in `room`; the others last.
const char *vias_text(const Vias *vias, uint32_t key, ShortText *room);

// UINT32_MAX if no reference can have that text.
uint32_t vias_find(Vias *vias, const char *text);
// All keys are below this.
uint32_t vias_count(Vias *vias);
// The keys of a chunk of edges. Returns their number.
size_t vias_read(Vias *vias, uint64_t chunk, uint64_t keys[CHUNK_VALUES]);
// All keys, in the order in which SQL sorts their texts.
void vias_order(Vias *vias, uint32_t *keys);
