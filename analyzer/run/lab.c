#include "analyzer/run/lab.h"

#include "analyzer/gclog/summarize.h"
#include "analyzer/index/history_file.h"
#include "analyzer/knowledge/load.h"
#include "analyzer/run/kept.h"
#include "base/os.h"
#include "base/output.h"
#include "base/progress.h"
#include "base/text.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *const ENDING_NAMES[END_COUNT] = {"completed", "ran out", "timed out", "failed"};

#define EXIT_DUMPER "HeapsiftExitDumper"
#define OUT_OF_MEMORY "java.lang.OutOfMemoryError"

enum { COMPILE_SECONDS = 600, QUOTED_BYTES = 700 };

// As the system class loader it gets to run before the program, and yet adds no frame to the program's stack.
// It leaves all loading to its parent.
static const char EXIT_DUMPER_SOURCE[] =
    "public final class " EXIT_DUMPER " extends ClassLoader implements Runnable {\n"
    "    public " EXIT_DUMPER "(ClassLoader parent) {\n"
    "        super(parent);\n"
    "        Runtime.getRuntime().addShutdownHook(new Thread(this, \"heapsift\"));\n"
    "    }\n"
    "    public void run() {\n"
    "        if (new java.io.File(System.getProperty(\"dump\")).exists()) return;\n"
    "        try {\n"
    "            java.lang.management.ManagementFactory\n"
    "                .getPlatformMXBean(com.sun.management.HotSpotDiagnosticMXBean.class)\n"
    "                .dumpHeap(System.getProperty(\"heapsift.exitDump\"), true);\n"
    "        } catch (java.io.IOException failure) {\n"
    "            failure.printStackTrace();\n"
    "        }\n"
    "    }\n"
    "}\n";

// The moments at which a dump may be written, the most telling first.
enum { AT_FAILURE, AT_REQUEST, AT_EXIT, MOMENT_COUNT };
static const char *const MOMENTS[MOMENT_COUNT] = {"out_of_memory", "program", "exit"};

static const char *in_workspace(Lab *lab, const char *name) {
    return arena_format(&lab->arena, "%s/%s", lab->workspace.folder, name);
}

static void add_all(Texts *words, const char *const *more, size_t count) {
    for (size_t i = 0; i < count; i++) ARRAY_PUSH(words, more[i]);
}

#define ADD(words, ...)                                                                                      \
    add_all(words, (const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__})))

// Frees the words.
static bool start(Lab *lab, Texts *words, double time_limit, ProcessEnd *end, Error *error) {
    ARRAY_PUSH(words, NULL);
    bool ok = process_run(&lab->workspace, words->items, lab->scenario->folder, time_limit, end, &lab->arena,
                          error);
    free(words->items);
    return ok;
}

// The start or the end of a process's output, in whole lines where they are short.
static const char *quote(Lab *lab, const char *output, bool wants_end) {
    size_t length = strlen(output);
    if (wants_end && length > QUOTED_BYTES) {
        const char *thrown = strstr(output, "Exception in thread \"main\"");
        output += length - QUOTED_BYTES;
        const char *line = strchr(output, '\n');
        output = thrown && thrown < output ? thrown : line && line[1] ? line + 1 : output;
    }
    length = strnlen(output, QUOTED_BYTES);
    const char *last = memrchr(output, '\n', length);
    if (last && (output[length] || !last[1])) length = (size_t)(last - output);
    return length > 0 ? arena_format(&lab->arena, ":\n%.*s", (int)length, output) : "";
}

typedef struct {
    Texts *words;
    Arena *arena;
} SourceList;

static void add_source(void *context, const char *path) {
    const SourceList *list = context;
    if (text_ends_with(path, ".java") && !text_ends_with(path, "/module-info.java"))
        ARRAY_PUSH(list->words, arena_text(list->arena, path));
}

// A folder stands for all .java files in and under it.
static bool add_sources(Lab *lab, const char *path, Texts *words, Error *error) {
    size_t before = words->count;
    if (!os_visit_files(path, add_source, &(SourceList){words, &lab->arena}))
        return error_errno(error, "cannot read %s", path);
    return words->count > before ||
           error_input(error, "%s: there is no .java file at %s; classes and jars go under classpath",
                       lab->scenario->name, path);
}

static bool write_exit_dumper(const char *path, Error *error) {
    Output output;
    if (!output_open(&output, path, 0, error)) return false;
    fputs(EXIT_DUMPER_SOURCE, output.stream);
    return output_commit(&output, error);
}

static bool has_flag(const Scenario *scenario, const char *prefix) {
    for (size_t i = 0; i < scenario->flags.count; i++)
        if (text_starts_with(scenario->flags.items[i], prefix)) return true;
    return false;
}

// The reference VM picks a JDK to run on, and that one's compiler knows all that a program may use there.
static bool take_reference_javac(Lab *lab) {
    Texts words = {0};
    ADD(&words, lab->toolchain.vm);
    for (size_t i = 0; i < lab->scenario->flags.count; i++)
        if (text_starts_with(lab->scenario->flags.items[i], "--jdk="))
            ADD(&words, lab->scenario->flags.items[i]);
    ADD(&words, "--version");
    ProcessEnd end;
    return start(lab, &words, COMPILE_SECONDS, &end, &(Error){0}) &&
           toolchain_take_javac(&lab->toolchain, end.output, &lab->arena);
}

static bool compile(Lab *lab, const char *classes, Error *error) {
    const Scenario *scenario = lab->scenario;
    const char *dumper = in_workspace(lab, EXIT_DUMPER ".java");
    bool is_other_jdk = lab->toolchain.is_reference && !take_reference_javac(lab);
    Texts words = {0};
    // The compiler runs too briefly to gain from the optimizing JIT.
    ADD(&words, lab->toolchain.javac, "-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-J-XX:-UsePerfData",
        "-g", "-nowarn", "-proc:none", "-encoding", "UTF-8", "-cp", lab->class_path, "-d", classes, dumper);
    // The oldest that the reference VM runs on.
    if (is_other_jdk) ADD(&words, "--release", "17");
    bool ok = write_exit_dumper(dumper, error);
    for (size_t i = 0; ok && i < scenario->sources.count; i++)
        ok = add_sources(lab, scenario->sources.items[i], &words, error);
    if (!ok) {
        free(words.items);
        return false;
    }
    progress_begin("Compiling", 0);
    ProcessEnd end;
    return start(lab, &words, COMPILE_SECONDS, &end, error) &&
           (end.status == 0 ||
            error_input(error, "%s: javac failed%s", scenario->name, quote(lab, end.output, false)));
}

// The folder's path ends up in the heap, by way of the class path and the properties. So for a run that must
// be repeatable, it depends on nothing but the scenario.
static bool open_workspace(Lab *lab, const char *keep, Error *error) {
    const Scenario *scenario = lab->scenario;
    bool is_repeatable = has_flag(scenario, "-XX:+Deterministic");
    // In the same file system, what is kept need not be copied.
    const char *parent = keep && !is_repeatable ? keep : output_temporary_folder();
    const char *identity =
        is_repeatable ? arena_format(&lab->arena, "%s/%s", scenario->folder, scenario->main_class) : NULL;
    return workspace_open(&lab->workspace, parent, identity, &lab->arena, error) &&
           (!strchr(lab->workspace.folder, ':') ||
            error_input(error, "Java cannot load classes from %s, whose path has a colon", parent));
}

typedef struct {
    const char *dump, *log;
} KeptPaths;

static KeptPaths kept_paths(Lab *lab, const char *folder) {
    const char *name = lab->scenario->main_class;
    return (KeptPaths){arena_format(&lab->arena, "%s/%s.hprof", folder, name),
                       arena_format(&lab->arena, "%s/%s.gc.log", folder, name)};
}

static bool may_keep(const Lab *lab, KeptPaths kept, Error *error) {
    if (lab->scenario->baseline && output_same_file(kept.dump, lab->scenario->baseline))
        return error_input(error, "%s is the scenario's baseline, and --keep would replace it", kept.dump);
    return kept_may_replace(kept.dump, error) && kept_may_replace(kept.log, error);
}

bool lab_open(Lab *lab, const Scenario *scenario, const Knowledge *knowledge, const char *vm,
              const char *keep, Error *error) {
    *lab = (Lab){.scenario = scenario, .knowledge = knowledge};
    if (!knowledge) lab->knowledge = lab->own_knowledge = knowledge_load((KnowledgeOptions){0}, error);
    if (!lab->knowledge) return false;
    if (keep && !may_keep(lab, kept_paths(lab, keep), error)) return false;
    if (!toolchain_find(&lab->toolchain, vm, &lab->arena, error) || !open_workspace(lab, keep, error))
        return false;
    const char *classes = lab->class_path = in_workspace(lab, "classes");
    if (scenario->class_path.count > 0)
        lab->class_path =
            arena_format(&lab->arena, "%s:%s", classes, texts_join(&scenario->class_path, ":", &lab->arena));
    return (mkdir(classes, 0700) == 0 || error_errno(error, "cannot make %s", classes)) &&
           compile(lab, classes, error);
}

void lab_close(Lab *lab) {
    workspace_close(&lab->workspace);
    knowledge_destroy(lab->own_knowledge);
    arena_destroy(&lab->arena);
}

static void add_own_flags(Lab *lab, Variation variation, const char *folder, const char *const *dumps,
                          const char *log, Texts *words) {
    Arena *arena = &lab->arena;
    // Without the exit, a program that lost a thread to the error might wait for it for ever.
    ADD(words, "-XX:+ExitOnOutOfMemoryError", arena_format(arena, "-Djava.io.tmpdir=%s", folder),
        arena_format(arena, "-Ddump=%s", dumps[AT_REQUEST]));
    if (lab->toolchain.is_java_8)
        ADD(words, "-XX:+PrintGCDetails", arena_format(arena, "-Xloggc:%s", log));
    else
        ADD(words, arena_format(arena, "-Xlog:gc*:file=%s:uptime,level,tags:filecount=0", log));
    if (!lab->toolchain.is_reference)
        ADD(words, "-XX:-UsePerfData", arena_format(arena, "-XX:ErrorFile=%s/crash.log", folder));
    if (lab->toolchain.is_reference && variation.wants_history) ADD(words, "-XX:+TrackObjects");
    if (!variation.wants_dump) return;
    ADD(words, "-XX:+HeapDumpOnOutOfMemoryError",
        arena_format(arena, "-XX:HeapDumpPath=%s", dumps[AT_FAILURE]));
    // An agent needs the JDK's own system class loader.
    if (!has_flag(lab->scenario, "-javaagent"))
        ADD(words, "-Djava.system.class.loader=" EXIT_DUMPER,
            arena_format(arena, "-Dheapsift.exitDump=%s", dumps[AT_EXIT]));
}

static void add_scenario_flags(const Lab *lab, Variation variation, Texts *words) {
    for (size_t i = 0; i < lab->scenario->flags.count; i++) {
        const char *flag = lab->scenario->flags.items[i];
        if (variation.drops && variation.drops(flag)) continue;
        bool needs_stand_in =
            lab->toolchain.is_reference && text_has_word("-XX:+UseZGC -XX:+UseShenandoahGC", flag);
        ADD(words, needs_stand_in ? "-XX:+UseG1GC" : flag);
    }
    if (variation.flag) ADD(words, variation.flag);
}

// `thrown` is the output from the error's name on, or NULL. An unknown message is taken to mean the heap.
static Area area_of(const Lab *lab, const char *thrown) {
    if (!thrown) return AREA_HEAP;
    const char *message = strstr(thrown, OUT_OF_MEMORY) + strlen(OUT_OF_MEMORY);
    size_t length;
    const ErrorMessage *known = knowledge_error(lab->knowledge, message + strspn(message, ": "), &length);
    return known ? known->area : AREA_HEAP;
}

static void read_ending(const Lab *lab, Run *run, bool has_failure_dump) {
    const ProcessEnd *end = &run->process;
    // A program that ends well ran out only if one of its threads died of it.
    const char *message = strstr(end->output, end->status == 0 ? "\" " OUT_OF_MEMORY : OUT_OF_MEMORY);
    bool ran_out = message || has_failure_dump;
    run->ending = ran_out            ? END_RAN_OUT
                  : end->timed_out   ? END_TIMED_OUT
                  : end->status == 0 ? END_COMPLETED
                                     : END_FAILED;
    run->area = ran_out ? area_of(lab, message) : AREA_NONE;
}

static bool has_contents(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && status.st_size > 0;
}

bool lab_run(Lab *lab, Variation variation, Run *run, Error *error) {
    const Scenario *scenario = lab->scenario;
    Arena *arena = &lab->arena;
    const char *folder = in_workspace(lab, text_count(++lab->runs).text), *dumps[MOMENT_COUNT];
    const char *log = arena_format(arena, "%s/gc.log", folder);
    if (mkdir(folder, 0700) != 0) return error_errno(error, "cannot make %s", folder);
    for (size_t i = 0; i < MOMENT_COUNT; i++)
        dumps[i] = arena_format(arena, "%s/%s.hprof", folder, MOMENTS[i]);

    Texts words = {0};
    ADD(&words, lab->toolchain.vm);
    add_own_flags(lab, variation, folder, dumps, log, &words);
    add_scenario_flags(lab, variation, &words);
    ADD(&words, "-cp", lab->class_path, scenario->main_class);
    add_all(&words, scenario->arguments.items, scenario->arguments.count);
    progress_begin(variation.flag ? arena_format(arena, "Running with %s", variation.flag) : "Running", 0);
    *run = (Run){0};
    if (!start(lab, &words, variation.time_limit > 0 ? variation.time_limit : scenario->time_limit,
               &run->process, error))
        return false;
    progress_end();

    read_ending(lab, run, has_contents(dumps[AT_FAILURE]));
    run->log = has_contents(log) ? log : NULL;
    for (size_t i = 0; i < MOMENT_COUNT; i++) {
        if (variation.wants_dump && !run->dump && has_contents(dumps[i]))
            run->dump = dumps[i], run->moment = MOMENTS[i];
        else
            unlink(dumps[i]);
    }
    return true;
}

GcSummary *lab_summarize_log(const Run *run) {
    Error ignored;
    return run->log ? gc_summarize(&run->log, 1, NULL, &ignored) : NULL;
}

bool lab_lost_dump(const Run *run) {
    const char *begun = strstr(run->process.output, "Dumping heap to ");
    return begun && !strstr(begun, "Heap dump file created") && !run->process.timed_out;
}

bool lab_check_run(Lab *lab, const Run *run, Error *error) {
    const Scenario *scenario = lab->scenario;
    if (run->dump && (run->ending == END_COMPLETED || run->ending == END_RAN_OUT)) return true;
    const char *what = "left no heap dump";
    if (run->ending == END_FAILED)
        what = arena_format(&lab->arena, "failed with status %d", run->process.status);
    if (run->ending == END_TIMED_OUT)
        what = arena_format(&lab->arena, "was stopped at its timeout of %s",
                            text_duration(scenario->time_limit).text);
    return error_input(error, "%s: %s %s%s", scenario->name, scenario->main_class, what,
                       quote(lab, run->process.output, true));
}

bool lab_keep(Lab *lab, Run *run, const char *folder, Error *error) {
    Arena *arena = &lab->arena;
    KeptPaths kept = kept_paths(lab, folder);
    const char *dump = kept.dump, *log = kept.log;
    bool ok = may_keep(lab, kept, error) && kept_move(run->dump, dump, error) &&
              kept_move(run->log, log, error) &&
              kept_move(arena_format(arena, "%s" HISTORY_SUFFIX, run->dump),
                        arena_format(arena, "%s" HISTORY_SUFFIX, dump), error);
    if (ok) {
        kept_mark(dump);
        kept_mark(log);
    }
    run->dump = dump;
    run->log = run->log ? log : NULL;
    return ok;
}
