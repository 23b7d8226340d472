add_library(views STATIC
  gc.c
)
target_link_libraries(views PUBLIC
  gclog
  report
)
