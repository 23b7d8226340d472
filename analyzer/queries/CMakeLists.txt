add_library(queries STATIC
  class_dominators.c
  freed_classes.c
  lists.c
  loaders.c
  lookup.c
  page.c
  stack_groups.c
  thread_locals.c
  thread_work.c
)
target_link_libraries(queries PUBLIC ownership)
