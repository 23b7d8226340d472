// Runs commands on one open heap, and compares each answer with what the command line printed.
//
//     ask_many MODE COUNT DUMP [COMMAND EXPECTED_FILE]...
//
// A command's words have tabs between them. test_queries.py says what each mode shows.
#include "analyzer/diagnose/gather.h"
#include "base/workers.h"
#include "cli/commands.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum { THREADS = 4, ROUNDS = 10, CANCEL_EVERY = 10, WATCH_NANOSECONDS = 100 * 1000, FIRST_COMMAND = 4 };

typedef struct {
    const char *line;
    const Command *command;
    Options options;
    char *expected;
} Question;

static const char *dump_path;
static ARRAY(Question) questions;
static Arena arena;

static _Noreturn void fail(const char *what, const char *detail) {
    fprintf(stderr, "%s: %s\n", what, detail);
    _exit(1);
}

static Question read_question(const char *line, const char *expected_path) {
    ARRAY(char *) words = {0};
    for (char *rest = arena_format(&arena, "heapsift\t%s", line); rest;)
        ARRAY_PUSH(&words, strsep(&rest, "\t"));
    Question question = {.line = line};
    Error error;
    if (!options_parse(&question.options, (int)words.count, words.items, &error)) fail(line, error.message);
    free(words.items);
    Words *arguments = &question.options.arguments;
    if (!(question.command = command_named(arguments->items[0], &error))) fail(line, error.message);
    memmove(arguments->items, arguments->items + 1, --arguments->count * sizeof *arguments->items);
    question.options.top = question.command->top ? question.command->top : UINT64_MAX;
    FILE *file = fopen(expected_path, "r");
    size_t size = 0;
    if (!file || getdelim(&question.expected, &size, '\0', file) < 0) fail(expected_path, "cannot read it");
    fclose(file);
    return question;
}

static Heap *open_heap(void) {
    Error error;
    Heap *heap = gather_open_heap(dump_path, (IndexOptions){.threads = 2, .shows_values = true}, &error);
    if (!heap) fail(dump_path, error.message);
    return heap;
}

// Returns false if the query failed. A wrong answer ends the program.
static bool ask(Query *query, const Question *question, Error *error) {
    char *text = NULL;
    size_t size = 0;
    Reply reply = {.document = doc_create(), .target.stream = open_memstream(&text, &size), .query = query};
    bool is_answered = question->command->run(&question->options, &reply, error);
    if (is_answered && !doc_is_empty(reply.document))
        render(reply.document, question->options.format, reply.target);
    fclose(reply.target.stream);
    if (is_answered && strcmp(text, question->expected) != 0) fail(question->line, text);
    doc_destroy(reply.document);
    free(text);
    return is_answered;
}

static bool ask_anew(const Heap *heap, const Question *question, Error *error) {
    Query *query = query_begin(heap);
    bool is_answered = ask(query, question, error);
    query_end(query);
    return is_answered;
}

// ---- Many threads

typedef struct {
    const Heap *heap;
    size_t first_task;
    pthread_mutex_t lock;
    Query *watched[THREADS]; // those to cancel once they report progress
    atomic_bool is_over;
    atomic_uint answered, cancelled, cancelled_midway;
} Crowd;

static void *cancel_watched(void *context) {
    Crowd *crowd = context;
    while (!crowd->is_over) {
        nanosleep(&(struct timespec){.tv_nsec = WATCH_NANOSECONDS}, NULL);
        pthread_mutex_lock(&crowd->lock);
        for (unsigned i = 0; i < THREADS; i++)
            if (crowd->watched[i] && query_progress(crowd->watched[i]).step) query_cancel(crowd->watched[i]);
        pthread_mutex_unlock(&crowd->lock);
    }
    return NULL;
}

static void watch(Crowd *crowd, unsigned worker, Query *query) {
    pthread_mutex_lock(&crowd->lock);
    crowd->watched[worker] = query;
    pthread_mutex_unlock(&crowd->lock);
}

static void ask_at_random(void *context, size_t task, unsigned worker) {
    Crowd *crowd = context;
    uint64_t random = map_mix(map_mix(crowd->first_task + task, 0), 0) >> 16;
    const Question *question = &questions.items[random / CANCEL_EVERY % questions.count];
    bool cancels_first = random % CANCEL_EVERY == 0, is_watched = random % CANCEL_EVERY == 1;
    Query *query = query_begin(crowd->heap);
    if (cancels_first) query_cancel(query);
    if (is_watched) watch(crowd, worker, query);
    Error error;
    bool is_answered = ask(query, question, &error);
    if (is_watched) watch(crowd, worker, NULL);
    if (is_answered && cancels_first) fail(question->line, "a cancelled query was answered");
    // A scan may count its first chunk before it looks at the flag.
    if (cancels_first && query_progress(query).done > 1)
        fail(question->line, "a cancelled query went on scanning");
    if (!is_answered && !query_is_cancelled(query)) fail(question->line, error.message);
    atomic_fetch_add(is_answered     ? &crowd->answered
                     : cancels_first ? &crowd->cancelled
                                     : &crowd->cancelled_midway,
                     1);
    query_end(query);
}

static void ask_from_threads(size_t count) {
    Heap *heap = open_heap();
    Crowd crowd = {heap, .lock = PTHREAD_MUTEX_INITIALIZER};
    pthread_t watcher;
    if (pthread_create(&watcher, NULL, cancel_watched, &crowd) != 0) fail("pthread_create", "it failed");
    printf("{\"rounds\": [");
    for (unsigned round = 0; round < ROUNDS; round++, crowd.first_task += count / ROUNDS) {
        workers_run(THREADS, count / ROUNDS, ask_at_random, &crowd);
        struct mallinfo2 memory = mallinfo2();
        struct rusage usage;
        getrusage(RUSAGE_SELF, &usage);
        printf("%s{\"allocated\": %zu, \"peak\": %ld}", round ? ", " : "", memory.uordblks + memory.hblkhd,
               usage.ru_maxrss * 1024);
    }
    crowd.is_over = true;
    pthread_join(watcher, NULL);
    printf("], \"answered\": %u, \"cancelled\": %u, \"cancelled_midway\": %u}\n", crowd.answered,
           crowd.cancelled, crowd.cancelled_midway);
    heap_close(heap);
}

// ---- Failures

static atomic_long reads_until_failure;

static ssize_t read_or_fail(int descriptor, void *bytes, size_t size, off_t offset) {
    if (atomic_fetch_sub(&reads_until_failure, 1) != 1) return pread(descriptor, bytes, size, offset);
    errno = ESTALE;
    return -1;
}

// Fails each of the first `most` reads of the index that a question makes, one at a time.
static void ask_with_index_failing(size_t most) {
    sqlite3_vfs *files = sqlite3_vfs_find(NULL);
    files->xSetSystemCall(files, "pread", (sqlite3_syscall_ptr)read_or_fail);
    files->xSetSystemCall(files, "pread64", (sqlite3_syscall_ptr)read_or_fail);
    unsigned failures = 0;
    int unreadable = open("/dev/null", O_WRONLY);
    for (const Question *question = questions.items; question < questions.items + questions.count; question++)
        for (size_t read = 1, is_reached = true; is_reached && read <= most; read++) {
            Heap *heap = open_heap();
            // Without the file, columns too are read through SQLite.
            dup2(unreadable, store_descriptor(heap->store));
            sqlite3_db_release_memory(store_database(heap->store));
            reads_until_failure = (long)read;
            Error error;
            failures += !ask_anew(heap, question, &error);
            is_reached = atomic_exchange(&reads_until_failure, 0) <= 0;
            if (!ask_anew(heap, question, &error)) fail(question->line, error.message);
            heap_close(heap);
        }
    close(unreadable);
    printf("{\"failures\": %u}\n", failures);
}

static void move(const char *from, const char *to) {
    if (rename(from, to) != 0) fail(from, strerror(errno));
}

// The dump is away when a query first wants it. For a later one it is empty.
static void ask_with_dump_failing(void) {
    const char *aside = arena_format(&arena, "%s.aside", dump_path);
    const Question *question = questions.items;
    Heap *heap = open_heap();
    Error missing = {0}, empty = {0}, error;
    move(dump_path, aside);
    ask_anew(heap, question, &missing);
    move(aside, dump_path);
    if (!ask_anew(heap, question, &error)) fail(question->line, error.message);

    size_t size = heap->summary.dump_bytes;
    char *bytes = arena_new(&arena, size, 1);
    FILE *file = fopen(dump_path, "r+");
    if (!file || fread(bytes, size, 1, file) != 1 || truncate(dump_path, 0) != 0)
        fail(dump_path, "cannot empty it");
    ask_anew(heap, question, &empty);
    if (fseek(file, 0, SEEK_SET) != 0 || fwrite(bytes, size, 1, file) != 1 || fclose(file) != 0)
        fail(dump_path, "cannot restore it");
    if (!ask_anew(heap, question, &error)) fail(question->line, error.message);
    heap_close(heap);
    printf("%s\n%s\n", missing.message, empty.message);
}

int main(int count, char **words) {
    if (count < FIRST_COMMAND + 2) fail("usage", "ask_many MODE COUNT DUMP [COMMAND EXPECTED_FILE]...");
    size_t number = strtoul(words[2], NULL, 10);
    dump_path = words[3];
    for (int i = FIRST_COMMAND; i + 1 < count; i += 2)
        ARRAY_PUSH(&questions, read_question(words[i], words[i + 1]));
    if (strcmp(words[1], "threads") == 0) ask_from_threads(number);
    if (strcmp(words[1], "failing-index") == 0) ask_with_index_failing(number);
    if (strcmp(words[1], "failing-dump") == 0) ask_with_dump_failing();
    for (size_t i = 0; i < questions.count; i++) {
        options_destroy(&questions.items[i].options);
        free(questions.items[i].expected);
    }
    free(questions.items);
    arena_destroy(&arena);
    return 0;
}
