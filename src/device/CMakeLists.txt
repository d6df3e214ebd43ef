foreach(name numbers blocks lines tiled segments)
  file(READ kernels/${name}.cl ${name})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS kernels/${name}.cl)
endforeach()
configure_file(kernel_text.hpp.in kernel_text.hpp @ONLY)

find_package(Threads REQUIRED)
add_library(upsweep_opencl
  launcher.cpp lines.cpp segments.cpp source.cpp stage.cpp
  opencl/driver.cpp opencl/program.cpp opencl/queue.cpp opencl/runtime.cpp)
add_library(upsweep::opencl ALIAS upsweep_opencl)
target_compile_features(upsweep_opencl PUBLIC cxx_std_20)
target_include_directories(upsweep_opencl
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE ${PROJECT_SOURCE_DIR}/src ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(upsweep_opencl PRIVATE OpenCL::OpenCL Threads::Threads)
set_target_properties(upsweep_opencl PROPERTIES
  EXPORT_NAME opencl
  POSITION_INDEPENDENT_CODE ON
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
upsweep_warnings(upsweep_opencl)
# GCC 12 wrongly warns of an overlap when a literal is put before a temporary string.
target_compile_options(upsweep_opencl PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
