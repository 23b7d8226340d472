#include "cli/commands.h"

#include "base/nearest.h"

#include <string.h>

// In the order that help lists them.
const Command COMMANDS[] = {
    {
        .name = "gc",
        .run = command_gc,
        .arguments = "LOG...",
        .options = "events top " REPORT_OPTIONS,
        .summary = "Read GC logs: pauses, rates, the live floor and findings",
        .details = "Reads the logs of HotSpot from JDK 6 on, of OpenJ9 and of heapsift-vm, plain or "
                   "compressed. Give the "
                   "files of a rotated set in any order, or `-` for standard input. `--format csv` prints "
                   "the events.",
        .examples = {"heapsift gc gc.log*", "kubectl logs my-pod | heapsift gc -",
                     "heapsift gc gc.log -o events.csv"},
    },
    {
        .name = "help",
        .run = command_help,
        .arguments = "[COMMAND]",
        .options = "",
        .summary = "Show the commands, or the options of one",
        .examples = {"heapsift help analyze"},
    },
};

const size_t COMMAND_COUNT = COUNT_OF(COMMANDS);

const Command *command_named(const char *name, Error *error) {
    Nearest nearest = {.word = name};
    for (const Command *command = COMMANDS; command < COMMANDS + COMMAND_COUNT; command++) {
        if (strcmp(command->name, name) == 0) return command;
        nearest_offer(&nearest, command->name);
    }
    if (nearest.name)
        error_input(error, "unknown command '%s'; did you mean '%s'?", name, nearest.name);
    else
        error_input(error, "unknown command '%s'; see heapsift --help", name);
    return NULL;
}

bool command_lists_option(const Command *command, const Option *option) {
    for (const char *name = command->options; *name; name += strspn(name, " ")) {
        size_t length = strcspn(name, " ");
        if (length == strlen(option->name) && strncmp(name, option->name, length) == 0) return true;
        name += length;
    }
    return false;
}
