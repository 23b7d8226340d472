add_library(heap STATIC
  application.c
  class_roles.c
  collections.c
  conditions.c
  dominator_groups.c
  heap.c
  history.c
  names.c
  search.c
  threads.c
  values.c
)
target_link_libraries(heap PUBLIC knowledge)
