foreach(file opencl.cl metal.msl numbers.cl blocks.cl lines.cl tiled.cl marks.cl segments.cl
    selections.cl steps.cl)
  cmake_path(GET file STEM name)
  file(READ kernels/${file} ${name})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS kernels/${file})
endforeach()
configure_file(kernel_text.hpp.in kernel_text.hpp @ONLY)

# The schedules are compiled once, and each vendor's library holds them.
add_library(upsweep_device OBJECT
  late_faults.cpp launcher.cpp lines.cpp marks.cpp probe.cpp segments.cpp selections.cpp
  expressions.cpp source.cpp stage.cpp)
target_compile_features(upsweep_device PRIVATE cxx_std_20)
target_include_directories(upsweep_device PRIVATE
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src ${CMAKE_CURRENT_BINARY_DIR})
set_target_properties(upsweep_device PROPERTIES POSITION_INDEPENDENT_CODE ON)
upsweep_warnings(upsweep_device)
# The probe's constants must keep their bits under a parent project's flags.
target_compile_options(upsweep_device PRIVATE -fno-fast-math)

find_package(Threads REQUIRED)
if(upsweep_opencl_headers)
  upsweep_library(upsweep_opencl opencl $<TARGET_OBJECTS:upsweep_device>
    opencl/driver.cpp opencl/faults.cpp opencl/program.cpp opencl/queue.cpp opencl/runtime.cpp)
  if(TARGET OpenCL::OpenCL)
    target_link_libraries(upsweep_opencl PRIVATE OpenCL::OpenCL)
  else()
    target_include_directories(upsweep_opencl SYSTEM PRIVATE ${upsweep_opencl_headers})
    target_sources(upsweep_opencl PRIVATE opencl/loader.cpp)
  endif()
  target_link_libraries(upsweep_opencl PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
endif()
if(UPSWEEP_METAL)
  upsweep_library(upsweep_metal metal $<TARGET_OBJECTS:upsweep_device>
    metal/api.cpp metal/driver.cpp metal/program.cpp metal/queue.cpp)
  target_link_libraries(upsweep_metal PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
endif()

# GCC 12 wrongly warns of an overlap when a literal is put before a temporary string.
foreach(target upsweep_device upsweep_opencl upsweep_metal)
  if(TARGET ${target})
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
  endif()
endforeach()
