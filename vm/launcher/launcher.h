// From the command line to the program's main method.
#pragma once

#include "base/error.h"
#include "vm/runtime/options.h"

#include <stdio.h>

#define MEGA ((uint64_t)1 << 20)
#define LARGEST_HEAP (30 * 1024 * MEGA)

// The values are those of sun.launcher.LauncherHelper.
typedef enum { LAUNCH_NOTHING, LAUNCH_CLASS, LAUNCH_JAR, LAUNCH_MODULE, LAUNCH_SOURCE } LaunchMode;

typedef struct {
    LaunchMode mode;
    const char *target;
    TextList arguments;
    FILE *version;        // Where to print it, if it was asked for.
    const char *settings; // The option -XshowSettings as it was typed, or NULL.
    bool only_version, help;
} Launch;

// Fills vm_options, too.
bool arguments_parse(int count, char **words, Launch *launch, Error *error);
void arguments_print_help(void);

// These append to `words`, and unquote as java does. A variable that is set is announced after the `notice`.
bool words_of_file(const char *path, TextList *words, Error *error);
bool words_of_variable(const char *name, const char *notice, TextList *words, Error *error);
const char *words_expand_class_path(const char *path);

// Whether it is a flag of HotSpot's that may be left without effect. Warns of one whose effect may be missed.
bool hotspot_flag_skip(const char *word);

extern const VmOptions DEFAULT_OPTIONS;
// Fills in the sizes and the collector that no option gave.
bool defaults_settle(Error *error);

// Finds a JDK that the VM runs on, maps its class library, and sets vm_options.java_home and the release.
bool jdk_open(const char **version, Error *error);
// In the form that scripts expect of `java -version`, or on standard output of `java --version`.
void jdk_print_version(FILE *out);
// Makes a folder of links to the JDK, but for bin/java, which starts this VM on it.
bool jdk_create_home(const char *folder, Error *error);

// Runs the program, and ends the process when it ends. Returns only if it cannot start a thread.
void launch_program(const Launch *launch);
