add_library(hprof STATIC format.c writer.c)
target_link_libraries(hprof PUBLIC base)
