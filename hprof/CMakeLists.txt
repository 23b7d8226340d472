add_library(hprof STATIC file.c format.c header.c items.c names.c outline.c parts.c seek_table.c unpack.c writer.c)
target_link_libraries(hprof PUBLIC base PRIVATE PkgConfig::XXHASH)
