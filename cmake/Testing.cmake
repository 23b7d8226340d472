include(CTest)

if(BUILD_TESTING)
  pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
  find_package(Python3 3.8 REQUIRED COMPONENTS Interpreter)

  # CTest knows only whole files as skipped, so each run ends with a list of the skips inside them.
  set(HEAPSIFT_SKIPS ${PROJECT_BINARY_DIR}/skipped-tests.txt)
  file(WRITE ${PROJECT_BINARY_DIR}/CTestCustom.cmake
    "set(CTEST_CUSTOM_PRE_TEST [[truncate --size=0 \"${HEAPSIFT_SKIPS}\"]])\n"
    "set(CTEST_CUSTOM_POST_TEST [[sort \"${HEAPSIFT_SKIPS}\"]])\n")
endif()

# heapsift_unit_test(NAME SOURCES file... LIBRARIES target...): one cmocka program under CTest.
function(heapsift_unit_test name)
  cmake_parse_arguments(TEST "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(test_${name} ${TEST_SOURCES})
  target_link_libraries(test_${name} PRIVATE ${TEST_LIBRARIES} PkgConfig::CMOCKA)
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_test(NAME ${name} COMMAND test_${name})
endfunction()

# heapsift_end_to_end_test(NAME TESTS): a Python unittest file, or a MODULE.CLASS of one, under CTest.
# It can import tests/support.
function(heapsift_end_to_end_test name tests)
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m support.ctest_main ${HEAPSIFT_SKIPS} ${tests}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 SKIP_RETURN_CODE 77
    ENVIRONMENT "HEAPSIFT_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests")
endfunction()
