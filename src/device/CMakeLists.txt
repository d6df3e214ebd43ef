foreach(name numbers blocks lines tiled segments)
  file(READ kernels/${name}.cl ${name})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS kernels/${name}.cl)
endforeach()
configure_file(kernel_text.hpp.in kernel_text.hpp @ONLY)

find_package(Threads REQUIRED)
upsweep_library(upsweep_opencl opencl
  launcher.cpp lines.cpp segments.cpp source.cpp stage.cpp
  opencl/driver.cpp opencl/faults.cpp opencl/program.cpp opencl/queue.cpp opencl/runtime.cpp)
target_include_directories(upsweep_opencl PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(upsweep_opencl PRIVATE OpenCL::OpenCL Threads::Threads ${CMAKE_DL_LIBS})
# GCC 12 wrongly warns of an overlap when a literal is put before a temporary string.
target_compile_options(upsweep_opencl PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
