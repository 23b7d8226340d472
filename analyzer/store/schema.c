#include "analyzer/store/schema.h"

const char INDEX_SCHEMA[] =
    "CREATE TABLE summary(name TEXT PRIMARY KEY, value) WITHOUT ROWID;"
    "CREATE TABLE columns(name TEXT PRIMARY KEY, count INTEGER, directory BLOB, checksum INTEGER);"
    "CREATE TABLE blobs(id INTEGER PRIMARY KEY, bytes BLOB);"
    "CREATE TABLE seals(name TEXT PRIMARY KEY, checksum INTEGER) WITHOUT ROWID;"
    "CREATE TABLE classes(id INTEGER PRIMARY KEY, address INTEGER, name TEXT, super INTEGER, loader INTEGER,"
    " instance_size INTEGER, instances INTEGER, shallow INTEGER, retained INTEGER,"
    " unreachable_instances INTEGER, unreachable_bytes INTEGER, fields TEXT, statics TEXT);"
    "CREATE TABLE package_totals(name TEXT, instances INTEGER, shallow INTEGER, retained INTEGER);"
    "CREATE TABLE loader_totals(loader INTEGER, instances INTEGER, shallow INTEGER, retained INTEGER);"
    "CREATE TABLE roots(object INTEGER PRIMARY KEY, address INTEGER, kind TEXT);"
    "CREATE TABLE threads(id INTEGER PRIMARY KEY, object INTEGER, address INTEGER, name TEXT, state TEXT,"
    " is_daemon INTEGER, is_virtual INTEGER, ran_out_of_memory INTEGER);"
    "CREATE TABLE frames(thread INTEGER, depth INTEGER, class TEXT, method TEXT, file TEXT, line INTEGER,"
    " retained INTEGER);"
    "CREATE TABLE locals(thread INTEGER, depth INTEGER, object INTEGER, address INTEGER);"
    "CREATE TABLE holdings(id INTEGER PRIMARY KEY, parent INTEGER, link INTEGER, via TEXT, class TEXT,"
    " example INTEGER, largest INTEGER, objects INTEGER, folded INTEGER, strays INTEGER, bytes INTEGER,"
    " classes INTEGER, direct_bytes INTEGER);"
    "CREATE TABLE suspects(id INTEGER PRIMARY KEY, area TEXT, owner TEXT, class TEXT, address INTEGER,"
    " retained INTEGER, object INTEGER, holding INTEGER, tenure INTEGER);"
    "CREATE TABLE sites(id INTEGER PRIMARY KEY, name TEXT, file TEXT, line INTEGER);"
    "CREATE TABLE allocations(suspect INTEGER, site INTEGER, objects INTEGER, bytes INTEGER);"
    "CREATE TABLE facts(suspect INTEGER, name TEXT, value REAL, subject TEXT);";

const char *const SEALED_TABLES[SEALED_TABLE_COUNT] = {
    "summary", "classes",  "package_totals", "loader_totals", "roots",       "threads", "frames",
    "locals",  "holdings", "suspects",       "sites",         "allocations", "facts",
};

const char *const REACHABILITY_NAMES[REACH_COUNT] = {
    [REACH_STRONG] = "strong", [REACH_SOFT] = "soft",       [REACH_WEAK] = "weak",
    [REACH_FINAL] = "final",   [REACH_PHANTOM] = "phantom", [REACH_NONE] = "unreachable",
};

const char *const COLUMN_NAMES[COLUMN_COUNT] = {
    [COLUMN_ADDRESS] = "address",
    [COLUMN_OFFSET] = "offset",
    [COLUMN_CLASS] = "class",
    [COLUMN_LENGTH] = "length",
    [COLUMN_SHALLOW] = "shallow",
    [COLUMN_FIRST_EDGE] = "first_edge",
    [COLUMN_REACHABILITY] = "reachability",
    [COLUMN_HOLDER] = "holder",
    [COLUMN_HOLDER_LABEL] = "holder_label",
    [COLUMN_NEAREST] = "nearest",
    [COLUMN_DOMINATOR] = "dominator",
    [COLUMN_RETAINED] = "retained",
    [COLUMN_TARGET] = "target",
    [COLUMN_SLOT] = "slot",
    [COLUMN_BY_ADDRESS] = "by_address",
    [COLUMN_SITE] = "site",
    [COLUMN_BORN] = "born",
    [COLUMN_LAST_USED] = "last_used",
    [COLUMN_IDLE] = "idle",
};
