#include "cli/commands.h"

#include "base/nearest.h"
#include "base/text.h"

#include <string.h>

// In the order that help lists them.
const Command COMMANDS[] = {
    {
        .name = "analyze",
        .run = command_analyze,
        .is_question = true,
        .arguments = "FILE...",
        .options = OWNER_OPTIONS " gc-log baseline top show-values " REPORT_OPTIONS " " DUMP_OPTIONS,
        .summary = "The whole diagnosis: leak or overflow, what holds the memory, and what to do",
        .details = "Give whatever there is, or a folder of it: heap dumps, GC logs, flight recordings, class "
                   "histograms, native memory summaries, crash logs, thread dumps, and copies of /proc's and "
                   "the cgroup's files. A dump is an HPROF file, plain or compressed, `-` for standard "
                   "input, or an index; of two, the earlier is the baseline. The first command on a dump "
                   "builds its index, and later ones answer from that at once.",
        .examples = {"heapsift analyze java_pid123.hprof",
                     "heapsift analyze java_pid123.hprof gc.log -o report.html",
                     "heapsift analyze histogram-*.txt"},
        .top = 5,
    },
    {
        .name = "suspects",
        .run = command_suspects,
        .is_question = true,
        .arguments = "DUMP",
        .options = OWNER_OPTIONS " top show-values " REPORT_OPTIONS " " DUMP_OPTIONS,
        .summary = "The owners in which memory piles up, each with its chain from a GC root",
        .details = "Owners of less than 5% are shown only with `--top 0`.",
        .examples = {"heapsift suspects java_pid123.hprof"},
        .top = 10,
    },
    {
        .name = "overview",
        .run = command_overview,
        .is_question = true,
        .arguments = "DUMP",
        .options = OWNER_OPTIONS " show-values " REPORT_OPTIONS " " DUMP_OPTIONS,
        .summary = "The JVM, the dump's time, flags, system properties and each memory area",
        .examples = {"heapsift overview app.hprof", "heapsift overview app.hprof --show-values"},
    },
    {
        .name = "histogram",
        .run = command_histogram,
        .is_question = true,
        .arguments = "DUMP",
        .options = "class by top skip " REPORT_OPTIONS " " DUMP_OPTIONS,
        .surplus_hint = "a pattern goes after --class",
        .summary = "Objects, shallow and retained sizes by class, package or loader",
        .examples = {"heapsift histogram app.hprof --class 'com.acme.*'",
                     "heapsift histogram app.hprof --by loader"},
        .top = 30,
    },
    {
        .name = "dominators",
        .run = command_dominators,
        .is_question = true,
        .arguments = "DUMP [ADDRESS]",
        .options = "by of depth top skip " REPORT_OPTIONS " " DUMP_OPTIONS,
        .summary = "The objects that retain most, or what one object retains",
        .details = "`--top` counts the rows under each object. `--by class` shows the whole tree, with like "
                   "objects as one row.",
        .examples = {"heapsift dominators app.hprof 0x7ff00010 --depth 3",
                     "heapsift dominators app.hprof --of 'byte[]'",
                     "heapsift dominators app.hprof --by class"},
        .top = 20,
    },
    {
        .name = "paths",
        .run = command_paths,
        .is_question = true,
        .arguments = "DUMP [ADDRESS]",
        .options = OWNER_OPTIONS " class all exclude top show-values " REPORT_OPTIONS " " DUMP_OPTIONS,
        .summary = "The shortest strong chain to an object, or the merged chains to a class's instances",
        .details = "`--exclude` may be repeated, and takes any owner that a report names.",
        .examples = {"heapsift paths app.hprof 0x7ff00010 --all",
                     "heapsift paths app.hprof 0x7ff00010 --exclude OrderService.byId",
                     "heapsift paths app.hprof --class com.acme.Session"},
        .top = 5,
    },
    {
        .name = "retained",
        .run = command_retained,
        .is_question = true,
        .arguments = "DUMP [ADDRESS...]",
        .options = "class top " REPORT_OPTIONS " " DUMP_OPTIONS,
        .summary = "What would be freed with a set of objects together, by class",
        .examples = {"heapsift retained app.hprof 0x7ff00010 0x7ff00a38",
                     "heapsift retained app.hprof --class com.acme.Session"},
        .top = 20,
    },
    {
        .name = "object",
        .run = command_object,
        .is_question = true,
        .arguments = "DUMP ADDRESS",
        .options = "only top skip " REPORT_OPTIONS " " DUMP_OPTIONS,
        .summary = "One object: its values, its elements or entries, and what points to it",
        .details = "A class's name in place of ADDRESS shows its statics. `--top` counts the elements, the "
                   "entries and the references. With `--top 0` a string is shown whole.",
        .examples = {"heapsift object app.hprof 0x7ff00010"},
        .top = 20,
    },
    {
        .name = "instances",
        .run = command_instances,
        .is_question = true,
        .arguments = "DUMP PATTERN",
        .options = "top skip show-values " REPORT_OPTIONS " " DUMP_OPTIONS,
        .summary = "The objects of a class one by one, the largest first",
        .details = "PATTERN is a class's name, in which `*` matches anything.",
        .examples = {"heapsift instances app.hprof com.acme.Session"},
        .top = 20,
    },
    {
        .name = "strings",
        .run = command_strings,
        .is_question = true,
        .shows_only_contents = true,
        .arguments = "DUMP TEXT",
        .options = "top skip " REPORT_OPTIONS " " DUMP_OPTIONS,
        .summary = "The strings that contain a text, the largest first",
        .details =
            "It reads every reachable string and string builder. The letters A to Z match in either case.",
        .examples = {"heapsift strings app.hprof jdbc:postgresql"},
        .top = 20,
    },
    {
        .name = "extract",
        .run = command_extract,
        .arguments = "DUMP ADDRESS",
        .options = "knowledge " REPORT_OPTIONS " " DUMP_OPTIONS,
        .required = "output",
        .owns_output = true,
        .summary = "Write the bytes of an array or buffer to a file, or a string as UTF-8",
        .examples = {"heapsift extract app.hprof 0x7ff00010 -o upload.pdf",
                     "heapsift extract app.hprof 0x7ff00010 -o - | file -"},
    },
    {
        .name = "threads",
        .run = command_threads,
        .is_question = true,
        .arguments = "DUMP [THREAD]",
        .options = OWNER_OPTIONS " top show-values " REPORT_OPTIONS " " DUMP_OPTIONS,
        .summary = "Stacks with what each frame retains, locals and ThreadLocals",
        .details =
            "Working threads come first, and `--show-values` adds the request, statement or message that "
            "each is serving. Threads with the same stack are shown as one group. THREAD, an address or a "
            "name in which `*` matches anything, shows those threads one by one, with every frame and local.",
        .examples = {"heapsift threads app.hprof", "heapsift threads app.hprof 'http-nio-*'"},
        .top = 10,
    },
    {
        .name = "loaders",
        .run = command_loaders,
        .is_question = true,
        .arguments = "DUMP",
        .options = OWNER_OPTIONS " top show-values " REPORT_OPTIONS " " DUMP_OPTIONS,
        .summary = "The tree of class loaders, duplicate classes, and what pins each loader",
        .examples = {"heapsift loaders app.hprof"},
        .top = 10,
    },
    {
        .name = "waste",
        .run = command_waste,
        .is_question = true,
        .arguments = "DUMP",
        .options = OWNER_OPTIONS " top show-values " REPORT_OPTIONS " " DUMP_OPTIONS,
        .summary = "Bytes that could be saved, by the field that owns them, with the fixes",
        .examples = {"heapsift waste app.hprof", "heapsift waste app.hprof --show-values"},
        .top = 15,
    },
    {
        .name = "explore",
        .run = command_explore,
        .arguments = "DUMP",
        .options = OWNER_OPTIONS " gc-log baseline port no-open show-values " DUMP_OPTIONS,
        .surplus_hint = "a GC log goes after --gc-log, and an earlier dump after --baseline",
        .summary = "Click through the heap in a browser",
        .details =
            "It prints a secret URL and serves it, on loopback only, until Ctrl-C. On a server it also "
            "prints the `ssh -L` line that brings the URL to your own machine.",
        .examples = {"heapsift explore app.hprof",
                     "heapsift explore app.hprof --gc-log gc.log --baseline monday.hprof"},
    },
    {
        .name = "mcp",
        .run = command_mcp,
        .arguments = "[DUMP...]",
        .options = OWNER_OPTIONS " gc-log baseline show-values " DUMP_OPTIONS,
        .summary = "Offer the questions to an assistant, as a Model Context Protocol server",
        .details =
            "The assistant's client starts it, and speaks on standard input and output. If any DUMP is "
            "named, it reads no other files. It writes only indexes, and gives no strings, arrays or "
            "primitive fields without `--show-values`.",
        .examples = {"heapsift mcp", "heapsift mcp app.hprof --show-values"},
    },
    {
        .name = "redact",
        .run = command_redact,
        .arguments = "DUMP",
        .options = OWNER_OPTIONS " " REPORT_OPTIONS " " DUMP_OPTIONS,
        .required = "output",
        .owns_output = true,
        .summary = "Write a copy with the same graph and sizes, and without the data",
        .details = "Strings, arrays, primitive fields and string literals are blanked. The names of classes, "
                   "fields, methods, threads and enum constants stay, as do the few sizes and flags that a "
                   "diagnosis needs.",
        .examples = {"heapsift redact app.hprof -o safe.hprof",
                     "heapsift redact app.hprof -o - | gzip > safe.hprof.gz"},
    },
    {
        .name = "sql",
        .run = command_sql,
        .is_question = true,
        .arguments = "DUMP [QUERY]",
        .options = "top skip " REPORT_OPTIONS " " DUMP_OPTIONS,
        .summary = "Query the heap in SQLite's SQL",
        .details =
            "The tables are objects(address, class, shallow, retained, dominator, reachability), "
            "refs(source, target, via), classes, roots, threads, frames, locals, suspects and gc_events, and "
            "instances('PATTERN'), retained('PATTERN'), entries(address), retained_set(address) and "
            "root_path(address). field(address, 'a.b.c'), string(address) and size(address) give values. "
            "Without a QUERY it prompts for queries, or reads them from standard input.",
        .examples =
            {"heapsift sql app.hprof 'SELECT * FROM objects ORDER BY retained DESC LIMIT 10'",
             "heapsift sql app.hprof \"SELECT string(field(address, 'name')) FROM instances('Thread')\""},
    },
    {
        .name = "export",
        .run = command_export,
        .arguments = "DUMP",
        .options = "table " REPORT_OPTIONS " " DUMP_OPTIONS,
        .required = "output",
        .summary = "Copy the tables of the sql command into a plain SQLite database, or one of them into CSV",
        .details = "The copy holds names and sizes, and no field values.",
        .examples = {"heapsift export app.hprof -o app.sqlite",
                     "heapsift export app.hprof --table refs -o refs.csv"},
        .owns_output = true,
    },
    {
        .name = "gc",
        .run = command_gc,
        .is_question = true,
        .arguments = "LOG...",
        .options = "from to events top " REPORT_OPTIONS,
        .summary = "Read GC logs: pauses, rates, the live floor, findings, and what size of heap to give",
        .details = "Reads the logs of HotSpot from JDK 6 on, of OpenJ9 and of heapsift-vm, and flight "
                   "recordings, plain or compressed. Give the files of a rotated set in any order, or `-` "
                   "for standard input. `--format csv` prints the events.",
        .examples = {"heapsift gc gc.log*", "kubectl logs my-pod | heapsift gc -",
                     "heapsift gc gc.log --from 10m -o events.csv"},
    },
    {
        .name = "ps",
        .run = command_ps,
        .arguments = "",
        .options = REPORT_OPTIONS,
        .summary = "The JVMs on this machine, in containers too, with their heaps and limits",
        .details = "No JVM is attached to or paused. Only root sees all about other users' JVMs.",
        .examples = {"heapsift ps"},
    },
    {
        .name = "watch",
        .run = command_watch,
        .arguments = "PID",
        .options =
            OWNER_OPTIONS " for every max-pause keep top show-values threads max-memory " REPORT_OPTIONS,
        .summary = "Follow a running JVM until it is clear whether it leaks, and where",
        .details = "It takes class histograms and a small flight recording, and a dump if something keeps "
                   "growing. Each pause is announced first. It ends by itself, or on Ctrl-C, with the "
                   "diagnosis of `analyze`. No JDK is needed.",
        .examples = {"heapsift watch 4242", "heapsift watch 4242 --for 1h --max-pause 5s --keep evidence"},
        .top = 5,
    },
    {
        .name = "capture",
        .run = command_capture,
        .arguments = "PID",
        .options = "max-pause " REPORT_OPTIONS,
        .required = "output",
        .owns_output = true,
        .surplus_hint = "the folder goes after -o",
        .summary = "Gather a dump and all other evidence from a running JVM into a folder",
        .details = "-o names the folder, which must be new or empty. It gets the dump, the GC logs, the "
                   "flags, a thread dump, the memory map and the native memory summary, for `heapsift "
                   "analyze FOLDER`. No JDK is needed.",
        .examples = {"heapsift capture 4242 -o evidence",
                     "heapsift capture 4242 -o evidence --max-pause 30s"},
    },
    {
        .name = "diff",
        .run = command_diff,
        .is_question = true,
        .arguments = "EARLIER LATER",
        .options = OWNER_OPTIONS " top show-values " REPORT_OPTIONS " " DUMP_OPTIONS,
        .summary = "What grew between two dumps, by owner and by class",
        .details = "EARLIER is a dump, an index or a baseline; or both are class histograms. `--index` and "
                   "`--dump` apply to LATER.",
        .examples = {"heapsift diff monday.hprof tuesday.hprof", "heapsift diff baseline.json app.hprof"},
        .top = 10,
    },
    {
        .name = "baseline",
        .run = command_baseline,
        .arguments = "DUMP",
        .options = OWNER_OPTIONS " output " DUMP_OPTIONS,
        .surplus_hint = "the file to write goes after -o",
        .summary = "Write a small summary of a dump, fit to commit, to measure growth from",
        .details =
            "It is JSON with names and sizes and no contents, and serves wherever an earlier dump does.",
        .examples = {"heapsift baseline app.hprof -o baseline.json"},
    },
    {
        .name = "check",
        .run = command_check,
        .arguments = "DUMP",
        .options = OWNER_OPTIONS " budget baseline gc-log init show-values " REPORT_OPTIONS " " DUMP_OPTIONS,
        .surplus_hint = "the budget goes after --budget",
        .summary = "Hold a dump against a budget, and fail the build if it is broken",
        .details =
            "The exit status is 0 if the budget holds, 1 if it is broken, and 2 if a rule cannot be judged.",
        .examples = {"heapsift check --init app.hprof -o budget.yaml",
                     "heapsift check app.hprof --budget budget.yaml --baseline baseline.json -o junit.xml"},
        .has_junit = true,
    },
    {
        .name = "run",
        .run = command_run,
        .arguments = "SCENARIO",
        .options =
            OWNER_OPTIONS " vm min-heap collectors keep top show-values threads max-memory " REPORT_OPTIONS,
        .summary = "Compile and run a program, diagnose its heap, and check what was expected",
        .details =
            "SCENARIO is a YAML file that names the sources or class path, the main class and the flags, "
            "and may name a budget and a verdict. The exit status is that of `check`.",
        .examples = {"heapsift run orders.yaml", "heapsift run orders.yaml --min-heap",
                     "heapsift run orders.yaml --vm reference --collectors"},
        .top = 5,
        .has_junit = true,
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
    return text_has_word(command->options, option->name);
}
