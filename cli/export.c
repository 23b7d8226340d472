// `export`, which copies the tables of `sql`.
#include "base/nearest.h"
#include "base/output.h"
#include "base/progress.h"
#include "cli/results.h"
#include "cli/session.h"

#include <strings.h>
#include <unistd.h>

typedef struct {
    Output output;
    bool is_csv;
    const char *table; // NULL for all
} Export;

static bool export_table(Database *database, Export *export, const char *table, uint64_t *rows,
                         Error *error) {
    progress_begin(table, 0);
    if (!export->is_csv) return database_export(database, table, rows, error);
    Results results = {.database = database,
                       .format = FORMAT_CSV,
                       .target = render_target(export->output.stream, export->output.descriptor),
                       .most_rows = UINT64_MAX};
    char sql[64];
    snprintf(sql, sizeof sql, "SELECT * FROM %s", table);
    bool ok = results_run(&results, sql, error);
    *rows = results.rows;
    return ok;
}

static bool answer_export(Query *query, const Options *options, Reply *reply, void *context, Error *error) {
    Export *export = context;
    Output *output = &export->output;
    reply->has_streamed = output->direct;
    // What was written from a damaged index is dropped before the second try.
    fflush(output->stream);
    if (!output->direct &&
        (ftruncate(output->descriptor, 0) != 0 || lseek(output->descriptor, 0, SEEK_SET) != 0))
        return error_errno(error, "cannot write %s", options->output);
    Database *database =
        database_open(query, export->is_csv ? NULL : output->partial, options->max_memory, error);
    // The data itself may be going to standard output, and `--format csv` was meant for it.
    DocNode *report = output->direct || options->format == FORMAT_CSV ? NULL : reply->document;
    if (report) view_caveats(doc_label(report, "Exported to %s", options->output), query->heap);
    DocNode *tables = report ? DOC_TABLE(report, "tables", "", {"rows", "Rows"}, {"table", "Table"}) : NULL;
    bool ok = database;
    const char *table;
    for (size_t i = 0; ok && (table = database_table_name(i)); i++) {
        if (export->table && export->table != table) continue;
        uint64_t rows = 0;
        ok = export_table(database, export, table, &rows, error);
        if (tables) DOC_ROW(tables, doc_count(rows), doc_text(table));
    }
    if (!ok && error->kind == ERROR_ENVIRONMENT)
        error_environment(error, "cannot write %s: %s", options->output, error->message);
    database_close(database);
    return ok;
}

static bool choose_table(Export *export, const char *name, Error *error) {
    Nearest nearest = {.word = name};
    for (size_t i = 0; (export->table = database_table_name(i)); i++) {
        if (strcasecmp(export->table, name) == 0) return true;
        nearest_offer(&nearest, export->table);
    }
    if (nearest.name)
        return error_input(error, "there is no table '%s'; did you mean '%s'?", name, nearest.name);
    return error_input(error, "there is no table '%s'; see heapsift sql --help", name);
}

bool command_export(const Options *options, Reply *reply, Error *error) {
    const char *path = options->output;
    Export export = {.is_csv = options->format == FORMAT_CSV || render_format_of(path) == FORMAT_CSV};
    const char *table = options->table ? options->table : export.is_csv ? "objects" : NULL;
    if (table && !choose_table(&export, table, error)) return false;
    if (text_ends_with(path, INDEX_SUFFIX)) return error_input(error, "-o %s would overwrite an index", path);
    if (!output_open(&export.output, path, export.is_csv ? 0 : OUTPUT_NAMED, error)) return false;
    bool ok = export.is_csv || !export.output.direct ||
              error_input(
                  error, "a SQLite database needs a file, and %s is none; `--format csv` can go there", path);
    if (ok && session_answer(options, reply, answer_export, &export, error))
        return output_commit(&export.output, error);
    output_discard(&export.output);
    return false;
}
