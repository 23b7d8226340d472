add_library(heap STATIC
  chain.c
  class_roles.c
  collection_layouts.c
  collections.c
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
target_link_libraries(heap PUBLIC store)
