#include "cli/results.h"

// CSV needs no layout, so it is written as it comes, however long it is. The other formats get a document.
typedef struct {
    Results *results;
    DocNode *document, *table;
    uint64_t rows;
    bool has_more;
} Statement;

static void begin_rows(void *context, const char *const *names, size_t count) {
    Statement *statement = context;
    Results *results = statement->results;
    DocColumn *columns = memory_new(count, sizeof *columns);
    for (size_t i = 0; i < count; i++) columns[i] = (DocColumn){names[i], names[i]};
    statement->table = doc_table(statement->document, "rows", "", columns, count);
    free(columns);
    if (results->format != FORMAT_CSV) return;
    render(statement->document, FORMAT_CSV, results->target);
    results->statements++;
}

static bool add_row(void *context, const DocValue *cells, size_t count) {
    Statement *statement = context;
    const Results *results = statement->results;
    if ((statement->has_more = statement->rows == results->most_rows)) return false;
    statement->rows++;
    if (results->format == FORMAT_CSV)
        render_csv_row(cells, count, results->target);
    else
        doc_row(statement->table, cells, count);
    return !ferror_unlocked(results->target.stream);
}

static void write_document(Results *results, const Statement *statement) {
    if (statement->has_more)
        doc_paragraph(statement->document, NULL, "There are more rows; `--top 0` shows all.");
    if (statement->rows == 0) doc_paragraph(statement->document, NULL, "No rows.");
    if (results->format == FORMAT_HTML) doc_label(statement->document, "Query");
    if (results->statements++ > 0) fputc('\n', results->target.stream);
    render(statement->document, results->format, results->target);
}

bool results_run(Results *results, const char *sql, Error *error) {
    bool ok = true;
    while (ok && *sql) {
        Statement statement = {.results = results, .document = doc_create()};
        ok = database_run(results->database, &sql, (RowSink){begin_rows, add_row, &statement}, error);
        if (ok && statement.table && results->format != FORMAT_CSV) write_document(results, &statement);
        results->rows += statement.rows;
        doc_destroy(statement.document);
    }
    return ok;
}
