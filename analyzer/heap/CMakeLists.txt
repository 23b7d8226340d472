add_library(heap STATIC
  application.c
  cache.c
  class_roles.c
  collection_parts.c
  collection_views.c
  collection_walk.c
  collections.c
  conditions.c
  contents.c
  descent.c
  dominator_groups.c
  heap.c
  history.c
  inverse.c
  names.c
  properties.c
  query.c
  ranking.c
  search.c
  thread_names.c
  threads.c
  values.c
  vars.c
)
target_link_libraries(heap PUBLIC knowledge)
