# One static library for each folder, the lower layers first.
add_subdirectory(report)
