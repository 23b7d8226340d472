add_library(run STATIC
  collectors.c
  expectations.c
  kept.c
  lab.c
  min_heap.c
  process.c
  scenario.c
  still_held.c
  toolchain.c
  workspace.c
)
target_link_libraries(run PUBLIC gate)
