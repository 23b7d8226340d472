include(CTest)

if(BUILD_TESTING)
  pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
  find_package(Python3 3.8 REQUIRED COMPONENTS Interpreter)
endif()

# heapsift_unit_test(NAME SOURCES file... LIBRARIES target...): one cmocka program under CTest.
function(heapsift_unit_test name)
  cmake_parse_arguments(TEST "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(test_${name} ${TEST_SOURCES})
  target_link_libraries(test_${name} PRIVATE ${TEST_LIBRARIES} PkgConfig::CMOCKA)
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_test(NAME ${name} COMMAND test_${name})
endfunction()

# heapsift_end_to_end_test(NAME FILE): one Python unittest file under CTest. It can import tests/support.
function(heapsift_end_to_end_test name file)
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest -v ${file}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600
    ENVIRONMENT "HEAPSIFT_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests")
endfunction()
