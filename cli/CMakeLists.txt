if(TARGET CLI11::CLI11)
  # All that needs neither the library nor the suite, for the unit test to share.
  add_library(upsweep_cli_parts OBJECT input_file.cpp memory.cpp npy_header.cpp number_text.cpp
    output_file.cpp plan.cpp verify.cpp)
  target_include_directories(upsweep_cli_parts PUBLIC ${PROJECT_SOURCE_DIR}
    ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/bindings/c/include)
  target_compile_features(upsweep_cli_parts PUBLIC cxx_std_20)
  target_compile_definitions(upsweep_cli_parts PUBLIC _FILE_OFFSET_BITS=64)
  # Files, not these loops, set the pace, and higher levels take much longer over CLI11.
  target_compile_options(upsweep_cli_parts PUBLIC -fno-fast-math $<$<NOT:$<CONFIG:Debug>>:-O1>)
  upsweep_warnings(upsweep_cli_parts)

  add_executable(upsweep_cli commands.cpp compaction.cpp main.cpp pipeline.cpp)
  target_link_libraries(upsweep_cli PRIVATE
    upsweep_cli_parts upsweep_c_objects upsweep_conformance CLI11::CLI11)
  upsweep_warnings(upsweep_cli)
  set_target_properties(upsweep_cli PROPERTIES OUTPUT_NAME upsweep)
  if(NOT APPLE)
    # The C library's loader serves the suite too, so the command starts without libOpenCL.
    target_link_options(upsweep_cli PRIVATE LINKER:--as-needed)
  endif()
  if(BUILD_SHARED_LIBS)
    file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
    set_property(TARGET upsweep_cli APPEND PROPERTY
      INSTALL_RPATH $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>/${bin_to_lib})
  endif()
  if(NOT SKBUILD)  # the Python extension holds the command
    install(TARGETS upsweep_cli)
  endif()
else()
  message(STATUS "Skipping the command: CLI11 2.1 or later was neither found nor fetched")
endif()

if(PROJECT_IS_TOP_LEVEL AND BUILD_TESTING)
  add_subdirectory(../tests/cli ${PROJECT_BINARY_DIR}/tests/cli)
endif()
