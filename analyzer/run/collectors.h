// One run of a program under each collector that the VM has.
#pragma once

#include "analyzer/gate/pauses.h"
#include "analyzer/run/lab.h"

typedef struct {
    const char *name, *flag;
    Run run;
    Pauses pauses; // without a summary if the log tells nothing
} CollectorRun;

typedef ARRAY(CollectorRun) CollectorRuns;

// Destroy the runs after a failure too.
bool collectors_compare(CollectorRuns *runs, Lab *lab, Error *error);
void collectors_destroy(CollectorRuns *runs);
