set(public_headers $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

# For programs and modules that contain the library in place of loading it.
set(source ${PROJECT_SOURCE_DIR}/src)
set(upsweep_cuda_sources kernels_real.cu kernels_64_bit.cu kernels_32_bit.cu marks.cu
  kernels_complex.cu recurrence.cu selections.cu driver.cu)
list(TRANSFORM upsweep_cuda_sources PREPEND ${source}/cuda/)
add_library(upsweep_c_objects OBJECT src/translate.cpp src/upsweep.cpp
  ${source}/engine/arithmetic.cpp ${source}/engine/engine.cpp ${source}/engine/marks.cpp
  ${source}/engine/compaction.cpp ${source}/engine/extremes.cpp ${source}/engine/segments.cpp
  ${source}/engine/recurrence.cpp ${source}/engine/scanner.cpp ${source}/engine/serial.cpp
  ${source}/engine/codings.cpp ${source}/engine/wide_jobs.cpp ${source}/engine/wide_types.cpp
  ${source}/engine/types.cpp)
target_include_directories(upsweep_c_objects PUBLIC ${public_headers} PRIVATE ${source})
target_link_libraries(upsweep_c_objects PRIVATE upsweep)
target_compile_definitions(upsweep_c_objects PRIVATE UPSWEEP_VERSION="${PROJECT_VERSION}")
set_target_properties(upsweep_c_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
upsweep_warnings(upsweep_c_objects)
# As for the kernels. Nothing here gains from -O3, which would double the time to compile.
target_compile_options(upsweep_c_objects PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-fno-fast-math;\
-ffp-contract=off;-fno-strict-aliasing;-fno-lto;$<$<NOT:$<CONFIG:Debug>>:-O2>>")

if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  # GCC would copy layouts with string instructions, which are slow to start.
  set_source_files_properties(src/translate.cpp ${source}/engine/engine.cpp PROPERTIES
    COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-mstringop-strategy=libcall>)
endif()

if(TARGET upsweep_opencl)
  target_compile_definitions(upsweep_c_objects PRIVATE UPSWEEP_C_HAS_OPENCL)
  target_include_directories(upsweep_c_objects SYSTEM PRIVATE ${upsweep_opencl_headers})
  if(NOT TARGET OpenCL::OpenCL)
    target_link_libraries(upsweep_c_objects PRIVATE upsweep_opencl)
  elseif(APPLE OR BUILD_SHARED_LIBS)
    target_link_libraries(upsweep_c_objects PRIVATE upsweep_opencl OpenCL::OpenCL)
  else()
    # By its file, to leave out its link to libOpenCL.
    target_sources(upsweep_c_objects PRIVATE ${source}/device/opencl/loader.cpp)
    target_link_libraries(upsweep_c_objects PRIVATE $<TARGET_FILE:upsweep_opencl> ${CMAKE_DL_LIBS})
    add_dependencies(upsweep_c_objects upsweep_opencl)
  endif()
endif()

if(TARGET upsweep_metal)
  target_compile_definitions(upsweep_c_objects PRIVATE UPSWEEP_C_HAS_METAL)
  target_link_libraries(upsweep_c_objects PRIVATE upsweep_metal)
endif()

if(UPSWEEP_C_CUDA)
  # CMake links CUDA's run-time statically, and that opens the driver on first use.
  target_sources(upsweep_c_objects PRIVATE ${upsweep_cuda_sources})
  target_compile_definitions(upsweep_c_objects PRIVATE UPSWEEP_C_HAS_GPU)
  target_link_libraries(upsweep_c_objects PRIVATE upsweep::gpu)
  set_target_properties(upsweep_c_objects PROPERTIES CUDA_VISIBILITY_PRESET hidden)
  # Its host code only launches.
  target_compile_options(upsweep_c_objects PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-O1>)
endif()

add_library(upsweep_c SHARED)
add_library(upsweep::c ALIAS upsweep_c)
target_include_directories(upsweep_c PUBLIC ${public_headers})
target_link_libraries(upsweep_c PRIVATE upsweep_c_objects)
set_target_properties(upsweep_c PROPERTIES
  EXPORT_NAME c VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
if(APPLE)
  target_link_options(upsweep_c PRIVATE "LINKER:-exported_symbol,_upsweep_*")
else()
  target_link_options(upsweep_c PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
    target_link_options(upsweep_c PRIVATE LINKER:--no-undefined)
  endif()
endif()

install(TARGETS upsweep_c EXPORT upsweep-targets)
install(FILES include/upsweep/upsweep.h ${PROJECT_SOURCE_DIR}/include/upsweep/version.h
  DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/upsweep)
upsweep_install_pkg_config(upsweep.pc.in)

if(PROJECT_IS_TOP_LEVEL AND BUILD_TESTING)
  add_subdirectory(${PROJECT_SOURCE_DIR}/tests/c ${PROJECT_BINARY_DIR}/tests/c)
endif()
