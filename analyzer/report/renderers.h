// One function for each format. Callers outside this folder use render.h.
#pragma once

#include "analyzer/report/node.h"
#include "analyzer/report/target.h"

void render_text(const DocNode *root, RenderTarget target);
void render_json(const DocNode *root, RenderTarget target);
void render_csv(const DocNode *root, RenderTarget target);
void render_markdown(const DocNode *root, RenderTarget target);
void render_html(const DocNode *root, RenderTarget target);
void render_junit(const DocNode *root, RenderTarget target);
