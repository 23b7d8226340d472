add_library(index STATIC added_tables.c gc_events.c history_file.c index.c location.c sites.c)
target_link_libraries(index PUBLIC gclog graph heap PRIVATE PkgConfig::XXHASH)
