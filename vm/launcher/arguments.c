// The command line, which is java's. Every option is a row of one table.
#include "vm/launcher/launcher.h"

#include "base/parse.h"
#include "base/text.h"
#include "vm/classfile/boot_path.h"
#include "vm/gc/work.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef enum {
    SIZE,      // The name is followed by a size,
    COUNT,     // a whole number,
    PERCENT,   // a percentage,
    TEXT,      // any text,
    LIST,      // or text to add to a list.
    SWITCH,    // -XX:+Name or -XX:-Name.
    ALIAS,     // Stands for another option; what follows a name that ends in ':' is passed on.
    KILOBYTES, // The same, where a bare number is kilobytes.
    PROPERTY,  // Its value, after '=' or as the next word, sets a property. A name that ends in '.' is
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
static const char PATCH_KEY[] = "jdk.module.patch.", SOURCE_KEY[] = "jdk.internal.javac.source";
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
    {"--limit-modules", PROPERTY, .target = "jdk.module.limitmods"},
    {"--upgrade-module-path", PROPERTY, .target = "jdk.module.upgrade.path"},
    {"--patch-module", PROPERTY, .target = PATCH_KEY},
    {"--enable-native-access", PROPERTY, .target = "jdk.module.enable.native.access."},
    {"--illegal-native-access", PROPERTY, .target = "jdk.module.illegal.native.access"},
    {"--sun-misc-unsafe-memory-access", PROPERTY, .target = "sun.misc.unsafe.memory.access"},
    {"--source", PROPERTY, .target = SOURCE_KEY},
    {"-Xbootclasspath/a:", LIST, AT(boot_path), .help = "more folders and jars for the boot loader"},
    {"-javaagent:", LIST, AT(agents), .help = "starts an agent: -javaagent:JAR[=OPTIONS]"},
    {"--jdk=", TEXT, AT(java_home), .help = "the JDK whose class library is used"},
    {"--create-home=", TEXT, AT(new_home), .help = "makes a JAVA_HOME whose bin/java is this VM"},
    {"-D", LIST, AT(properties), .help = "sets a system property: -Dkey=value"},
    {"-ea", ASSERTIONS, .least = true,
     .help = "enables assertions; also -ea:CLASS, -ea:PACKAGE..., -da and -esa"},
    {"-enableassertions", ASSERTIONS, .least = true},
    {"-da", ASSERTIONS, .least = false},
    {"-disableassertions", ASSERTIONS, .least = false},
    {"-esa", ALIAS, .target = "-XX:+SystemAssertions"},
    {"-dsa", ALIAS, .target = "-XX:-SystemAssertions"},
    {"-enablesystemassertions", ALIAS, .target = "-esa"},
    {"-disablesystemassertions", ALIAS, .target = "-dsa"},
    {"SystemAssertions", SWITCH, .target = AT(system_assertions)},
    {"--enable-preview", ALIAS, "-XX:+EnablePreview", .help = "allows the JDK's preview features"},
    {"EnablePreview", SWITCH, .target = AT(preview)},

    {"-Xms", SIZE, AT(initial_heap), 0, LARGEST_HEAP, "the heap's first size"},
    {"-Xmx", SIZE, AT(max_heap), 2 * MEGA, LARGEST_HEAP, "the heap's greatest size"},
    {"-Xmn", SIZE, AT(young_size), MEGA / 2, UINT64_MAX, "the young generation's size"},
    {"-Xss", SIZE, AT(stack_size), 64 << 10, 1024 * MEGA, "each thread's stack"},
    {"-XX:MaxHeapSize=", ALIAS, .target = "-Xmx"},
    {"-XX:InitialHeapSize=", ALIAS, .target = "-Xms"},
    {"-XX:MaxNewSize=", ALIAS, .target = "-Xmn"},
    {"-XX:ThreadStackSize=", KILOBYTES, .target = "-Xss"},
    {"-XX:MaxRAMPercentage=", PERCENT, AT(max_ram_percent), .help = "-Xmx as a share of the container or machine"},
    {"-XX:InitialRAMPercentage=", PERCENT, AT(initial_ram_percent), .help = "the same for -Xms"},
    {"-XX:MinRAMPercentage=", PERCENT, AT(min_ram_percent), .help = "the same for -Xmx, where memory is small"},
    {"-XX:MaxRAM=", SIZE, AT(max_ram), 0, UINT64_MAX, "the memory that those are shares of"},
    {"UseContainerSupport", SWITCH, .target = AT(container_support)},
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
    {"IgnoreUnrecognizedVMOptions", SWITCH, AT(ignore_unrecognized), .help = "skips options that are unknown"},
};
// clang-format on

typedef struct {
    TextList pending;  // The words still to be read, the next one last.
    size_t unexpanded; // So many of them, from the first on, may still name an argument file.
    const char *word, *class_path, *source_version;
    const char *unrecognized; // The first such option.
    bool reads_files, has_options_file;
    unsigned numbered[COUNT_OF(OPTIONS)];
    Error *error;
} Parser;

// Makes these the next words, and frees the list.
static void insert_words(Parser *parser, TextList *words) {
    while (words->count) ARRAY_PUSH(&parser->pending, words->items[--words->count]);
    free(words->items);
}

static bool insert_file(Parser *parser, const char *path) {
    TextList words = {0};
    bool read = words_of_file(path, &words, parser->error);
    insert_words(parser, &words);
    return read;
}

// Sets parser->word, to NULL after the last. A word that came from an argument file names no other.
static bool next_word(Parser *parser) {
    while (parser->pending.count) {
        const char *word = parser->word = parser->pending.items[--parser->pending.count];
        if (parser->pending.count >= parser->unexpanded) return true;
        parser->unexpanded = parser->pending.count;
        if (!parser->reads_files || *word != '@' || !word[1] || *++parser->word == '@') return true;
        if (!insert_file(parser, parser->word)) return false;
    }
    parser->word = NULL;
    return true;
}

// The value of an option, after its '=' or as the next word. NULL on failure.
static const char *take_value(Parser *parser, const char *name, const char *rest) {
    if (*rest) return rest + 1;
    if (!next_word(parser)) return NULL;
    if (!parser->word) error_input(parser->error, "Error: %s requires a value", name);
    return parser->word;
}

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

static bool set_percent(const Option *option, const char *word, const char *text, Error *error) {
    const char *unit = parse_unit(text);
    double percent = *(double *)option->target = strtod(text, NULL);
    return (unit && !*unit && percent <= 100) ||
           error_input(error, "Improperly specified VM option '%s': it takes a number from 0 to 100", word);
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
    const char *key = option->target, *value = take_value(parser, option->name, rest);
    if (!value) return false;
    if (strcmp(key, "java.class.path") == 0) {
        parser->class_path = value;
        return true;
    }
    if (key == SOURCE_KEY) parser->source_version = value;
    if (key == PATCH_KEY && strchr(value, '='))
        boot_path_add(strchr(value, '=') + 1, symbol_of(value, strcspn(value, "=")));
    set_property(text_ends_with(key, ".") ? symbol_format("%s%u", key, parser->numbered[option - OPTIONS]++)
                                          : key,
                 value);
    ARRAY_PUSH(
        &vm_options.arguments,
        symbol_format("%s=%s", strcmp(option->name, "-p") == 0 ? "--module-path" : option->name, value));
    return true;
}

static bool apply(Parser *parser, const char *word) {
    for (const Option *option = OPTIONS; option < OPTIONS + COUNT_OF(OPTIONS); option++) {
        const char *rest = match(option, word);
        if (!rest) continue;
        switch (option->kind) {
        case SIZE:
        case COUNT: return set_number(option, word, rest, parser->error);
        case PERCENT: return set_percent(option, word, rest, parser->error);
        case TEXT: *(const char **)option->target = rest; return true;
        case LIST: ARRAY_PUSH((TextList *)option->target, rest); return true;
        case SWITCH: *(bool *)option->target = *rest == '+'; return true;
        case ALIAS: return apply(parser, symbol_format("%s%s", (const char *)option->target, rest));
        case KILOBYTES:
            return apply(parser, symbol_format("%s%s%s", (const char *)option->target, rest,
                                               rest[strspn(rest, "0123456789")] ? "" : "k"));
        case PROPERTY: return set_option_property(parser, option, rest);
        case ASSERTIONS: add_assertion_rule(rest, option->least); return true;
        case REFUSED:
            return error_input(parser->error, "Option %s not supported: %s", word,
                               (const char *)option->target);
        }
    }
    if (!hotspot_flag_skip(word) && !parser->unrecognized) parser->unrecognized = word;
    return true;
}

// This comes last, since the option that pardons the others may stand anywhere.
static bool check_recognized(const Parser *parser) {
    const char *word = parser->unrecognized;
    if (!word || vm_options.ignore_unrecognized) return true;
    if (!text_starts_with(word, "-XX:")) return error_input(parser->error, "Unrecognized option: %s", word);
    return error_input(parser->error, "Unrecognized VM option '%s'",
                       word + 4 + (word[4] == '+' || word[4] == '-'));
}

static bool names_target(const char *word) {
    return *word != '-' || text_has_word("-jar -m --module", word) || text_starts_with(word, "--module=");
}

static bool take_target(Parser *parser, const char *word, Launch *launch) {
    launch->mode = strcmp(word, "-jar") == 0 ? LAUNCH_JAR : *word == '-' ? LAUNCH_MODULE : LAUNCH_CLASS;
    Symbol command = launch->target =
        launch->mode == LAUNCH_CLASS ? word : take_value(parser, word, word + strcspn(word, "="));
    if (!command) return false;
    if (launch->mode == LAUNCH_JAR) parser->class_path = launch->target;
    if (launch->mode == LAUNCH_MODULE)
        set_property("jdk.module.main", symbol_of(launch->target, strcspn(launch->target, "/")));
    if (launch->mode == LAUNCH_CLASS &&
        (parser->source_version || (text_ends_with(word, ".java") && access(word, F_OK) == 0))) {
        launch->mode = LAUNCH_SOURCE;
        ARRAY_PUSH(&launch->arguments, word);
        apply(parser, "--add-modules=ALL-DEFAULT");
    }
    while (parser->pending.count) {
        const char *argument = parser->pending.items[--parser->pending.count];
        ARRAY_PUSH(&launch->arguments, argument);
        if (strlen(command) < 1024) command = symbol_format("%s %s", command, argument);
    }
    set_property("sun.java.command", command);
    return true;
}

static bool take_option(Parser *parser, const char *word, Launch *launch) {
    static const char OPTIONS_FILE[] = "-XX:VMOptionsFile=";
    if (text_has_word("-version --version -showversion --show-version", word)) {
        launch->version = word[1] == '-' ? stdout : stderr;
        launch->only_version |= !strstr(word, "show");
    } else if (text_has_word("-h --help -help -?", word)) {
        launch->help = true;
    } else if (text_starts_with(word, "-XshowSettings")) {
        launch->settings = word;
    } else if (strcmp(word, "--disable-@files") == 0) {
        parser->reads_files = false;
    } else if (text_starts_with(word, OPTIONS_FILE)) {
        // Otherwise a file could name itself.
        if (parser->has_options_file)
            return error_input(parser->error, "%s may be given only once", OPTIONS_FILE);
        parser->has_options_file = true;
        return insert_file(parser, word + strlen(OPTIONS_FILE));
    } else {
        if (strchr("XDedj", word[1]) || text_starts_with(word, "-verbose") ||
            strcmp(word, "--enable-preview") == 0)
            ARRAY_PUSH(&vm_options.arguments, word);
        return apply(parser, word);
    }
    return true;
}

// Reads and frees the words, which are the command line's own if `variable` is NULL.
static bool take_words(Parser *parser, TextList *words, const char *variable, Launch *launch) {
    insert_words(parser, words);
    parser->unexpanded = parser->pending.count;
    while (next_word(parser)) {
        const char *word = parser->word;
        if (!word) return true;
        if (variable && names_target(word))
            return error_input(parser->error, "Error: %s may hold only options, but has %s", variable, word);
        if (!(names_target(word) ? take_target : take_option)(parser, word, launch)) break;
    }
    return false;
}

static bool take_variable(Parser *parser, const char *name, const char *notice, Launch *launch) {
    TextList words = {0};
    return words_of_variable(name, notice, &words, parser->error) && take_words(parser, &words, name, launch);
}

static void add_path_properties(const Parser *parser) {
    const char *boot_path = NULL;
    for (size_t i = 0; i < vm_options.boot_path.count; i++)
        boot_path = i ? symbol_format("%s:%s", boot_path, vm_options.boot_path.items[i])
                      : vm_options.boot_path.items[i];
    if (boot_path) {
        boot_path_add(boot_path, NULL);
        set_property("jdk.boot.class.path.append", boot_path);
    }
    // The default goes first, so that -Djava.class.path can take its place.
    ARRAY_PUSH(&vm_options.properties, NULL);
    memmove(vm_options.properties.items + 1, vm_options.properties.items,
            (vm_options.properties.count - 1) * sizeof(char *));
    vm_options.properties.items[0] = symbol_format(
        "java.class.path=%s", parser->class_path ? words_expand_class_path(parser->class_path) : "");
}

bool arguments_parse(int count, char **words, Launch *launch, Error *error) {
    vm_options = DEFAULT_OPTIONS;
    Parser parser = {.class_path = getenv("CLASSPATH"), .reads_files = true, .error = error};
    TextList typed = {0};
    for (int i = 0; i < count; i++) ARRAY_PUSH(&typed, words[i]);
    // A later option takes the place of an earlier one.
    bool parsed = take_variable(&parser, "JAVA_TOOL_OPTIONS", "", launch) &&
                  take_variable(&parser, "JDK_JAVA_OPTIONS", "NOTE: ", launch) &&
                  take_words(&parser, &typed, NULL, launch) &&
                  take_variable(&parser, "_JAVA_OPTIONS", "", launch);
    free(parser.pending.items);
    if (!parsed || !check_recognized(&parser)) return false;
    if (vm_options.agents.count) apply(&parser, "--add-modules=java.instrument");
    add_path_properties(&parser);
    return defaults_settle(error);
}

void arguments_print_help(void) {
    puts("Usage: heapsift-vm [OPTION]... CLASS | -jar FILE | -m MODULE[/CLASS] | FILE.java [ARGUMENT]...\n\n"
         "Runs a Java program on the class library of an installed JDK 17, 21 or 25. Like java, it also\n"
         "reads options from @FILE, JDK_JAVA_OPTIONS and JAVA_TOOL_OPTIONS.\n");
    static const char *const VALUES[] = {
        [SIZE] = "SIZE", [COUNT] = "N",        [PERCENT] = "N", [TEXT] = "TEXT",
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
