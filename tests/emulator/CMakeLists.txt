find_package(Boost CONFIG QUIET COMPONENTS context)
if(NOT TARGET Boost::context OR NOT GTest_FOUND)
  upsweep_skipped_test(conformance.gpu_emulated "Boost.Context or GoogleTest was not found")
  return()
endif()

find_package(Threads REQUIRED)
add_library(gpu_emulator STATIC device.cpp streams.cpp)
set_target_properties(gpu_emulator PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(gpu_emulator PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(gpu_emulator PUBLIC upsweep::gpu Boost::context Threads::Threads)
target_compile_definitions(gpu_emulator PUBLIC
  UPSWEEP_GPU_PLATFORM_HEADER="tests/emulator/platform.hpp")
# Kernels view shared memory as several types, as GPU code does.
target_compile_options(gpu_emulator PUBLIC -fno-strict-aliasing)
upsweep_warnings(gpu_emulator)

upsweep_test_program(emulator_test emulator_test.cpp run_time_test.cpp)
target_link_libraries(emulator_test PRIVATE gpu_emulator GTest::gtest_main)
upsweep_test(emulator emulator_test)

if(sanitized)
  upsweep_skipped_test(conformance.gpu_emulated "its kernels compile too slowly with sanitizers")
  return()
endif()
upsweep_test_program(conformance_emulated ../gpu/conformance.cpp
  ${PROJECT_SOURCE_DIR}/conformance/runners/gpu.cpp)
target_link_libraries(conformance_emulated PRIVATE gpu_emulator)
upsweep_test(conformance.gpu_emulated conformance_emulated)
upsweep_test(conformance.gpu_emulated.large conformance_emulated large/ huge/bits/)
upsweep_test(gpu_pack ${PROJECT_SOURCE_DIR}/tests/gpu/pack/run_test.sh $<TARGET_FILE:conformance_emulated>)
upsweep_test(conformance.gpu_emulated.huge conformance_emulated huge/)
set_tests_properties(conformance.gpu_emulated.large conformance.gpu_emulated.huge
  PROPERTIES LABELS exhaustive COST 1000)
set_tests_properties(conformance.gpu_emulated gpu_pack PROPERTIES LABELS slow)
