// The command line, which is java's. Every option is a row of one table.
#include "vm/launcher/launcher.h"

#include "base/machine.h"
#include "base/parse.h"
#include "base/text.h"
#include "vm/classfile/symbol.h"
#include "vm/gc/work.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define MEGA ((uint64_t)1 << 20)

typedef enum {
    SIZE,     // The name is followed by a size,
    COUNT,    // a whole number,
    TEXT,     // any text,
    LIST,     // or text to add to a list.
    SWITCH,   // -XX:+Name or -XX:-Name.
    ALIAS,    // Stands for another option; what follows a name that ends in ':' is passed on.
    PROPERTY, // Its value, after '=' or as the next word, sets a property. A name that ends in '.' is
              // numbered.
    ASSERTIONS,
    REFUSED,
} Kind;

typedef struct {
    const char *name;
    Kind kind;
    const void *target;
    uint64_t least, most;
    const char *help;
} Option;

#define AT(field) &vm_options.field
static const char ZGC_AND_SHENANDOAH[] = "heapsift-vm has no such collector; -XX:+UseG1GC is the nearest";

// clang-format off
static const Option OPTIONS[] = {
    {"-cp", PROPERTY, "java.class.path", .help = "folders and jars, parted by ':'"},
    {"-classpath", PROPERTY, .target = "java.class.path"},
    {"--class-path", PROPERTY, .target = "java.class.path"},
    {"-p", PROPERTY, "jdk.module.path", .help = "the module path"},
    {"--module-path", PROPERTY, .target = "jdk.module.path"},
    {"--add-modules", PROPERTY, .target = "jdk.module.addmods."},
    {"--add-exports", PROPERTY, .target = "jdk.module.addexports."},
    {"--add-opens", PROPERTY, .target = "jdk.module.addopens."},
    {"--add-reads", PROPERTY, .target = "jdk.module.addreads."},
    {"-D", LIST, AT(properties), .help = "sets a system property: -Dkey=value"},
    {"-ea", ASSERTIONS, .least = true,
     .help = "enables assertions; also -ea:CLASS, -ea:PACKAGE..., -da and -esa"},
    {"-enableassertions", ASSERTIONS, .least = true},
    {"-da", ASSERTIONS, .least = false},
    {"-disableassertions", ASSERTIONS, .least = false},
    {"-esa", ALIAS, .target = "-XX:+SystemAssertions"},
    {"-dsa", ALIAS, .target = "-XX:-SystemAssertions"},
    {"SystemAssertions", SWITCH, .target = AT(system_assertions)},
    {"--enable-preview", ALIAS, "-XX:+EnablePreview", .help = "allows Java 17's preview features"},
    {"EnablePreview", SWITCH, .target = AT(preview)},

    {"-Xms", SIZE, AT(initial_heap), 0, 30 * 1024 * MEGA, "the heap's first size"},
    {"-Xmx", SIZE, AT(max_heap), 2 * MEGA, 30 * 1024 * MEGA, "the heap's greatest size"},
    {"-Xmn", SIZE, AT(young_size), MEGA / 2, UINT64_MAX, "the young generation's size"},
    {"-Xss", SIZE, AT(stack_size), 64 << 10, 1024 * MEGA, "each thread's stack"},
    {"-XX:MaxHeapSize=", ALIAS, .target = "-Xmx"},
    {"-XX:InitialHeapSize=", ALIAS, .target = "-Xms"},
    {"-XX:NewRatio=", COUNT, AT(new_ratio), 1, UINT32_MAX, "old generation to young"},
    {"-XX:SurvivorRatio=", COUNT, AT(survivor_ratio), 1, UINT32_MAX, "eden to one survivor space"},
    {"-XX:TargetSurvivorRatio=", COUNT, AT(target_survivor_ratio), 0, 100,
     "how full survivors may be, in percent"},
    {"-XX:MaxTenuringThreshold=", COUNT, AT(max_tenuring), 0, 15, "the age at which objects are promoted"},
    {"-XX:PretenureSizeThreshold=", SIZE, AT(pretenure_size), 0, UINT64_MAX,
     "objects this large start out old"},
    {"-XX:MetaspaceSize=", SIZE, AT(metaspace_size), 0, UINT64_MAX, "metaspace at which to collect first"},
    {"-XX:MaxMetaspaceSize=", SIZE, AT(max_metaspace), 0, UINT64_MAX, "the limit for classes"},
    {"-XX:MaxDirectMemorySize=", SIZE, AT(max_direct_memory), 0, INT64_MAX, "the limit for direct buffers"},
    {"-XX:SoftRefLRUPolicyMSPerMB=", COUNT, AT(soft_ms_per_mb), 0, UINT32_MAX,
     "how long soft references last"},
    {"-XX:ActiveProcessorCount=", COUNT, AT(processors), 1, 4096, "the processors that the program sees"},
    {"-Xnoclassgc", ALIAS, "-XX:-ClassUnloading", .help = "never unloads classes"},
    {"ClassUnloading", SWITCH, .target = AT(class_gc)},
    {"DisableExplicitGC", SWITCH, AT(explicit_gc_disabled), .help = "ignores System.gc()"},

    {"UseSerialGC", SWITCH, AT(use_serial), .help = "Serial, the default"},
    {"UseParNewGC", SWITCH, AT(use_par_new), .help = "ParNew over Serial Old"},
    {"UseParallelGC", SWITCH, AT(use_parallel), .help = "Parallel Scavenge with Parallel Old"},
    {"UseConcMarkSweepGC", SWITCH, AT(use_cms), .help = "CMS, under ParNew"},
    {"UseG1GC", SWITCH, AT(use_g1), .help = "G1"},
    {"-XX:GC=", TEXT, AT(collector), .help = "marksweep, semispace or markcompact"},
    {"-XX:+UseZGC", REFUSED, .target = ZGC_AND_SHENANDOAH},
    {"-XX:+UseShenandoahGC", REFUSED, .target = ZGC_AND_SHENANDOAH},
    {"-XX:ParallelGCThreads=", COUNT, AT(gc_threads), 1, MAX_GC_THREADS, "threads for parallel phases"},
    {"-XX:MaxGCPauseMillis=", COUNT, AT(max_pause_ms), 1, UINT32_MAX, "the pause goal of Parallel and G1"},
    {"UseParallelOldGC", SWITCH, AT(parallel_old), .help = "on by default; off gives Serial Old"},
    {"UseAdaptiveSizePolicy", SWITCH, AT(adaptive_sizing), .help = "on by default, for Parallel"},
    {"-XX:GCTimeRatio=", COUNT, AT(gc_time_ratio), 0, UINT32_MAX, "Parallel's goal: program time to GC time"},
    {"UseGCOverheadLimit", SWITCH, AT(overhead_limit), .help = "on by default, for Parallel"},
    {"-XX:GCTimeLimit=", COUNT, AT(gc_time_limit), 0, 100, "the overhead limit's share of time"},
    {"-XX:GCHeapFreeLimit=", COUNT, AT(gc_heap_free_limit), 0, 100,
     "the overhead limit's share of free heap"},
    {"-XX:CMSInitiatingOccupancyFraction=", COUNT, AT(cms_occupancy), 0, 100,
     "how full the old generation is when CMS starts"},
    {"UseCMSCompactAtFullCollection", SWITCH, AT(cms_compacts), .help = "on by default"},
    {"-XX:CMSFullGCsBeforeCompaction=", COUNT, AT(cms_full_gcs_before_compaction), 0, UINT32_MAX,
     "full collections that only sweep"},
    {"-XX:InitiatingHeapOccupancyPercent=", COUNT, AT(g1_occupancy), 0, 100,
     "how much is old when G1 starts to mark"},
    {"-XX:G1HeapRegionSize=", SIZE, AT(g1_region_size), MEGA, 32 * MEGA, "rounded down to a power of two"},

    {"HeapDumpOnOutOfMemoryError", SWITCH, AT(dump_on_out_of_memory), .help = "dumps at the first error"},
    {"-XX:HeapDumpPath=", TEXT, AT(dump_path), .help = "a file or a folder"},
    {"ExitOnOutOfMemoryError", SWITCH, AT(exit_on_out_of_memory), .help = "exits with status 3"},
    {"-Xlog:", LIST, AT(logs), .help = "as in -Xlog:gc*:file=gc.log and -Xlog:class+load"},
    {"-Xloggc:", ALIAS, .target = "-Xlog:gc:file="},
    {"-verbose:gc", ALIAS, .target = "-Xlog:gc"},
    {"-verbose:class", ALIAS, .target = "-Xlog:class+load,class+unload"},
    {"-XX:+PrintGC", ALIAS, .target = "-Xlog:gc"},
    {"-XX:+PrintGCDetails", ALIAS, .target = "-Xlog:gc*"},
    {"-XX:GCEventLog=", TEXT, AT(event_log), .help = "writes GC events as JSON Lines"},
    {"Deterministic", SWITCH, AT(deterministic), .help = "makes every run the same"},
    {"-XX:DeterministicSeed=", COUNT, AT(seed), 0, UINT32_MAX, "picks another order of threads"},
    {"TrackObjects", SWITCH, AT(track_objects), .help = "records where and when objects are made and used"},
    {"-XX:GCStressInterval=", COUNT, AT(stress_interval), 0, UINT32_MAX, "collects at every Nth allocation"},
    {"VerifyHeap", SWITCH, AT(verify_heap), .help = "checks the heap around each collection"},
    {"ShowCodeDetailsInExceptionMessages", SWITCH, .target = AT(helpful_null_messages)},

    // These ask for what the VM does anyway.
    {"-Xint", ALIAS, .target = NULL},
    {"-Xshare:off", ALIAS, .target = NULL},
    {"-Xshare:auto", ALIAS, .target = NULL},
    {"-server", ALIAS, .target = NULL},
    {"-XX:+UseCompressedOops", ALIAS, .target = NULL},
};
// clang-format on

static const VmOptions DEFAULTS = {
    .stack_size = MEGA,
    .max_metaspace = UINT64_MAX,
    .metaspace_size = 21 * MEGA,
    .new_ratio = 2,
    .survivor_ratio = 8,
    .max_tenuring = 15,
    .target_survivor_ratio = 50,
    .soft_ms_per_mb = 1000,
    .gc_time_ratio = 99,
    .gc_time_limit = 98,
    .gc_heap_free_limit = 2,
    .cms_occupancy = 92,
    .g1_occupancy = 45,
    .parallel_old = true,
    .adaptive_sizing = true,
    .overhead_limit = true,
    .cms_compacts = true,
    .class_gc = true,
    .helpful_null_messages = true,
};

typedef struct {
    char **next, **end;
    const char *class_path;
    unsigned numbered[COUNT_OF(OPTIONS)];
    Error *error;
} Parser;

static void set_property(const char *key, const char *value) {
    ARRAY_PUSH(&vm_options.properties, symbol_format("%s=%s", key, value));
}

// What follows the option's name in the word, or NULL if the word is another option.
static const char *match(const Option *option, const char *word) {
    if (option->kind == SWITCH)
        return (text_starts_with(word, "-XX:+") || text_starts_with(word, "-XX:-")) &&
                       strcmp(word + 5, option->name) == 0
                   ? word + 4
                   : NULL;
    if (!text_starts_with(word, option->name)) return NULL;
    const char *rest = word + strlen(option->name);
    if (option->kind == PROPERTY) return !*rest || (*rest == '=' && word[1] == '-') ? rest : NULL;
    if (option->kind == ASSERTIONS) return !*rest || *rest == ':' ? rest : NULL;
    return option->kind < SWITCH || !*rest || strchr(":=", rest[-1]) ? rest : NULL;
}

static bool set_number(const Option *option, const char *word, const char *text, Error *error) {
    uint64_t *number = (uint64_t *)option->target;
    if (!(option->kind == SIZE ? parse_bytes : parse_count)(text, number))
        return error_input(error, "Improperly specified VM option '%s'", word);
    if (*number >= option->least && *number <= option->most) return true;
    ShortText (*show)(uint64_t) = option->kind == SIZE ? text_bytes : text_count;
    bool low = *number < option->least;
    return error_input(error, "Invalid value in '%s': it must be at %s %s", word, low ? "least" : "most",
                       show(low ? option->least : option->most).text);
}

static void add_assertion_rule(const char *rest, bool enabled) {
    if (!*rest) {
        vm_options.user_assertions = enabled;
        return;
    }
    bool package = text_ends_with(rest, "...");
    ARRAY_PUSH(&vm_options.assertions,
               (AssertionRule){symbol_of(rest + 1, strlen(rest + 1) - (package ? 3 : 0)), package, enabled});
}

static bool set_option_property(Parser *parser, const Option *option, const char *rest) {
    if (!*rest && parser->next == parser->end)
        return error_input(parser->error, "Error: %s requires a value", option->name);
    const char *key = option->target, *value = *rest ? rest + 1 : *parser->next++;
    if (strcmp(key, "java.class.path") == 0)
        parser->class_path = value;
    else
        set_property(
            text_ends_with(key, ".") ? symbol_format("%s%u", key, parser->numbered[option - OPTIONS]++) : key,
            value);
    return true;
}

static bool apply(Parser *parser, const char *word) {
    for (const Option *option = OPTIONS; option < OPTIONS + COUNT_OF(OPTIONS); option++) {
        const char *rest = match(option, word);
        if (!rest) continue;
        switch (option->kind) {
        case SIZE:
        case COUNT: return set_number(option, word, rest, parser->error);
        case TEXT: *(const char **)option->target = rest; return true;
        case LIST: ARRAY_PUSH((TextList *)option->target, rest); return true;
        case SWITCH: *(bool *)option->target = *rest == '+'; return true;
        case ALIAS:
            return !option->target ||
                   apply(parser, symbol_format("%s%s", (const char *)option->target, rest));
        case PROPERTY: return set_option_property(parser, option, rest);
        case ASSERTIONS: add_assertion_rule(rest, option->least); return true;
        case REFUSED:
            return error_input(parser->error, "Option %s not supported: %s", word,
                               (const char *)option->target);
        }
    }
    if (!text_starts_with(word, "-XX:")) return error_input(parser->error, "Unrecognized option: %s", word);
    return error_input(parser->error, "Unrecognized VM option '%s'",
                       word + 4 + (word[4] == '+' || word[4] == '-'));
}

static int is_jar(const struct dirent *entry) {
    return text_ends_with(entry->d_name, ".jar") || text_ends_with(entry->d_name, ".JAR");
}

// An entry "folder/*" stands for the folder's jars, if it has any.
static void print_class_path_entry(FILE *out, Symbol entry) {
    bool wildcard = strcmp(entry, "*") == 0 || text_ends_with(entry, "/*");
    Symbol folder = symbol_of(entry, strlen(entry) - wildcard);
    struct dirent **jars = NULL;
    int count = wildcard ? scandir(*folder ? folder : ".", &jars, is_jar, alphasort) : 0;
    if (count <= 0) fputs(entry, out);
    for (int i = 0; i < count; i++) {
        fprintf(out, "%s%s%s", i ? ":" : "", folder, jars[i]->d_name);
        free(jars[i]);
    }
    free(jars);
}

static Symbol expand_class_path(const char *path) {
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    if (!out) memory_exhausted(BUFSIZ);
    for (const char *at = path;; fputc(*at++, out)) {
        Symbol entry = symbol_of(at, strcspn(at, ":"));
        print_class_path_entry(out, entry);
        if (!*(at += strlen(entry))) break;
    }
    fclose(out);
    Symbol expanded = symbol_of(text, length);
    free(text);
    return expanded;
}

static bool choose_collector(Error *error) {
    VmOptions *o = &vm_options;
    if (o->use_serial + o->use_parallel + (o->use_cms || o->use_par_new) + o->use_g1 +
            (o->collector != NULL) >
        1)
        return error_input(error, "Multiple garbage collectors selected");
    if (!o->collector)
        o->collector = o->use_g1         ? "g1"
                       : o->use_cms      ? "cms"
                       : o->use_parallel ? "parallel"
                       : o->use_par_new  ? "parnew"
                                         : "serial";
    return true;
}

static bool settle_defaults(Error *error) {
    VmOptions *o = &vm_options;
    // A deterministic run must not depend on the machine.
    uint64_t memory =
        o->deterministic ? 4096 * MEGA : (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
#ifdef HEAPSIFT_SMALL_DEFAULT_HEAP
    memory = 4096 * MEGA;
#endif
    if (!o->processors) o->processors = o->deterministic ? 2 : machine_processors();
    o->gc_threads = o->deterministic ? 1 : o->gc_threads ? o->gc_threads : MIN(o->processors, 8);
    if (!o->max_heap) o->max_heap = MAX(MIN(memory / 4, 30 * 1024 * MEGA), o->initial_heap);
    if (o->initial_heap > o->max_heap)
        return error_input(error, "Initial heap size set to a larger value than the maximum heap size");
    if (!o->initial_heap) o->initial_heap = MAX(memory / 64, o->young_size);
    o->max_heap = round_up(o->max_heap, 2 * MEGA);
    o->initial_heap = MIN(round_up(o->initial_heap, 2 * MEGA), o->max_heap);
    if (o->max_direct_memory)
        set_property("sun.nio.MaxDirectMemorySize", symbol_format("%" PRIu64, o->max_direct_memory));
    return choose_collector(error);
}

static bool take_target(Parser *parser, const char *word, Launch *launch) {
    launch->mode = strcmp(word, "-jar") == 0 ? LAUNCH_JAR : *word == '-' ? LAUNCH_MODULE : LAUNCH_CLASS;
    if (launch->mode != LAUNCH_CLASS && parser->next == parser->end)
        return error_input(parser->error, "Error: %s requires a value", word);
    Symbol command = launch->target = launch->mode == LAUNCH_CLASS ? word : *parser->next++;
    if (launch->mode == LAUNCH_JAR) parser->class_path = launch->target;
    if (launch->mode == LAUNCH_MODULE)
        set_property("jdk.module.main", symbol_of(launch->target, strcspn(launch->target, "/")));
    if (launch->mode == LAUNCH_CLASS && text_ends_with(word, ".java") && access(word, F_OK) == 0) {
        *launch = (Launch){.mode = LAUNCH_SOURCE, .target = "jdk.compiler/com.sun.tools.javac.launcher.Main"};
        ARRAY_PUSH(&launch->arguments, word);
        apply(parser, "--add-modules=ALL-DEFAULT");
    }
    for (; parser->next < parser->end; parser->next++) {
        ARRAY_PUSH(&launch->arguments, *parser->next);
        if (strlen(command) < 1024) command = symbol_format("%s %s", command, *parser->next);
    }
    set_property("sun.java.command", command);
    return true;
}

static bool is_one_of(const char *word, const char *first, const char *second) {
    return strcmp(word, first) == 0 || strcmp(word, second) == 0;
}

bool arguments_parse(int count, char **words, Launch *launch, Error *error) {
    vm_options = DEFAULTS;
    Parser parser = {.next = words, .end = words + count, .class_path = getenv("CLASSPATH"), .error = error};
    while (parser.next < parser.end) {
        const char *word = *parser.next++;
        if (*word != '-' || strcmp(word, "-jar") == 0 || is_one_of(word, "-m", "--module")) {
            if (!take_target(&parser, word, launch)) return false;
        } else if (is_one_of(word, "-version", "--version")) {
            launch->version = true;
        } else if (is_one_of(word, "-h", "--help") || is_one_of(word, "-help", "-?")) {
            launch->help = true;
        } else {
            if (!apply(&parser, word)) return false;
            if (text_starts_with(word, "-X") || text_starts_with(word, "-D"))
                ARRAY_PUSH(&vm_options.arguments, word);
        }
    }
    // The default goes first, so that -Djava.class.path can take its place.
    ARRAY_PUSH(&vm_options.properties, NULL);
    memmove(vm_options.properties.items + 1, vm_options.properties.items,
            (vm_options.properties.count - 1) * sizeof(char *));
    vm_options.properties.items[0] =
        symbol_format("java.class.path=%s", parser.class_path ? expand_class_path(parser.class_path) : "");
    return settle_defaults(error);
}

void arguments_print_help(void) {
    puts("Usage: heapsift-vm [OPTION]... CLASS | -jar FILE | -m MODULE[/CLASS] | FILE.java [ARGUMENT]...\n\n"
         "Runs a Java program on the class library of an installed JDK 17.\n");
    static const char *const VALUES[] = {[SIZE] = "SIZE", [COUNT] = "N",        [TEXT] = "TEXT",
                                         [LIST] = "TEXT", [PROPERTY] = " PATH", [REFUSED] = NULL};
    for (const Option *option = OPTIONS; option < OPTIONS + COUNT_OF(OPTIONS); option++) {
        const char *value = VALUES[option->kind];
        if (option->help)
            printf("  %-38s %s\n",
                   symbol_format("%s%s%s", option->kind == SWITCH ? "-XX:+" : "", option->name,
                                 value ? value : ""),
                   option->help);
    }
}
