# One static library for each folder, the lower layers first.
add_subdirectory(gclog)
add_subdirectory(report)
add_subdirectory(views)
