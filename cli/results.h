// Runs SQL and writes each statement's rows in the format that was asked for.
#pragma once

#include "analyzer/report/render.h"
#include "analyzer/sql/database.h"

typedef struct {
    Database *database;
    Format format;
    RenderTarget target;
    DocNode *document; // If set, it takes the rows of a single statement, and nothing is written.
    uint64_t skip, most_rows;
    uint64_t statements, rows; // written so far
} Results;

// Stops at the first statement that fails.
bool results_run(Results *results, const char *sql, Error *error);
