// What the parts of the HTML renderer share. The page is whole without its script, which adds sorting,
// filtering, folding and the treemap: ticket systems often show attachments with scripts turned off.
#pragma once

#include "analyzer/report/renderers.h"

typedef struct {
    FILE *stream;
    size_t limit; // The most rows, items or lines of one node. It is lowered until the page is small enough.
} Html;

void html_value(const Html *html, DocValue value);
// Says how much the limit left out, if anything.
void html_note_omitted(const Html *html, size_t shown, size_t total, const char *things);

void html_table(const Html *html, const DocTable *table);
void html_chain(const Html *html, const DocTable *chain);
void html_chart(const Html *html, const DocNode *chart);
