add_executable(sample_report sample_report.c)
target_link_libraries(sample_report PRIVATE report)
set_target_properties(sample_report PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

heapsift_end_to_end_test(formats test_formats.py)
heapsift_end_to_end_test(page test_page.py)
heapsift_unit_test(junit SOURCES test_junit.c LIBRARIES report)
