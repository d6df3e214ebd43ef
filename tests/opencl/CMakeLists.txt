if(NOT TARGET upsweep_opencl OR NOT TARGET OpenCL::OpenCL OR NOT GTest_FOUND)
  upsweep_skipped_test(conformance.opencl "OpenCL is off, or it or GoogleTest was not found")
  return()
endif()

function(upsweep_opencl_program name source)
  upsweep_test_program(${name} ${source})
  target_link_libraries(${name} PRIVATE upsweep::opencl OpenCL::OpenCL)
endfunction()

# PoCL would otherwise build each kernel again for each size of launch.
function(upsweep_opencl_test name)
  upsweep_test(${name} ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT
    "POCL_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache;POCL_WORK_GROUP_SPECIALIZATION=0")
endfunction()

upsweep_opencl_program(opencl_test opencl_test.cpp)
target_link_libraries(opencl_test PRIVATE GTest::gtest_main)
upsweep_opencl_test(opencl opencl_test)

upsweep_opencl_program(opencl_no_platform no_platform.cpp)
if(APPLE)
  upsweep_skipped_test(opencl.no_platform "macOS always has one")
else()
  upsweep_test(opencl.no_platform opencl_no_platform)
  set_tests_properties(opencl.no_platform PROPERTIES PASS_REGULAR_EXPRESSION "no OpenCL platform; install"
    ENVIRONMENT OCL_ICD_VENDORS=${CMAKE_CURRENT_SOURCE_DIR})
endif()

upsweep_opencl_program(conformance_opencl conformance.cpp)
target_link_libraries(conformance_opencl PRIVATE upsweep_conformance)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  target_sources(conformance_opencl PRIVATE keep_buffers.cpp)
  target_link_libraries(conformance_opencl PRIVATE ${CMAKE_DL_LIBS})
endif()
# Nearly every case costs a build of its kernels, so `./dev test` takes what C cannot reach.
upsweep_opencl_test(conformance.opencl conformance_opencl --thin=3 pinned/ mapped/ "user/grouping of 24")
upsweep_opencl_test(conformance.opencl.whole conformance_opencl --thin=2)
set_tests_properties(conformance.opencl.whole PROPERTIES LABELS slow COST 1000)

# The kernels for GPUs, and pieces far smaller than any device needs. One type of each kind will do,
# since every further one costs a build.
set(kinds pinned/ order/ user/ axes/ segments/ fault/ pieces/ offsets/ into/ refusal/ compaction/
  recurrence/ "built-ins/int32 plus")
upsweep_opencl_test(conformance.opencl.host conformance_opencl --host --gpu-kernels --limit=600000 --thin=3 ${kinds})
upsweep_opencl_test(conformance.opencl.windows conformance_opencl --limit=40000 --thin=3 compaction/
  recurrence/axes recurrence/segments)
upsweep_opencl_test(conformance.opencl.least_able conformance_opencl --least-able --gpu-kernels
  pinned/ "special values/float" "built-ins/float" "search/float" halves/ "recurrence/float" "recurrence/the")
upsweep_opencl_test(conformance.opencl.huge conformance_opencl --host huge/byte)
set_tests_properties(conformance.opencl.huge PROPERTIES RESOURCE_LOCK memory)
set_tests_properties(conformance.opencl.least_able conformance.opencl.huge PROPERTIES LABELS slow)
set_tests_properties(conformance.opencl.host conformance.opencl.windows PROPERTIES LABELS exhaustive)
