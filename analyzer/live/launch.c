#include "analyzer/live/launch.h"

#include "base/parse.h"
#include "base/text.h"

#include <string.h>

typedef ARRAY(const char *) Texts;

typedef struct {
    Jvm *jvm;
    Launch launch;
    Texts options;
    bool has_unread_file;
} Reader;

// The launcher's options that take the next word.
static const char WITH_VALUE[] =
    "-cp -classpath --class-path -p --module-path --upgrade-module-path --add-modules --limit-modules "
    "--add-reads --add-exports --add-opens --patch-module --enable-native-access --source";

// Quotes keep a word together, and a # before a word starts a comment.
static void split(Texts *words, const char *text, Arena *arena) {
    static const char SPACES[] = " \t\r\n\f";
    for (char *at = arena_text(arena, text ? text : ""); *(at += strspn(at, SPACES));) {
        if (*at == '#') {
            at += strcspn(at, "\n");
            continue;
        }
        char *word = at, *end = at;
        for (char quote = '\0'; *at && (quote ? *at != '\n' : !strchr(SPACES, *at)); at++)
            if (quote ? *at == quote : *at == '"' || *at == '\'')
                quote = quote ? '\0' : *at;
            else
                *end++ = *at;
        at += *at != '\0';
        *end = '\0';
        ARRAY_PUSH(words, word);
    }
}

static void split_file(Reader *reader, Texts *words, const char *path) {
    const char *text = jvm_read_path(reader->jvm, path, &reader->jvm->arena);
    if (!text) reader->launch.unread = path;
    reader->has_unread_file |= !text;
    split(words, text, &reader->jvm->arena);
}

// `text` is `size` bytes of strings that each end with a NUL.
static const char *find_variable(const char *text, size_t size, const char *prefix) {
    for (size_t at = 0; text && at < size; at += strlen(text + at) + 1)
        if (text_starts_with(text + at, prefix)) return text + at + strlen(prefix);
    return NULL;
}

// Returns whether the program's own arguments follow.
static bool take_word(Reader *reader, const char *word, const char *before) {
    if (text_has_word(WITH_VALUE, before)) return false;
    if (text_starts_with(word, "--module="))
        reader->launch.main = strchr(word, '=') + 1;
    else if (*word == '-')
        ARRAY_PUSH(&reader->options, word);
    else
        reader->launch.main = word;
    return reader->launch.main;
}

static void read_command(Reader *reader, const char *first_words) {
    Texts words = {0}, expanded = {0};
    split(&words, first_words, &reader->jvm->arena);
    size_t size;
    const char *line = jvm_read(reader->jvm, "cmdline", &size, &reader->jvm->arena), *before = "-";
    for (size_t at = line ? strlen(line) + 1 : 0; line && at < size; at += strlen(line + at) + 1)
        ARRAY_PUSH(&words, line + at);
    // The JDK's other tools, and programs that embed a JVM, take other words.
    bool is_done = !line || !(strcmp(line, "java") == 0 || text_ends_with(line, "/java"));
    for (size_t i = 0; i < words.count && !is_done; i++) {
        expanded.count = 0;
        if (*words.items[i] == '@')
            split_file(reader, &expanded, words.items[i] + 1);
        else
            ARRAY_PUSH(&expanded, words.items[i]);
        for (size_t j = 0; j < expanded.count && !is_done; before = expanded.items[j++])
            is_done = take_word(reader, expanded.items[j], before);
    }
    // They may still pass options on, as in -J-Xrs.
    for (size_t i = 0; i < words.count && !reader->launch.main; i++)
        ARRAY_PUSH(&reader->options, words.items[i] + (text_starts_with(words.items[i], "-J") ? 2 : 0));
    free(words.items);
    free(expanded.items);
}

// HotSpot reads two kinds of file itself. One of flags spells them without -XX:.
static void expand_files(Reader *reader) {
    Texts all = {0};
    for (size_t i = 0; i < reader->options.count; i++) {
        const char *option = reader->options.items[i];
        bool has_flags = text_starts_with(option, "-XX:Flags=");
        size_t first = all.count;
        if (has_flags || text_starts_with(option, "-XX:VMOptionsFile="))
            split_file(reader, &all, strchr(option, '=') + 1);
        else
            ARRAY_PUSH(&all, option);
        for (size_t j = first; has_flags && j < all.count; j++)
            all.items[j] = arena_format(&reader->jvm->arena, "-XX:%s", all.items[j]);
    }
    reader->launch.options = arena_copy(&reader->jvm->arena, all.items, all.count, sizeof *all.items);
    reader->launch.option_count = all.count;
    free(all.items);
}

// The home of JDK 8 is the folder jre inside it.
static const char *read_version(Jvm *jvm) {
    static const char KEY[] = "JAVA_VERSION=\"";
    const char *version = counters_text(&jvm->counters, "java.property.java.version");
    if (version || !jvm->home) return version ? arena_text(&jvm->arena, version) : NULL;
    const char *release = jvm_read_path(jvm, arena_format(&jvm->arena, "%s/release", jvm->home), &jvm->arena);
    if (!release)
        release = jvm_read_path(jvm, arena_format(&jvm->arena, "%s/../release", jvm->home), &jvm->arena);
    version = release ? strstr(release, KEY) : NULL;
    return version
               ? arena_text_of(&jvm->arena, version + strlen(KEY), strcspn(version + strlen(KEY), "\" \n"))
               : NULL;
}

Launch launch_read(Jvm *jvm) {
    Reader reader = {.jvm = jvm, .launch.java_version = read_version(jvm)};
    Launch *launch = &reader.launch;
    const char *version = launch->java_version;
    if (version)
        launch->java_release =
            (unsigned)strtoul(version + (text_starts_with(version, "1.") ? 2 : 0), NULL, 10);
    size_t size = 0;
    const char *environment = jvm_read(jvm, "environ", &size, &jvm->arena);
    if (!environment) launch->unread = "its environment";
    // The counters hold only the first kilobyte of the options, but have those of an embedded JVM.
    split(&reader.options, counters_text(&jvm->counters, "java.rt.vmArgs"), &jvm->arena);
    split(&reader.options, find_variable(environment, size, "JAVA_TOOL_OPTIONS="), &jvm->arena);
    read_command(&reader,
                 launch->java_release == 8 ? NULL : find_variable(environment, size, "JDK_JAVA_OPTIONS="));
    split(&reader.options, find_variable(environment, size, "_JAVA_OPTIONS="), &jvm->arena);
    expand_files(&reader);
    free(reader.options.items);
    // After a file that was not read, any of the program's arguments may have been taken for its name.
    if (reader.has_unread_file) launch->main = NULL;
    const char *command = counters_text(&jvm->counters, "sun.rt.javaCommand");
    if (!launch->main && command && *command)
        launch->main = arena_text_of(&jvm->arena, command, strcspn(command, " "));
    return *launch;
}

const char *launch_option(const Launch *launch, const char *prefix) {
    for (size_t i = launch->option_count; i-- > 0;)
        if (text_starts_with(launch->options[i], prefix)) return launch->options[i] + strlen(prefix);
    return NULL;
}

bool launch_has_flag(const Launch *launch, const char *name) {
    enum { SIGN = sizeof "-XX:" - 1 };
    for (size_t i = launch->option_count; i-- > 0;) {
        const char *option = launch->options[i];
        if (text_starts_with(option, "-XX:") && option[SIGN] && strcmp(option + SIGN + 1, name) == 0)
            return option[SIGN] == '+';
    }
    return false;
}

uint64_t launch_bytes(const Launch *launch, const char *prefix) {
    const char *text = launch_option(launch, prefix);
    uint64_t bytes;
    return text && parse_bytes(text, &bytes) ? bytes : 0;
}

uint64_t launch_heap_limit(const Launch *launch, const Jvm *jvm) {
    uint64_t limit = counters_gauges(&jvm->counters).heap_limit;
    if (!limit) limit = launch_bytes(launch, "-Xmx");
    return limit ? limit : launch_bytes(launch, "-XX:MaxHeapSize=");
}
