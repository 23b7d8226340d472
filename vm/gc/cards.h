// Finding the old slots that the program has written to, through the card table.
#pragma once

#include "vm/gc/trace.h"

enum { CARD_SIZE = 1 << CARD_SHIFT };

// Visits the slots of the old objects that lie in a range. No object there starts below `floor`.
void cards_visit_range(const char *floor, char *start, char *end, SlotVisitor *visit, void *context);
// Cleans the dirty cards of a range, and visits their slots. The visitor may dirty the slot's card again.
void cards_visit_dirty(const char *floor, char *start, char *end, SlotVisitor *visit, void *context);
void cards_set(const char *start, const char *end, bool dirty);
