if(NOT TARGET upsweep_openmp OR sanitized)
  upsweep_skipped_test(conformance.openmp "it needs OpenMP and no sanitizer")
  return()
endif()

upsweep_test_program(conformance_openmp conformance.cpp)
target_link_libraries(conformance_openmp PRIVATE upsweep_conformance_cpu upsweep::openmp)
upsweep_test(conformance.openmp.pinned conformance_openmp pinned/ fault/ order/)
upsweep_test(conformance.openmp conformance_openmp)
upsweep_test(conformance.openmp.large conformance_openmp large/)
set_tests_properties(conformance.openmp conformance.openmp.large PROPERTIES LABELS slow)
# Three threads on fewer cores must not spin.
set_tests_properties(conformance.openmp.pinned conformance.openmp conformance.openmp.large
  PROPERTIES ENVIRONMENT "OMP_NUM_THREADS=3;OMP_WAIT_POLICY=passive")

if(GTest_FOUND)
  upsweep_test_program(openmp_test openmp_test.cpp)
  target_link_libraries(openmp_test PRIVATE GTest::gtest_main upsweep::openmp)
  upsweep_test(openmp openmp_test)
  set_tests_properties(openmp PROPERTIES ENVIRONMENT "OMP_NUM_THREADS=3;OMP_PROC_BIND=true")
else()
  upsweep_skipped_test(openmp "GoogleTest was not found")
endif()
