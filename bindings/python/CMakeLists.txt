find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module NumPy)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(upsweep_python NB_STATIC NB_SUPPRESS_WARNINGS NOMINSIZE FREE_THREADED
  src/module.cpp)
target_link_libraries(upsweep_python PRIVATE upsweep_c_objects Python::NumPy)
target_compile_features(upsweep_python PRIVATE cxx_std_20)
target_compile_definitions(upsweep_python PRIVATE
  NPY_NO_DEPRECATED_API=NPY_2_0_API_VERSION NPY_TARGET_VERSION=NPY_2_0_API_VERSION
  UPSWEEP_PYTHON_HAS_CUDA=$<BOOL:${UPSWEEP_C_CUDA}>)
upsweep_warnings(upsweep_python)

# Short calls never enter nanobind's library, so it is built for a short compile.
set(nanobind_library nanobind-static)
if(TARGET nanobind-static-ft)
  set(nanobind_library nanobind-static-ft)
endif()
set_target_properties(${nanobind_library} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(${nanobind_library} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)

# Another copy of Upsweep in the process must not be mixed with this one.
if(NOT APPLE)
  target_link_options(upsweep_python PRIVATE
    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/src/exports.map")
endif()

# Highway and oneTBB may be outside the loader's own path, as in a conda environment.
set(package ${CMAKE_CURRENT_BINARY_DIR}/upsweep)
set_target_properties(upsweep_python PROPERTIES
  OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH_USE_LINK_PATH ON)

if(SKBUILD AND TARGET upsweep_cli)
  get_target_property(command_sources upsweep_cli SOURCES)
  list(TRANSFORM command_sources PREPEND ${PROJECT_SOURCE_DIR}/cli/)
  add_library(upsweep_python_command STATIC ${command_sources})
  target_compile_definitions(upsweep_python_command PRIVATE main=upsweep_cli_main)
  target_link_libraries(upsweep_python_command PRIVATE upsweep_cli_parts upsweep_conformance CLI11::CLI11)
  target_sources(upsweep_python PRIVATE src/command.cpp)
  # The libraries go first. The linker keeps the first copy of an inline function, and the suite's
  # copies are barely optimised.
  target_link_libraries(upsweep_python PRIVATE upsweep $<TARGET_NAME_IF_EXISTS:upsweep_opencl>
    $<TARGET_NAME_IF_EXISTS:upsweep_metal> upsweep_python_command)
  if(NOT APPLE)
    target_link_options(upsweep_python PRIVATE LINKER:--as-needed)  # to load without libOpenCL
  endif()
endif()

if(SKBUILD)
  install(TARGETS upsweep_python LIBRARY DESTINATION upsweep COMPONENT python EXCLUDE_FROM_ALL)
  install(FILES _upsweep_command.py DESTINATION . COMPONENT python EXCLUDE_FROM_ALL)
else()
  # With these links, the package can be imported from the build directory.
  file(MAKE_DIRECTORY ${package})
  file(GLOB sources CONFIGURE_DEPENDS upsweep/*.py upsweep/*.pyi upsweep/py.typed
    upsweep/_libraries upsweep/_torch)
  foreach(source IN LISTS sources)
    cmake_path(GET source FILENAME name)
    file(CREATE_LINK ${source} ${package}/${name} SYMBOLIC)
  endforeach()
endif()
