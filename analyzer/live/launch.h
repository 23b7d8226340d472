// How a JVM was started, from its command line, its environment and the files of options that they name.
// Options can hold secrets, so no report shows them.
#pragma once

#include "analyzer/live/jvm.h"

typedef struct {
    const char *main;         // Its class, jar or module, without the arguments; NULL if unknown.
    const char *java_version; // "21.0.5", "1.8.0_432"; NULL if unknown
    unsigned java_release;    // 21, 8; 0 if unknown
    const char **options;     // A later one overrides an earlier one.
    size_t option_count;
    const char *unread; // A source of options that could not be read, or NULL.
} Launch;

// The result lives in the JVM's arena.
Launch launch_read(Jvm *jvm);
// What follows the prefix in the last option that has it, or NULL.
const char *launch_option(const Launch *launch, const char *prefix);
// The same as a size, or 0.
uint64_t launch_bytes(const Launch *launch, const char *prefix);
// Whether the last word on a flag, such as "DisableAttachMechanism", turns it on.
bool launch_has_flag(const Launch *launch, const char *name);
// From the counters, or else from -Xmx. 0 if unknown.
uint64_t launch_heap_limit(const Launch *launch, const Jvm *jvm);
