// Pages of lists that may have millions of items. An early page is found without listing the rest. A late one
// lists some way ahead, and a far one lists all. The heap keeps the last few such lists for further pages.
#pragma once

#include "analyzer/heap/collection_parts.h"
#include "analyzer/heap/query.h"
#include "analyzer/queries/page.h"

typedef PAGED(ObjectIndex) ObjectPage;
typedef PAGED(Entry) EntryPage;

// The items are in the query's arena. These three have the largest first.

// What the object immediately dominates. NO_OBJECT stands for the top of the tree.
ObjectPage list_dominated(Query *query, ObjectIndex dominator, Page page);
// The reachable instances of the chosen classes.
ObjectPage list_instances(Query *query, const bool *is_chosen, Page page);
// The reachable strings and string builders that contain the text.
ObjectPage list_strings(Query *query, const char *text, Page page);

// As collection_entries() has them. The total is exact only if this page is the last; otherwise it is above
// the page's end.
EntryPage list_entries(Query *query, ObjectIndex collection, Page page);

// Where the text first occurs in the string, whatever the case of its ASCII letters; NULL if nowhere.
const char *list_find_text(const char *string, const char *text);
