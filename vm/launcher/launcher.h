// From the command line to the program's main method.
#pragma once

#include "base/error.h"
#include "vm/runtime/options.h"

// The values are those of sun.launcher.LauncherHelper.
typedef enum { LAUNCH_NOTHING, LAUNCH_CLASS, LAUNCH_JAR, LAUNCH_MODULE, LAUNCH_SOURCE } LaunchMode;

typedef struct {
    LaunchMode mode;
    const char *target;
    TextList arguments;
    bool version, help;
} Launch;

// Fills vm_options, too.
bool arguments_parse(int count, char **words, Launch *launch, Error *error);
void arguments_print_help(void);

// Finds a JDK 17, maps its class library, and sets vm_options.java_home.
bool jdk_open(const char **version, Error *error);

// Runs the program, and ends the process when it ends. Returns only if it cannot start a thread.
void launch_program(const Launch *launch);
