if(NOT TARGET upsweep_mpi OR NOT GTest_FOUND)
  upsweep_skipped_test(mpi "MPI is off, or it or GoogleTest was not found")
  return()
endif()

# As ../misuse.cpp, with MPI's headers within reach.
string(JOIN ":" mpi_headers ${MPI_CXX_INCLUDE_DIRS})
file(STRINGS misuse.cpp misuses REGEX "defined\\(")
foreach(line IN LISTS misuses)
  string(REGEX MATCH "defined\\(([A-Z_]+)\\) +// (.*)" matched "${line}")
  string(TOLOWER misuse.mpi.${CMAKE_MATCH_1} name)
  upsweep_test(${name} ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_CXX_COMPILER}
    -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/misuse.cpp -DINCLUDE=${PROJECT_SOURCE_DIR}/include
    -DCASE=${CMAKE_MATCH_1} "-DWORDS=${CMAKE_MATCH_2}"
    -P ${PROJECT_SOURCE_DIR}/tests/expect_compile_error.cmake)
  set_tests_properties(${name} PROPERTIES LABELS plain_only
    ENVIRONMENT_MODIFICATION "CPATH=path_list_prepend:${mpi_headers}")
endforeach()

upsweep_test_program(mpi_session session.cpp)
target_link_libraries(mpi_session PRIVATE upsweep::mpi)
upsweep_test(mpi.session mpi_session)
set_tests_properties(mpi.session PROPERTIES LABELS slow)

# Under Open MPI's mpirun, another library's ranks would each run alone, and pass.
include(CheckCXXSymbolExists)
set(CMAKE_REQUIRED_LIBRARIES MPI::MPI_CXX)
check_cxx_symbol_exists(OPEN_MPI mpi.h UPSWEEP_HAS_OPEN_MPI)
if(NOT UPSWEEP_HAS_OPEN_MPI)
  upsweep_skipped_test(mpi "the tests start ranks with Open MPI, and another MPI was found")
  return()
endif()

function(upsweep_mpi_test name ranks program)
  upsweep_test(${name} ${CMAKE_CURRENT_SOURCE_DIR}/mpirun.sh ${ranks} $<TARGET_FILE:${program}> ${ARGN})
  set_tests_properties(${name} PROPERTIES PROCESSORS 2)
endfunction()

upsweep_test_program(distributed_test distributed_test.cpp)
target_link_libraries(distributed_test PRIVATE upsweep::mpi GTest::gtest)
upsweep_test_program(conformance_mpi conformance.cpp)
target_link_libraries(conformance_mpi PRIVATE upsweep::mpi)

foreach(ranks 1 2 3 4 7)
  upsweep_mpi_test(mpi.${ranks} ${ranks} distributed_test --gtest_brief=1)
  # Every rank works out every expected value, so only one run takes the longest lines.
  if(ranks EQUAL 3)
    upsweep_mpi_test(conformance.mpi.3 3 conformance_mpi 10000000)
  else()
    upsweep_mpi_test(conformance.mpi.${ranks} ${ranks} conformance_mpi 40000)
  endif()
  set_tests_properties(conformance.mpi.${ranks} PROPERTIES LABELS slow)
  if(TARGET particle_offsets)
    upsweep_mpi_test(particle_offsets.${ranks} ${ranks} particle_offsets)
    set_tests_properties(particle_offsets.${ranks} PROPERTIES PASS_REGULAR_EXPRESSION
      "117999352 particles of mass 11799936.0. cell 91 is")  # from NumPy, in the order
  endif()
endforeach()

if(TARGET gpu_emulator)
  upsweep_test_program(conformance_mpi_emulated conformance.cpp)
  target_link_libraries(conformance_mpi_emulated PRIVATE upsweep::mpi gpu_emulator)
  upsweep_mpi_test(conformance.mpi.gpu_emulated 3 conformance_mpi_emulated 70000)
  set_tests_properties(conformance.mpi.gpu_emulated PROPERTIES LABELS slow)
endif()
