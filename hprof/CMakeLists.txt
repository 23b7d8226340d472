add_library(hprof STATIC file.c format.c header.c items.c names.c outline.c writer.c)
target_link_libraries(hprof PUBLIC base)
