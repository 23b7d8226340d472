# One folder for each area.
add_subdirectory(base)
add_subdirectory(report)
add_subdirectory(cli)
add_subdirectory(gclog)
add_subdirectory(fuzz)
add_subdirectory(heap)
add_subdirectory(graph)
add_subdirectory(drill)
