#include "analyzer/run/scenario.h"

#include "analyzer/diagnose/verdict.h"
#include "analyzer/gate/limit_types.h"
#include "base/os.h"
#include "base/parse.h"
#include "base/stream.h"
#include "base/text.h"
#include "base/yaml_file.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

// The limit on a word's length bounds the memory that many YAML aliases of one long text can take.
enum { DEFAULT_SECONDS = 120, MOST_WORDS = 5000, LONGEST_WORD = 8192 };

typedef enum {
    KEY_VERSION,
    KEY_SOURCES,
    KEY_CLASSPATH,
    KEY_MAIN,
    KEY_ARGS,
    KEY_FLAGS,
    KEY_VM,
    KEY_TIMEOUT,
    KEY_MAX_HEAP,
    KEY_BUDGET,
    KEY_BASELINE,
    KEY_EXPECT,
    KEY_COUNT
} Key;

static const char *const KEYS[KEY_COUNT + 1] = {
    [KEY_VERSION] = "version", [KEY_SOURCES] = "sources",   [KEY_CLASSPATH] = "classpath",
    [KEY_MAIN] = "main",       [KEY_ARGS] = "args",         [KEY_FLAGS] = "flags",
    [KEY_VM] = "vm",           [KEY_TIMEOUT] = "timeout",   [KEY_MAX_HEAP] = "max_heap",
    [KEY_BUDGET] = "budget",   [KEY_BASELINE] = "baseline", [KEY_EXPECT] = "expect",
};

const char *const EXPECTATION_NAMES[EXPECT_COUNT + 1] = {"verdict", "area", "culprit"};

// These would take the dump or the class path out of heapsift's hands.
static const char *const RESERVED_FLAGS[] = {"-XX:HeapDumpPath", "-Ddump=", "-cp",    "-classpath",
                                             "--class-path",     "-jar",    "-Xloggc"};

// One key and its value.
typedef struct {
    Scenario *scenario;
    YamlFile *file;
    const char *key;
    const yaml_node_t *node;
    size_t line;
} Setting;

static bool refuse_value(Setting setting, const char *expected) {
    return yaml_refuse(setting.file, setting.line, "%s takes %s, not %s", setting.key, expected,
                       yaml_spell(setting.file, setting.node));
}

static bool read_text(Setting setting, const char **text) {
    *text = yaml_text(setting.node);
    if (!**text) return refuse_value(setting, "text");
    if (strlen(*text) > LONGEST_WORD)
        return yaml_refuse(setting.file, setting.line, "a value has at most %d bytes", LONGEST_WORD);
    *text = arena_text(&setting.scenario->arena, *text);
    return true;
}

// Checks a word of the setting, and may replace it.
typedef bool WordCheck(Setting setting, const char **word);

static bool add_word(Setting setting, const char *word, WordCheck *check, Texts *words) {
    if (words->count == MOST_WORDS)
        return yaml_refuse(setting.file, setting.line, "%s has at most %d items", setting.key, MOST_WORDS);
    if (check && !check(setting, &word)) return false;
    ARRAY_PUSH(words, word);
    return true;
}

// The items of a list are taken whole. Text in place of a list is split at the `separators`.
static bool read_words(Setting setting, const char *separators, WordCheck *check, Texts *words) {
    const yaml_node_t *list = setting.node;
    bool is_list = list->type == YAML_SEQUENCE_NODE;
    for (size_t i = 0; (setting.node = yaml_item(setting.file, list, i)); i++) {
        const char *text = "";
        setting.line = is_list ? yaml_line(setting.node) : setting.line;
        bool is_empty_argument = is_list && !check && yaml_is_blank(setting.node);
        if (!is_empty_argument && !read_text(setting, &text)) return false;
        if (is_list && !add_word(setting, text, check, words)) return false;
        if (is_list) continue;
        if (strchr(separators, ' ') && strpbrk(text, "\"'"))
            return yaml_refuse(
                setting.file, setting.line,
                "no shell reads %s, so quotes do not group words; write a list, as in [one, \"two words\"]",
                setting.key);
        if (strchr(separators, ' ') && strstr(text, NO_BREAK_SPACE))
            return yaml_refuse(setting.file, setting.line, "%s has a no-break space; type a plain one",
                               setting.key);
        char *rest = arena_text(&setting.scenario->arena, text);
        for (const char *word; (word = strsep(&rest, separators));)
            if (*word && !add_word(setting, word, check, words)) return false;
    }
    return true;
}

static const char *absolute(Scenario *scenario, const char *path) {
    return *path == '/' ? path : arena_format(&scenario->arena, "%s/%s", scenario->folder, path);
}

static bool check_path(Setting setting, const char **path) {
    *path = absolute(setting.scenario, *path);
    return access(*path, R_OK) == 0 ||
           yaml_refuse(setting.file, setting.line, "cannot read %s: %s", *path, strerror(errno));
}

// `lib/*` is every jar of a folder, as it is for java.
static bool check_class_path(Setting setting, const char **path) {
    if (!text_ends_with(*path, "/*")) return check_path(setting, path);
    const char *folder = arena_text_of(&setting.scenario->arena, *path, strlen(*path) - 1);
    *path = absolute(setting.scenario, *path);
    return check_path(setting, &folder);
}

static bool check_flag(Setting setting, const char **flag) {
    if (**flag != '-' && !strchr(*flag, '='))
        return yaml_refuse(
            setting.file, setting.line,
            "'%.100s' is no flag; join a flag and its value with =, and put the program's own under args",
            *flag);
    for (size_t i = 0; i < COUNT_OF(RESERVED_FLAGS); i++)
        if (text_starts_with(*flag, RESERVED_FLAGS[i]))
            return yaml_refuse(setting.file, setting.line,
                               "heapsift sets what %s would; use the keys classpath and main, and --keep for "
                               "the dump and log",
                               RESERVED_FLAGS[i]);
    return true;
}

static bool check_choice(Setting setting, const char **word, const char *const *names, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (strcasecmp(*word, names[i]) != 0) continue;
        *word = names[i];
        return true;
    }
    const char *list = names[0];
    for (size_t i = 1; i < count; i++)
        list = arena_format(&setting.file->arena, "%s%s%s", list, i + 1 < count ? ", " : " or ", names[i]);
    return refuse_value(setting, list);
}

static bool check_verdict(Setting setting, const char **word) {
    return check_choice(setting, word, VERDICT_KIND_NAMES, VERDICT_KIND_COUNT);
}

static bool check_area(Setting setting, const char **word) {
    return check_choice(setting, word, AREA_NAMES, AREA_COUNT);
}

static bool check_culprit(Setting setting, const char **word) {
    return !strpbrk(*word, "*|") || refuse_value(setting, "a part of a name, or a list of them");
}

static bool read_expectation(Setting setting, ExpectationKind kind) {
    static WordCheck *const CHECKS[EXPECT_COUNT] = {check_verdict, check_area, check_culprit};
    Expectation *expected = &setting.scenario->expected[kind];
    expected->line = setting.line;
    return read_words(setting, "", CHECKS[kind], &expected->choices) &&
           (expected->choices.count > 0 ||
            yaml_refuse(setting.file, setting.line, "%s is empty", setting.key));
}

static bool read_expect(Setting setting) {
    if (setting.node->type != YAML_MAPPING_NODE) return read_expectation(setting, EXPECT_VERDICT);
    YamlMembers members;
    if (!yaml_read_members(setting.file, setting.node, setting.key, EXPECTATION_NAMES, &members))
        return false;
    for (ExpectationKind kind = 0; kind < EXPECT_COUNT; kind++) {
        Setting member = {setting.scenario, setting.file, EXPECTATION_NAMES[kind], members.values[kind],
                          members.lines[kind]};
        if (member.node && !read_expectation(member, kind)) return false;
    }
    return members.count > 0 || yaml_refuse(setting.file, setting.line, "%s is empty", setting.key);
}

static bool read_amount(Setting setting, const LimitType *type, double *amount) {
    Rule rule = {0};
    if (!type->parse(yaml_text(setting.node), &rule)) return refuse_value(setting, type->expected);
    *amount = rule.limit;
    return *amount > 0 || refuse_value(setting, "more than 0");
}

static bool read_setting(Setting setting, Key key) {
    Scenario *scenario = setting.scenario;
    double bytes = 0;
    switch (key) {
    case KEY_SOURCES: return read_words(setting, "", check_path, &scenario->sources);
    case KEY_CLASSPATH: return read_words(setting, ":", check_class_path, &scenario->class_path);
    case KEY_ARGS: return read_words(setting, " \t\n", NULL, &scenario->arguments);
    case KEY_FLAGS: return read_words(setting, " \t\n", check_flag, &scenario->flags);
    case KEY_MAIN:
        return read_text(setting, &scenario->main_class) &&
               ((!strchr("-@", *scenario->main_class) && !strpbrk(scenario->main_class, " /") &&
                 !text_ends_with(scenario->main_class, ".java")) ||
                refuse_value(setting, "the name of a class, such as com.acme.Main"));
    case KEY_VM:
        if (!read_text(setting, &scenario->vm)) return false;
        if (strchr(scenario->vm, '/')) scenario->vm = absolute(scenario, scenario->vm);
        return true;
    case KEY_TIMEOUT: return read_amount(setting, &LIMIT_DURATION, &scenario->time_limit);
    case KEY_MAX_HEAP:
        if (!read_amount(setting, &LIMIT_SIZE, &bytes)) return false;
        scenario->max_heap = (uint64_t)MIN(bytes, 0x1p50);
        return bytes >= 1 << 20 || refuse_value(setting, "a size of 1MB or more");
    case KEY_BUDGET:
        scenario->budget_line = setting.line;
        if (setting.node->type != YAML_SCALAR_NODE) return refuse_value(setting, "the path of a budget file");
        return read_text(setting, &scenario->budget) && check_path(setting, &scenario->budget);
    case KEY_BASELINE:
        return read_text(setting, &scenario->baseline) && check_path(setting, &scenario->baseline);
    case KEY_EXPECT: return read_expect(setting);
    default: return yaml_check_version(setting.file, setting.node, setting.line, "scenarios");
    }
}

static bool read_document(Scenario *scenario, YamlFile *file) {
    YamlMembers members = {0};
    if (!yaml_is_blank(file->root) && !yaml_read_members(file, file->root, file->what, KEYS, &members))
        return false;
    for (const size_t *at = members.order; at < members.order + members.count; at++)
        if (!read_setting((Setting){scenario, file, KEYS[*at], members.values[*at], members.lines[*at]},
                          (Key)*at))
            return false;
    size_t line = members.count > 0 ? yaml_line(file->root) : 1;
    if (!scenario->main_class) return yaml_refuse(file, line, "the scenario has no 'main', the class to run");
    return scenario->sources.count + scenario->class_path.count > 0 ||
           yaml_refuse(file, line, "the scenario has neither 'sources' nor 'classpath'");
}

// A scenario that comes through a pipe has its paths from the current folder.
static bool find_folder(Scenario *scenario, const char *path, Error *error) {
    char folder[PATH_MAX];
    bool is_pipe = os_is_descriptor_path(path) || strcmp(path, "/dev/stdin") == 0;
    if (!realpath(is_pipe ? "." : dirname(arena_text(&scenario->arena, path)), folder))
        return error_errno(error, "cannot find the folder of %s", path);
    scenario->folder = arena_text(&scenario->arena, folder);
    return true;
}

bool scenario_read(Scenario *scenario, const char *path, Error *error) {
    *scenario = (Scenario){.name = stream_name_of(path), .vm = "java", .time_limit = DEFAULT_SECONDS};
    YamlFile file;
    bool ok = yaml_file_open(&file, path, "a scenario", error) && find_folder(scenario, path, error) &&
              read_document(scenario, &file);
    yaml_file_close(&file);
    return ok;
}

void scenario_destroy(Scenario *scenario) {
    free(scenario->sources.items);
    free(scenario->class_path.items);
    free(scenario->flags.items);
    free(scenario->arguments.items);
    for (size_t i = 0; i < EXPECT_COUNT; i++) free(scenario->expected[i].choices.items);
    arena_destroy(&scenario->arena);
}

uint64_t scenario_flag_size(const Scenario *scenario, const char *prefix) {
    uint64_t bytes;
    for (size_t i = scenario->flags.count; i-- > 0;)
        if (text_starts_with(scenario->flags.items[i], prefix) &&
            parse_bytes(scenario->flags.items[i] + strlen(prefix), &bytes))
            return bytes;
    return 0;
}

const char *texts_join(const Texts *texts, const char *separator, Arena *arena) {
    size_t size = 1;
    for (size_t i = 0; i < texts->count; i++) size += strlen(texts->items[i]) + strlen(separator);
    char *joined = arena_new(arena, size, 1), *end = joined;
    for (size_t i = 0; i < texts->count; i++) end = stpcpy(stpcpy(end, i ? separator : ""), texts->items[i]);
    return joined;
}
