upsweep_test_program(stress_test stress_test.cpp ../allocator.cpp)
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=thread")
  target_sources(stress_test PRIVATE plain_threads.cpp)
  target_compile_definitions(stress_test PRIVATE UPSWEEP_TEST_PLAIN_THREADS)
endif()
upsweep_test(stress stress_test)

if(TARGET upsweep_openmp AND NOT sanitized)
  add_executable(public_headers public_headers.cpp)
  target_link_libraries(public_headers PRIVATE upsweep::openmp)
  target_compile_options(public_headers PRIVATE -O2)
  upsweep_warnings(public_headers)
  upsweep_test(public_headers public_headers)
  set_tests_properties(public_headers PROPERTIES LABELS slow)
endif()

upsweep_test(misuse.cxx17 sh -c "'${CMAKE_CXX_COMPILER}' -std=c++17 -fsyntax-only -x c++ \
  '-I${PROJECT_SOURCE_DIR}/include' -include upsweep/upsweep.hpp /dev/null 2>&1 | grep -c error: | grep -x 1")
