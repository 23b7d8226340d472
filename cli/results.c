#include "cli/results.h"

#include <regex.h>
#include <string.h>

// A server keeps the document in memory, and sends it whole.
enum { MOST_SERVED_BYTES = 8 << 20 };

// CSV needs no layout, so it is written as it comes, however long it is. The other formats get a document.
typedef struct {
    Results *results;
    DocNode *document, *table;
    uint64_t skipped, rows, text_bytes;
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
    if (statement->skipped++ < results->skip) return true;
    statement->has_more = statement->rows == results->most_rows || statement->text_bytes > MOST_SERVED_BYTES;
    if (statement->has_more) return false;
    statement->rows++;
    for (size_t i = 0; results->document && i < count; i++)
        statement->text_bytes += sizeof *cells + (value_is_text(cells[i]) ? strlen(cells[i].as.text) : 0);
    if (results->format == FORMAT_CSV)
        render_csv_row(cells, count, results->target);
    else
        doc_row(statement->table, cells, count);
    return results->document || !ferror(results->target.stream);
}

static void write_document(Results *results, const Statement *statement) {
    if (statement->has_more) {
        doc_rest(statement->document, "There are more rows");
        doc_field(statement->document, "has_more", NULL, doc_boolean(true));
    }
    if (statement->rows == 0) doc_paragraph(statement->document, NULL, "No rows.");
    if (results->format == FORMAT_HTML) doc_label(statement->document, "Query");
    bool is_first = results->statements++ == 0;
    if (results->document) return;
    if (!is_first) fputc('\n', results->target.stream);
    render(statement->document, results->format, results->target);
}

// JSON and reports show addresses in quotes, and a comparison with such text is silently false. The pattern
// leaves out a function's argument, which may be quoted.
static void warn_of_quoted_address(const Results *results, const char *sql, const char *end) {
    static const char WARNING[] = "addresses are integers, and never equal text; write %s without the quotes";
    static const char PATTERN[] =
        "(address|dominator|source|target|super|loader|thread|key|value)[[:space:]]*"
        "([<>=!]+|(is|not|in|between|[[:space:](])+)[[:space:]]*'(0x[0-9a-f]+)'";
    enum { ADDRESS_GROUP = 4 };
    regex_t pattern;
    regmatch_t groups[ADDRESS_GROUP + 1];
    if (!memchr(sql, '\'', (size_t)(end - sql)) || regcomp(&pattern, PATTERN, REG_EXTENDED | REG_ICASE) != 0)
        return;
    char *statement = memcpy(memory_new((size_t)(end - sql) + 1, 1), sql, (size_t)(end - sql));
    if (regexec(&pattern, statement, COUNT_OF(groups), groups, 0) == 0) {
        statement[groups[ADDRESS_GROUP].rm_eo] = '\0';
        Error warning;
        error_input(&warning, WARNING, statement + groups[ADDRESS_GROUP].rm_so);
        if (results->document)
            doc_paragraph(results->document, "warning", "Note: %s.", warning.message);
        else
            fprintf(stderr, "heapsift: %s\n", warning.message);
    }
    free(statement);
    regfree(&pattern);
}

bool results_run(Results *results, const char *sql, Error *error) {
    bool ok = true;
    while (ok && *sql) {
        if (results->document && results->statements > 0)
            return database_is_blank(results->database, sql) ||
                   error_input(error, "SQL: give one statement at a time");
        Statement statement = {.results = results,
                               .document = results->document ? results->document : doc_create()};
        const char *start = sql;
        ok = database_run(results->database, &sql, (RowSink){begin_rows, add_row, &statement}, error);
        if (ok && statement.table && results->format != FORMAT_CSV) write_document(results, &statement);
        if (ok) warn_of_quoted_address(results, start, sql);
        results->rows += statement.rows;
        if (!results->document) doc_destroy(statement.document);
    }
    return ok;
}
