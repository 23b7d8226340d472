# One static library for each folder, the lower layers first.
add_subdirectory(gclog)
add_subdirectory(store)
add_subdirectory(graph)
add_subdirectory(heap)
add_subdirectory(diagnose)
add_subdirectory(index)
add_subdirectory(report)
add_subdirectory(views)
