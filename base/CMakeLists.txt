add_library(base STATIC arena.c error.c memory.c text.c workers.c)
target_link_libraries(base PUBLIC Threads::Threads m)
