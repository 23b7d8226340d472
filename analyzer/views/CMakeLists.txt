add_library(views STATIC
  dominators.c
  gc.c
  growth.c
  heap.c
  histogram.c
  object.c
  paths.c
  suspects.c
  verdict.c
)
target_link_libraries(views PUBLIC
  diagnose
  gclog
  growth
  report
)
