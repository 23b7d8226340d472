add_library(index STATIC gc_events.c index.c seal.c)
target_link_libraries(index PUBLIC diagnose gclog graph PRIVATE PkgConfig::XXHASH)
