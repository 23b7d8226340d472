// HotSpot's attach protocol, as `jcmd` speaks it.
//
// A JVM opens its socket when it gets SIGQUIT and finds a trigger file. That signal ends most other
// processes, and a JVM under -Xrs too. So it is sent once, and only to a process that is certain to take it.
#pragma once

#include "analyzer/live/launch.h"

#include <signal.h>

// Whether it is HotSpot, and this user may inspect it. It comes before all else here.
bool attach_check(const Jvm *jvm, Error *error);
// Has the JVM open its socket, unless it has. A refusal says what to do.
bool attach_start(const Jvm *jvm, const Launch *launch, Error *error);

typedef struct {
    const char *operation; // NULL is "jcmd".
    const char *arguments[3];
    double expected_seconds;                 // It is given up long after that.
    const volatile sig_atomic_t *is_stopped; // It is given up when this is set; may be NULL.
} AttachRequest;

// What the JVM printed, in the arena. NULL on failure. A request that is given up still runs in the JVM.
char *attach_request(const Jvm *jvm, AttachRequest request, Arena *arena, Error *error);
