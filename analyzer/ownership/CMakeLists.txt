add_library(ownership STATIC
  accumulation.c
  chain.c
  cross_references.c
  cuts.c
  delegates.c
  freed.c
  holder_search.c
  holder_tree.c
  holdings.c
  holdings_build.c
  links.c
  owner.c
  owner_list.c
  owner_sizes.c
  owner_survey.c
  owner_walk.c
  owners.c
  place_set.c
  referrers.c
  retained_set.c
  shape.c
)
target_link_libraries(ownership PUBLIC heap)
