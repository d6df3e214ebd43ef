find_package(GTest CONFIG QUIET)
find_package(Eigen3 CONFIG QUIET)
find_package(rapidcheck CONFIG QUIET)

if(CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  set(sanitized ON)
else()
  set(sanitized OFF)
endif()

function(upsweep_test_program name)
  add_executable(${name} ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PRIVATE upsweep::upsweep ${upsweep_tbb})
  # Higher levels cost the suite more to compile than they save it.
  target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:$<IF:$<BOOL:${sanitized}>,-Og,-O1>>)
  upsweep_warnings(${name})
endfunction()

function(upsweep_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900)
endfunction()

# Keeps a test that cannot be built in the report.
function(upsweep_skipped_test name reason)
  message(STATUS "Skipping the test ${name}: ${reason}")
  upsweep_test(${name} sh -c "echo 'skipped ${name}: ${reason}' && exit 77")
endfunction()

upsweep_test_program(conformance_cpu conformance_cpu.cpp)
target_link_libraries(conformance_cpu PRIVATE upsweep_conformance_cpu)
# `./dev test` leaves the labels `slow` and `exhaustive` to `./dev test-slow` and `test-exhaustive`.
if(sanitized)
  # Sanitized code is several times slower to build and run, so it takes a thinner sweep.
  upsweep_test(conformance.cpu conformance_cpu best 2)
  upsweep_test(conformance.cpu.large conformance_cpu best 2 "large/sums of float")
  upsweep_test(conformance.cpu.other_isas conformance_cpu others 2 pinned/ placement/)
  upsweep_skipped_test(conformance.serial "the run on cpu covers all but its own few lines")
else()
  upsweep_test(conformance.cpu conformance_cpu best 3)
  upsweep_test(conformance.cpu.large conformance_cpu best 3 "large/sums of float" large/int32 large/uint8)
  upsweep_test(conformance.cpu.other_threads conformance_cpu best 127)
  upsweep_test(conformance.cpu.more_threads conformance_cpu best 456)
  upsweep_test(conformance.cpu.other_threads.large conformance_cpu best 13 large/)
  upsweep_test(conformance.cpu.huge conformance_cpu best 2 huge/)
  upsweep_test(conformance.cpu.other_isas conformance_cpu others 3)
  upsweep_test(conformance.cpu.other_isas.large conformance_cpu others 2 large/)
  upsweep_test_program(conformance_serial conformance_serial.cpp)
  target_link_libraries(conformance_serial PRIVATE upsweep_conformance)
  upsweep_test(conformance.serial conformance_serial)
  upsweep_test(conformance.serial.huge conformance_serial huge/float huge/indices)
  set_tests_properties(conformance.cpu.other_threads conformance.cpu.other_threads.large
    conformance.cpu.huge conformance.cpu.other_isas conformance.serial PROPERTIES LABELS slow)
  set_tests_properties(conformance.cpu.more_threads conformance.cpu.other_isas.large
    conformance.serial.huge PROPERTIES LABELS exhaustive)
  set_tests_properties(conformance.cpu.huge conformance.serial.huge PROPERTIES RESOURCE_LOCK memory)
endif()

if(GTest_FOUND AND rapidcheck_FOUND)
  upsweep_test_program(unit_tests
    arrays_test.cpp interface_test.cpp pieces_test.cpp properties_test.cpp stl_test.cpp
    threads_test.cpp)
  if(TARGET Eigen3::Eigen)
    target_sources(unit_tests PRIVATE own_types_test.cpp)
    target_link_libraries(unit_tests PRIVATE Eigen3::Eigen)
  else()
    upsweep_skipped_test(unit.own_types "Eigen was not found")
  endif()
  if(NOT sanitized)  # it runs no kernel of ours
    target_sources(unit_tests PRIVATE broken_back_ends_test.cpp)
  endif()
  target_link_libraries(unit_tests PRIVATE GTest::gtest_main rapidcheck)
  upsweep_test(unit unit_tests)
  set_tests_properties(unit PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1 max_success=50")
  upsweep_test_program(scratch_test scratch_test.cpp allocator.cpp)
  target_link_libraries(scratch_test PRIVATE GTest::gtest_main)
  upsweep_test(scratch scratch_test)
else()
  upsweep_skipped_test(unit "GoogleTest or RapidCheck was not found")
  upsweep_skipped_test(scratch "GoogleTest or RapidCheck was not found")
endif()

add_subdirectory(emulator)
add_subdirectory(opencl)
add_subdirectory(metal)
add_subdirectory(mpi)
add_subdirectory(hardening)
add_subdirectory(openmp)
add_subdirectory(process)
add_subdirectory(docs)

file(STRINGS misuse.cpp misuses REGEX "defined\\(")
foreach(line IN LISTS misuses)
  string(REGEX MATCH "defined\\(([A-Z_]+)\\) +// (.*)" matched "${line}")
  string(TOLOWER ${CMAKE_MATCH_1} name)
  upsweep_test(misuse.${name} ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_CXX_COMPILER}
    -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/misuse.cpp -DINCLUDE=${PROJECT_SOURCE_DIR}/include
    -DCASE=${CMAKE_MATCH_1} "-DWORDS=${CMAKE_MATCH_2}"
    -P ${CMAKE_CURRENT_SOURCE_DIR}/expect_compile_error.cmake)
  set_tests_properties(misuse.${name} PROPERTIES LABELS plain_only)
endforeach()

set(check_consumer ${CMAKE_CURRENT_SOURCE_DIR}/consumer/check.sh ${CMAKE_COMMAND} ${CMAKE_CXX_COMPILER})
upsweep_test(consumer.installed ${check_consumer} installed ${PROJECT_BINARY_DIR})
upsweep_test(consumer.fetched ${check_consumer} fetched)
set_tests_properties(consumer.installed PROPERTIES LABELS "plain_only;slow")
set_tests_properties(consumer.fetched PROPERTIES LABELS slow)

# All that `./dev test` runs.
add_custom_target(quick_tests)
foreach(program conformance_cpu unit_tests scratch_test emulator_test opencl_test
    opencl_no_platform conformance_opencl distributed_test particle_offsets index_lines row_offsets
    running_total sample_cdf summed_area discounted_returns
    cell_list radix_pass sparse_product
    metal_tests c_tests cli_tests stress_test doc_samples process_tests conformance_openmp openmp_test)
  if(TARGET ${program})
    add_dependencies(quick_tests ${program})
  endif()
endforeach()

if(TARGET index_lines)
  upsweep_test(index_lines ${CMAKE_CURRENT_SOURCE_DIR}/index_lines_test.sh $<TARGET_FILE:index_lines>)
  upsweep_test(examples ${CMAKE_CURRENT_SOURCE_DIR}/examples_test.sh $<TARGET_FILE_DIR:index_lines>)
endif()

upsweep_test(version ${CMAKE_CURRENT_SOURCE_DIR}/version_test.sh ${CMAKE_CXX_COMPILER} ${PROJECT_VERSION})
upsweep_test(fetch ${CMAKE_CURRENT_SOURCE_DIR}/packages/fetch_test.sh ${CMAKE_COMMAND})
upsweep_test(includes ${CMAKE_CURRENT_SOURCE_DIR}/check_includes.sh)
set_tests_properties(version fetch includes PROPERTIES LABELS plain_only)
