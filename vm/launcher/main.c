#include "vm/launcher/launcher.h"

#include "vm/diag/diag.h"
#include "vm/interp/interp.h"
#include "vm/jni/jni.h"
#include "vm/runtime/scheduler.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static int fail(const Error *error) {
    fprintf(stderr,
            "%s\nError: Could not create the Java Virtual Machine.\nError: A fatal exception has occurred. "
            "Program will exit.\n",
            error->message);
    vm_exit(1);
}

// Unlike SIG_IGN, a handler is not passed on to subprocesses.
static void overlook(__attribute__((unused)) int number) {
}

int main(int count, char **words) {
    static Launch launch;
    Error error;
    const char *java_version;
    if (!arguments_parse(count - 1, words + 1, &launch, &error)) return fail(&error);
    if (launch.help || (!launch.mode && !launch.only_version && !vm_options.new_home)) {
        arguments_print_help();
        vm_exit(!launch.help);
    }
    if (launch.mode == LAUNCH_JAR && access(launch.target, R_OK) != 0) {
        fprintf(stderr, "Error: Unable to access jarfile %s\n", launch.target);
        vm_exit(1);
    }
    scheduler_start();
    if (!jdk_open(&java_version, &error)) return fail(&error);
    if (vm_options.new_home) return jdk_create_home(vm_options.new_home, &error) ? 0 : fail(&error);
    if (launch.version) jdk_print_version(launch.version);
    if (launch.only_version && !launch.settings) vm_exit(0);
    if (!heap_create(&error) || !diag_start(java_version, &error)) return fail(&error);
    if (!jni_start(&error)) return fail(&error);
    signal(SIGPIPE, overlook);
    interp_start(jni_find_native);
    launch_program(&launch);
    error_environment(&error, "Could not start the main thread");
    return fail(&error);
}
