enable_language(C)
add_custom_target(c_tests)

# A sanitized library needs its run-time in the program.
string(REGEX MATCHALL "-fsanitize=[^ ]+" sanitizers "${CMAKE_CXX_FLAGS}")

function(upsweep_c_program name source)
  add_executable(${name} ${source})
  set_target_properties(${name} PROPERTIES C_STANDARD 99 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF)
  target_compile_options(${name} PRIVATE -O1 -ffp-contract=off -pedantic-errors -Wall -Wextra
    -Wshadow $<$<BOOL:${UPSWEEP_WERROR}>:-Werror>)
  target_link_options(${name} PRIVATE ${sanitizers})
  target_link_libraries(${name} PRIVATE m ${ARGN})
  add_dependencies(c_tests ${name})
endfunction()

function(upsweep_c_test name)
  add_test(NAME c.${name} COMMAND ${ARGN})
  set_tests_properties(c.${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900 ENVIRONMENT
    "POCL_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache;POCL_WORK_GROUP_SPECIALIZATION=0")
endfunction()

function(upsweep_c_skipped_test name reason)
  upsweep_c_test(${name} sh -c "echo 'skipped c.${name}: ${reason}' && exit 77")
endfunction()

upsweep_c_program(c_interface_test interface_test.c upsweep::c)
upsweep_c_test(interface c_interface_test)

add_executable(conformance_c conformance.cpp)
target_link_libraries(conformance_c PRIVATE upsweep_conformance_c upsweep::c)
upsweep_warnings(conformance_c)
add_dependencies(c_tests conformance_c)
upsweep_c_test(conformance.cpu conformance_c cpu 2)
upsweep_c_test(conformance.serial conformance_c serial 3 pinned/ accumulator/ refusal/ pieces/ segments/ search/
  compaction/ recurrence/)
upsweep_c_test(conformance.opencl conformance_c opencl 3 pinned/ refusal/ pieces/float "axes/float plus"
  "segments/float plus" recurrence/axes)
upsweep_c_test(conformance.gpu conformance_c gpu 1)
upsweep_c_test(conformance.cpu.large conformance_c cpu 1 large/ huge/)
upsweep_c_test(conformance.serial.whole conformance_c serial 3)
upsweep_c_test(conformance.opencl.whole conformance_c opencl 3)
set_tests_properties(c.conformance.cpu.large PROPERTIES RESOURCE_LOCK memory LABELS exhaustive)
set_tests_properties(c.conformance.serial.whole PROPERTIES LABELS exhaustive)
# Nearly all of its time goes on building the kernels that the run from C++ also checks.
set_tests_properties(c.conformance.opencl.whole PROPERTIES LABELS exhaustive)

# The suite names its types when it is compiled. This draws every mix of them at run time.
upsweep_c_program(c_sweep_test sweep_test.c upsweep::c)
upsweep_c_test(sweep.cpu c_sweep_test cpu 20000)
upsweep_c_test(sweep.serial c_sweep_test serial 5000)
upsweep_c_test(sweep.gpu c_sweep_test gpu 20000)
# Nearly every case costs a build of its kernels.
upsweep_c_test(sweep.opencl c_sweep_test opencl 10)
set_tests_properties(c.sweep.opencl PROPERTIES LABELS slow)

upsweep_c_program(c_gaps_test gaps_test.c upsweep::c)
upsweep_c_test(gaps.cpu c_gaps_test cpu 10000)
upsweep_c_test(gaps.gpu c_gaps_test gpu 10000)
upsweep_c_test(gaps.opencl c_gaps_test opencl 15)
upsweep_c_test(gaps.opencl.whole c_gaps_test opencl 400 15)
set_tests_properties(c.gaps.opencl PROPERTIES LABELS slow)
set_tests_properties(c.gaps.opencl.whole PROPERTIES LABELS exhaustive)

if(TARGET upsweep_opencl AND TARGET OpenCL::OpenCL)
  upsweep_c_program(c_opencl_test opencl_test.c upsweep::c OpenCL::OpenCL)
  upsweep_c_test(opencl c_opencl_test)
else()
  upsweep_c_skipped_test(opencl "OpenCL is off, or was not found")
endif()

if(CMAKE_SYSTEM_NAME STREQUAL Linux AND NOT sanitizers AND NOT BUILD_SHARED_LIBS)
  upsweep_c_test(installed ${CMAKE_CURRENT_SOURCE_DIR}/installed_test.sh ${CMAKE_COMMAND}
    ${CMAKE_C_COMPILER} ${PROJECT_BINARY_DIR}/bindings/c ${CMAKE_CURRENT_BINARY_DIR}/installed)
else()
  upsweep_c_skipped_test(installed "it needs a plain build on Linux")
endif()

# The gpu driver on the emulator. It is slow to compile, so it is built only by name. Julia's tests
# of device arrays load it too.
find_package(Boost CONFIG QUIET COMPONENTS context)
find_package(GTest CONFIG QUIET)
if(TARGET Boost::context AND GTest_FOUND AND NOT UPSWEEP_C_CUDA)
  set(source ${PROJECT_SOURCE_DIR}/bindings/c/src)
  set_source_files_properties(${upsweep_cuda_sources} PROPERTIES LANGUAGE CXX)
  add_library(c_emulated SHARED EXCLUDE_FROM_ALL ${upsweep_cuda_sources} ${source}/translate.cpp
    emulator_controls.cpp
    "$<FILTER:$<TARGET_OBJECTS:upsweep_c_objects>,EXCLUDE,/(loader|translate)[.]>")
  target_compile_definitions(c_emulated PRIVATE UPSWEEP_C_HAS_GPU)
  target_include_directories(c_emulated PUBLIC ${source}/../include PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_compile_options(c_emulated PRIVATE -O0)
  if(TARGET upsweep_metal)
    target_compile_definitions(c_emulated PRIVATE UPSWEEP_C_HAS_METAL)
    target_link_libraries(c_emulated PRIVATE upsweep::metal)
  endif()
  target_link_libraries(c_emulated PUBLIC gpu_emulator upsweep::upsweep)
  upsweep_warnings(c_emulated)
  foreach(name sweep gaps)
    add_executable(c_${name}_emulated EXCLUDE_FROM_ALL ${name}_test.c device_memory.cpp)
    target_compile_definitions(c_${name}_emulated PRIVATE DEVICE_MEMORY)
    target_link_libraries(c_${name}_emulated PRIVATE c_emulated)
  endforeach()
  add_executable(c_conformance_emulated EXCLUDE_FROM_ALL conformance.cpp)
  target_link_libraries(c_conformance_emulated PRIVATE upsweep_conformance_c c_emulated)
  foreach(test "sweep;3000" "gaps;900" "conformance;3")
    list(POP_FRONT test name)
    upsweep_c_test(${name}.gpu_emulated sh -c "test -x \"$0\" && exec \"$0\" gpu ${test}
      echo 'skipped c.${name}.gpu_emulated: ./dev c-gpu builds it' && exit 77"
      $<TARGET_FILE:c_${name}_emulated>)
    set_tests_properties(c.${name}.gpu_emulated PROPERTIES LABELS slow)
  endforeach()
else()
  upsweep_c_skipped_test(sweep.gpu_emulated "it needs Boost.Context, GoogleTest and no CUDA")
endif()
