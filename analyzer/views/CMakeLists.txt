add_library(views STATIC
  dominator_groups.c
  dominators.c
  gate.c
  gc.c
  growth.c
  heap.c
  histogram.c
  loaders.c
  object.c
  page.c
  paths.c
  readable.c
  run.c
  suspects.c
  threads.c
  verdict.c
  waste.c
)
target_link_libraries(views PUBLIC
  diagnose
  gate
  gclog
  growth
  report
  run
  waste
)
