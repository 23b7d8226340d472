// What HotSpot writes about a collection in parentheses: "(mixed)", "(to-space exhausted)", or its cause.
#pragma once

#include "analyzer/gclog/output.h"
#include "analyzer/gclog/scan.h"

// An aside that is not known becomes the event's cause, if `may_be_cause`.
void gc_aside_apply(GcOutput *output, GcEvent *event, GcText aside, bool may_be_cause);
// Whether one of the text's asides is just these words. Case is ignored: JDK 24 writes "(YOUNG)".
bool gc_aside_is_among(GcText text, const char *words);
