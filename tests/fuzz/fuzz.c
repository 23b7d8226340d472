#include "tests/fuzz/fuzz.h"

#include "base/arena.h"
#include "base/output.h"
#include "base/text.h"
#include "cli/commands.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

// FILE and ADDRESS are filled in, and a query is one word.
static const char *const QUESTIONS[] = {
    "analyze FILE --show-values",
    "analyze FILE --baseline FILE",
    "suspects FILE --show-values",
    "histogram FILE",
    "histogram FILE --by package",
    "histogram FILE --by loader",
    "dominators FILE --depth 4",
    "dominators FILE ADDRESS",
    "paths FILE ADDRESS --show-values",
    "paths FILE --class *",
    "object FILE ADDRESS",
    "threads FILE --show-values",
    "threads FILE main",
    "loaders FILE",
    "waste FILE --show-values",
    "redact FILE -o /dev/null",
    "sql FILE SELECT *, size(address), string(address), field(address, 'next.name') FROM objects",
    "sql FILE SELECT * FROM refs UNION ALL SELECT r.* FROM objects JOIN refs r ON target = address",
    "sql FILE SELECT e.* FROM instances('java.util.*') i, entries(i.address) e",
    "sql FILE SELECT count(*) FROM objects o, retained_set(o.address) WHERE o.dominator IS NULL",
    "sql FILE SELECT p.* FROM instances('shop.*') i, root_path(i.address) p",
    "diff FILE FILE",
    "baseline FILE",
    "check FILE --init",
    "sql FILE SELECT via, count(*), sum(source) FROM refs GROUP BY via",
};

static const Format FORMATS[] = {FORMAT_TEXT, FORMAT_JSON, FORMAT_HTML, FORMAT_MARKDOWN, FORMAT_CSV};

static char folder[PATH_MAX];

void fuzz_fail(const char *why) {
    fprintf(stderr, "%s\n", why);
    abort();
}

static void remove_folder(void) {
    unlink(FUZZ_HISTORY);
    unlink(FUZZ_DUMP);
    unlink(FUZZ_INPUT);
    unlink(FUZZ_SECOND_INPUT);
    unlink(FUZZ_INDEX);
    rmdir(folder);
}

static int enter_folder(void) {
    snprintf(folder, sizeof folder, "%s/heapsift-fuzz-XXXXXX", output_temporary_folder());
    return mkdtemp(folder) && chdir(folder) == 0 ? atexit(remove_folder) : -1;
}

void fuzz_write(const char *name, const void *bytes, size_t size) {
    if (!folder[0] && enter_folder() != 0) abort();
    unlink(name);
    FILE *file = fopen(name, "w");
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0) abort();
}

void fuzz_copy_dump(void) {
    static uint8_t dump[1 << 20];
    static size_t size;
    if (size > 0) return;
    FILE *file = fopen(getenv("HEAPSIFT_FUZZ_DUMP"), "r");
    if (!file) abort();
    fuzz_write(FUZZ_DUMP, dump, size = fread(dump, 1, sizeof dump, file));
    fclose(file);
}

static RenderTarget nowhere(void) {
    static FILE *stream;
    if (!stream) stream = fopen("/dev/null", "w");
    return (RenderTarget){.stream = stream, .width = 80};
}

void fuzz_render(const DocNode *document, size_t format) {
    if (!doc_is_empty(document)) render(document, FORMATS[format % COUNT_OF(FORMATS)], nowhere());
}

void fuzz_ask(const char *path, const char *model, uint64_t address, uint8_t choice) {
    Arena arena = {0};
    fuzz_run(arena_format(&arena, "--model %s %s", model, QUESTIONS[choice % COUNT_OF(QUESTIONS)]), path,
             address, choice / COUNT_OF(QUESTIONS));
    arena_destroy(&arena);
}

void fuzz_run(const char *question, const char *path, uint64_t address, size_t format) {
    Arena arena = {0};
    ARRAY(char *) words = {0};
    char *line = arena_format(&arena, "heapsift --top 20 --threads 1 %s", question);
    while (line) {
        char *word = strsep(&line, text_starts_with(line, "SELECT") ? "" : " ");
        if (strcmp(word, "FILE") == 0) word = arena_text(&arena, path);
        if (strcmp(word, "ADDRESS") == 0) word = arena_text(&arena, text_address(address).text);
        ARRAY_PUSH(&words, word);
    }
    Options options;
    Error error;
    if (!options_parse(&options, (int)words.count, words.items, &error)) abort();
    const Command *command = command_named(options.arguments.items[0], &error);
    memmove(options.arguments.items, options.arguments.items + 1, --options.arguments.count * sizeof(char *));
    options.format = FORMATS[format % COUNT_OF(FORMATS)];

    Reply reply = {.document = doc_create(), .target = nowhere()};
    if (command->run(&options, &reply, &error)) {
        fuzz_render(reply.document, format);
    } else if (error.kind != ERROR_INPUT) {
        fuzz_fail(error.message);
    }
    doc_destroy(reply.document);
    options_destroy(&options);
    free(words.items);
    arena_destroy(&arena);
}
