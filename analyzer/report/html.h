// What the parts of the HTML renderer share. The page is whole without its script, which adds sorting,
// filtering, folding and the treemap: ticket systems often show attachments with scripts turned off.
//
// The explorer gets the same cards. There a table and its columns have their keys in data-key, and a row,
// item or card has in data- attributes what its links and further questions are made from, such as its
// address.
#pragma once

#include "analyzer/report/renderers.h"

typedef struct {
    FILE *stream;
    size_t limit; // The most rows, items or lines of one node. It is lowered until the page is small enough.
    bool for_explorer;
} Html;

void html_value(const Html *html, DocValue value);
// Writes the attribute data-KEY, if the explorer has a use for it.
void html_data(const Html *html, const char *key, DocValue value);
// The same for the attribute data-key.
void html_key(const Html *html, const char *key);
// Says how much the limit left out, if anything.
void html_note_omitted(const Html *html, size_t shown, size_t total, const char *things);

void html_table(const Html *html, const DocNode *node);
void html_chain(const Html *html, const DocTable *chain);
void html_chart(const Html *html, const DocNode *chart);
