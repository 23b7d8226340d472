// How long a request will stop a JVM, and whether it may. No pause is caused before it has been announced,
// and none above the limit without a yes.
#pragma once

#include "base/error.h"

#include <stdint.h>

// With whoever runs the command.
typedef struct {
    void (*tell)(const char *sentence);
    bool (*ask)(const char *question); // NULL if there is nobody to ask
} Dialogue;

typedef enum { PAUSE_HISTOGRAM, PAUSE_DUMP, PAUSE_THREADS, PAUSE_RECORDING, PAUSE_KIND_COUNT } PauseKind;

// What is known of the JVM; 0 where nothing is.
typedef struct {
    uint64_t live_bytes, objects, threads, classes;
    double full_seconds;      // of its last collection of the whole heap
    double histogram_seconds; // of the last histogram, which counted `objects`
    double load;              // the tasks for each of the machine's processors
} Workload;

double pauses_expect(PauseKind kind, const Workload *workload);

// A new one has only the first two set.
typedef struct {
    Dialogue dialogue;
    double limit;
    struct {
        double announced, agreed;
        bool is_declined;
    } kinds[PAUSE_KIND_COUNT];
} Consent;

// Announces the pause or asks for it, unless one much like it was. A refusal names the --max-pause to give.
bool pauses_allow(Consent *consent, PauseKind kind, double seconds, Error *error);
