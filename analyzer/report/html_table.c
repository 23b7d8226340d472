// Tables, trees and chains in HTML. page/table.js reads what this writes: data-v is a cell's exact number,
// data-d a row's depth, data-name the column of names and data-weight the column of a treemap's areas.
#include "analyzer/report/html.h"

typedef struct {
    double importance;
    size_t row;
} RankedRow;

static int compare_importance(const void *left, const void *right) {
    const RankedRow *a = left, *b = right;
    return a->importance != b->importance ? COMPARE(b->importance, a->importance) : COMPARE(a->row, b->row);
}

// A plain table keeps its first rows; a tree keeps its heaviest, or else its shallowest. No row outranks its
// parent, so what is kept is still a tree.
static bool *choose_rows(const DocTable *table, size_t limit) {
    size_t count = table->is_tree ? table_rows(table) : MIN(table_rows(table), limit);
    RankedRow *ranked = memory_new(count, sizeof *ranked);
    double *parents = memory_new(count + 1, sizeof *parents);
    parents[0] = INFINITY;
    for (size_t row = 0; row < count; row++) {
        unsigned depth = table->depths.items[row];
        double own =
            table->treemap_weight
                ? value_to_double(table_cell(table, row, (size_t)(table->treemap_weight - table->columns)))
                : -(double)depth;
        parents[depth + 1] = fmin(own, parents[depth]);
        ranked[row] = (RankedRow){parents[depth + 1], row};
    }
    if (count > limit) qsort(ranked, count, sizeof *ranked, compare_importance);
    bool *chosen = memory_new(table_rows(table), sizeof *chosen);
    for (size_t i = 0; i < MIN(count, limit); i++) chosen[ranked[i].row] = true;
    free(ranked);
    free(parents);
    return chosen;
}

static void write_head(const Html *html, const DocTable *table) {
    size_t name_column = table_name_column(table);
    fputs("<thead><tr>", html->stream);
    for (size_t i = 0; i < table->column_count; i++) {
        const DocColumn *column = &table->columns[i];
        if (!table_shows(table, i)) continue;
        fprintf(html->stream, "<th scope=col%s%s%s",
                value_is_number(table_sample(table, i)) ? " class=number" : "",
                i == name_column ? " data-name" : "", column == table->treemap_weight ? " data-weight" : "");
        html_key(html, column->key);
        fputc('>', html->stream);
        html_value(html, doc_text(column->label));
    }
    fputs("</thead>\n", html->stream);
}

static void write_cell(const Html *html, DocValue value, bool numeric) {
    ShortText room;
    if (!value_is_number(value))
        fputs(numeric ? "<td class=number>" : "<td>", html->stream);
    else if (value.type != DOC_FRACTION || value.as.real < 0 || value.as.real > 1)
        fprintf(html->stream, "<td data-v=%s>", value_for_scripts(value, &room));
    else
        fprintf(html->stream, "<td data-v=%.6g><meter value=%.3f></meter>", value.as.real, value.as.real);
    html_value(html, value);
}

static void start_row(const Html *html, const DocTable *table, size_t row) {
    fputs("<tr", html->stream);
    if (table->is_tree)
        fprintf(html->stream, " data-d=%u style=--d:%u", table->depths.items[row],
                table_guide_depth(table, row));
    for (size_t i = 0; i < table->column_count && html->for_explorer; i++)
        html_data(html, table->columns[i].key, table_cell(table, row, i));
    fputc('>', html->stream);
}

void html_table(const Html *html, const DocNode *node) {
    const DocTable *table = node->table;
    bool *chosen = choose_rows(table, html->limit),
         *numeric = memory_new(table->column_count, sizeof *numeric);
    bool *shown = memory_new(table->column_count, sizeof *shown);
    for (size_t i = 0; i < table->column_count; i++) {
        numeric[i] = value_is_number(table_sample(table, i));
        shown[i] = table_shows(table, i);
    }
    size_t name_column = table_name_column(table);
    fprintf(html->stream, "<div class=table tabindex=0><table%s", table->keeps_order ? " data-ordered" : "");
    html_key(html, node->key);
    fputc('>', html->stream);
    write_head(html, table);
    for (size_t row = 0; row < table_rows(table); row++) {
        if (!chosen[row]) continue;
        start_row(html, table, row);
        for (size_t i = 0; i < table->column_count; i++) {
            if (table->is_tree && i == name_column) {
                fputs("<td class=branch>", html->stream);
                html_value(html, table_cell(table, row, i));
            } else if (shown[i]) {
                write_cell(html, table_cell(table, row, i), numeric[i]);
            }
        }
        fputc('\n', html->stream);
    }
    fputs("</table></div>\n", html->stream);
    html_note_omitted(html, html->limit, table_rows(table), "rows");
    free(chosen);
    free(numeric);
    free(shown);
}

static void write_step_part(const Html *html, const char *class_name, DocValue value) {
    if (value.type == DOC_NULL || (value_is_text(value) && !*value.as.text)) return;
    fprintf(html->stream, "<span class=%s>", class_name);
    html_value(html, value);
    fputs("</span> ", html->stream);
}

void html_chain(const Html *html, const DocTable *chain) {
    fputs("<ol class=chain>\n", html->stream);
    for (size_t row = 0; row < MIN(table_rows(chain), html->limit); row++) {
        fputs(table_cell(chain, row, STEP_OWNER).as.natural ? "<li class=owner>" : "<li>", html->stream);
        write_step_part(html, "via", table_cell(chain, row, STEP_VIA));
        fputs("<div class=object>", html->stream);
        write_step_part(html, "type", table_cell(chain, row, STEP_CLASS));
        write_step_part(html, "note", table_cell(chain, row, STEP_NOTE));
        write_step_part(html, "address", table_cell(chain, row, STEP_ADDRESS));
        fputs("</div></li>\n", html->stream);
    }
    fputs("</ol>\n", html->stream);
    html_note_omitted(html, html->limit, table_rows(chain), "steps");
}
