add_library(graph STATIC
  android.c build.c catalog.c chains.c degrees.c depth_first.c dominators.c graph.c group_totals.c instance_size.c
  layout_inference.c link.c numbering.c parents.c plans.c reach.c retained.c roots.c semidominators.c side_edges.c survey.c unlisted.c)
target_link_libraries(graph PUBLIC store knowledge)
