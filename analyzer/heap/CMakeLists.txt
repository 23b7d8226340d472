add_library(heap STATIC
  application.c
  chain.c
  class_roles.c
  collections.c
  conditions.c
  dominator_groups.c
  heap.c
  history.c
  holdings.c
  holdings_build.c
  links.c
  names.c
  owners.c
  search.c
  threads.c
  values.c
)
target_link_libraries(heap PUBLIC knowledge)
