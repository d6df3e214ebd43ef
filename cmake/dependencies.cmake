# Finds the dependencies, or fetches them. Users of Highway and oneTBB link ${upsweep_highway} and
# ${upsweep_tbb}.
include(${CMAKE_CURRENT_LIST_DIR}/fetch.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/pins.cmake)

if(NOT UPSWEEP_FETCH MATCHES "^(MISSING|NEVER|ALWAYS)$")
  message(FATAL_ERROR "UPSWEEP_FETCH is '${UPSWEEP_FETCH}'; set it to MISSING, NEVER or ALWAYS")
endif()

macro(upsweep_find)
  if(NOT UPSWEEP_FETCH STREQUAL ALWAYS)
    find_package(${ARGN} QUIET)
  endif()
endmacro()

# upsweep_embed(NAMESPACE INCLUDE_DIRECTORY SOURCE...)
# Compiles a fetched library into objects for libupsweep to hold, so that it needs no installing.
# Its namespace is renamed, so that a program may link any other release of it too.
function(upsweep_embed namespace headers)
  set(target upsweep_${namespace})
  add_library(${target} INTERFACE)
  target_include_directories(${target} SYSTEM INTERFACE ${headers})
  target_compile_definitions(${target} INTERFACE ${namespace}=${target})
  add_library(${target}_objects OBJECT ${ARGN})
  target_link_libraries(${target}_objects PRIVATE ${target})
  target_compile_features(${target}_objects PRIVATE cxx_std_17)
  target_compile_options(${target}_objects PRIVATE -w -fno-lto)
  set_target_properties(${target}_objects PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF)
  set(upsweep_embedded ${upsweep_embedded} $<TARGET_OBJECTS:${target}_objects> PARENT_SCOPE)
endfunction()

set(upsweep_embedded "")
set(upsweep_system_packages "")  # by pkg-config's names

if(UPSWEEP_CPU)
  if(NOT TARGET hwy::hwy)
    upsweep_find(hwy 1.0.3 CONFIG)
  endif()
  if(TARGET hwy::hwy AND NOT UPSWEEP_FETCH STREQUAL ALWAYS)
    set(upsweep_highway hwy::hwy)
    list(APPEND upsweep_system_packages libhwy)
  else()
    upsweep_fetch(highway Highway REQUIRED)
    upsweep_embed(hwy ${upsweep_highway_source}
      ${upsweep_highway_source}/hwy/per_target.cc ${upsweep_highway_source}/hwy/targets.cc)
    target_compile_definitions(upsweep_hwy INTERFACE HWY_STATIC_DEFINE)
    set(upsweep_highway $<BUILD_INTERFACE:upsweep_hwy>)
  endif()

  if(NOT TARGET TBB::tbb)
    upsweep_find(TBB 2021 CONFIG)
  endif()
  if(TARGET TBB::tbb AND NOT UPSWEEP_FETCH STREQUAL ALWAYS)
    set(upsweep_tbb TBB::tbb)
    list(APPEND upsweep_system_packages tbb)
  else()
    upsweep_fetch(tbb oneTBB REQUIRED)
    file(GLOB tbb_sources ${upsweep_tbb_source}/src/tbb/*.cpp)
    list(FILTER tbb_sources EXCLUDE REGEX "/version[.]cpp$")  # its functions have no namespace
    upsweep_embed(tbb ${upsweep_tbb_source}/include ${tbb_sources})
    # As in oneTBB's own static build.
    target_compile_definitions(upsweep_tbb_objects PRIVATE __TBB_BUILD __TBB_DYNAMIC_LOAD_ENABLED=0
      __TBB_SOURCE_DIRECTLY_INCLUDED=1 $<$<PLATFORM_ID:Darwin>:_XOPEN_SOURCE>)
    target_compile_options(upsweep_tbb_objects PRIVATE -fwrapv -fno-delete-null-pointer-checks
      $<$<CXX_COMPILER_ID:GNU>:-flifetime-dse=1>)
    if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86|i.86|amd64" AND NOT CMAKE_OSX_ARCHITECTURES MATCHES arm64)
      target_compile_options(upsweep_tbb_objects PRIVATE -mrtm -mwaitpkg)
    endif()
    set(upsweep_tbb $<BUILD_INTERFACE:upsweep_tbb>)
  endif()
endif()

# The headers are enough: without OpenCL::OpenCL, the back end opens libOpenCL at run time.
set(upsweep_opencl_headers "")
if(UPSWEEP_OPENCL)
  if(APPLE)
    find_package(OpenCL QUIET)  # part of the system
  else()
    upsweep_find(OpenCL)
  endif()
  if(OpenCL_INCLUDE_DIR)
    set(upsweep_opencl_headers ${OpenCL_INCLUDE_DIR})
  elseif(NOT APPLE)
    upsweep_fetch(opencl_headers OpenCL-Headers)
    set(upsweep_opencl_headers ${upsweep_opencl_headers_source})
  endif()
endif()

if(UPSWEEP_CPU AND UPSWEEP_C AND UPSWEEP_CLI)
  upsweep_find(CLI11 2.1 CONFIG)
  if(NOT TARGET CLI11::CLI11)
    upsweep_fetch(cli11 CLI11)
    if(upsweep_cli11_source)
      add_library(CLI11::CLI11 INTERFACE IMPORTED)
      target_include_directories(CLI11::CLI11 INTERFACE ${upsweep_cli11_source}/include)
    endif()
  endif()
endif()
