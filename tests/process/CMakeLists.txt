# Sanitizers have their own pthread_create and stacks.
if(sanitized OR NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  upsweep_skipped_test(process "it needs Linux and no sanitizer")
  return()
endif()

add_library(process_plugin MODULE plugin.cpp)
target_link_libraries(process_plugin PRIVATE upsweep::upsweep)
target_compile_options(process_plugin PRIVATE -O1 $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
add_executable(process_unload unload.cpp)
target_link_libraries(process_unload PRIVATE ${CMAKE_DL_LIBS})
upsweep_test(process.unload process_unload $<TARGET_FILE:process_plugin>)

upsweep_test_program(scarce_threads scarce_threads.cpp)
set_target_properties(scarce_threads PROPERTIES ENABLE_EXPORTS ON)
# With 7, the trial of threads passes and it is oneTBB that fails.
foreach(allowed 0 2 7)
  upsweep_test(process.threads_${allowed} scarce_threads ${allowed})
endforeach()

upsweep_test_program(process_limits limits.cpp)
upsweep_test(process.limits process_limits ${CMAKE_CURRENT_BINARY_DIR}/groups)
set_tests_properties(process.limits PROPERTIES ENVIRONMENT UPSWEEP_THREADS=1)

add_custom_target(process_tests DEPENDS process_plugin process_unload scarce_threads process_limits)
