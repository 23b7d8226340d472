// Writes a document in one of the formats. Write errors are left in the stream for its owner to report.
#pragma once

#include "analyzer/report/document.h"
#include "analyzer/report/target.h"

typedef enum { FORMAT_TEXT, FORMAT_JSON, FORMAT_CSV, FORMAT_MARKDOWN, FORMAT_HTML, FORMAT_JUNIT } Format;

// `descriptor` is the one behind the stream.
RenderTarget render_target(FILE *stream, int descriptor);

void render(const DocNode *root, Format format, RenderTarget target);

// The title and the cards of the HTML report, for the explorer's page to show. html.h says what they hold.
void render_html_cards(const DocNode *root, FILE *stream);

// One more row of a table that was rendered as CSV, for more rows than a document should hold.
void render_csv_row(const DocValue *cells, size_t count, RenderTarget target);

// The format that a file's extension stands for; text if it names none.
Format render_format_of(const char *path);
