// The messages of HotSpot's unified logging (JDK 9 and later), which Shenandoah also writes on JDK 8.
//
// One collection is spread over many messages: details, then the line with its duration, then its CPU times.
// So details gather in a draft, and a finished event waits until the next shows that nothing more will come.
#pragma once

#include "analyzer/gclog/dialect.h"
#include "analyzer/gclog/draft.h"
#include "analyzer/gclog/output.h"

typedef struct {
    GcText text;
    bool of_collection; // Otherwise it may be an application's, and only the few rows for such lines apply.
    int64_t id;         // Of its "GC(n)", or GC_UNKNOWN.
    // Called only for the few messages whose time matters.
    GcStamp (*stamp)(void *context, bool at_jvm_start);
    void *context;
} GcMessage;

typedef struct GcMessages GcMessages;

GcMessages *gc_messages_create(GcOutput *output);
// Returns true if the message is a known one.
bool gc_messages_read(GcMessages *messages, GcMessage message);
void gc_messages_flush(GcMessages *messages);
void gc_messages_destroy(GcMessages *messages);
