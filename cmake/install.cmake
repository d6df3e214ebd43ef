set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/upsweep)

install(TARGETS upsweep_gpu EXPORT upsweep-targets)
if(UPSWEEP_CPU)
  install(TARGETS upsweep EXPORT upsweep-targets)
  get_target_property(UPSWEEP_LIBRARY_TYPE upsweep TYPE)
  if(UPSWEEP_LIBRARY_TYPE STREQUAL STATIC_LIBRARY)
    list(JOIN upsweep_system_packages " " pc_requires)
  endif()
  list(TRANSFORM CMAKE_DL_LIBS PREPEND "-l" OUTPUT_VARIABLE pc_libraries)
  string(APPEND pc_libraries " -pthread")
  upsweep_install_pkg_config(${CMAKE_CURRENT_LIST_DIR}/upsweep-cxx.pc.in)
endif()
if(TARGET upsweep_openmp)
  install(TARGETS upsweep_openmp EXPORT upsweep-targets)
endif()
if(TARGET upsweep_opencl)
  install(TARGETS upsweep_opencl EXPORT upsweep-targets)
  get_target_property(UPSWEEP_OPENCL_TYPE upsweep_opencl TYPE)
endif()
if(TARGET upsweep_metal)
  install(TARGETS upsweep_metal EXPORT upsweep-targets)
endif()
if(TARGET upsweep_mpi)
  install(TARGETS upsweep_mpi EXPORT upsweep-mpi-targets)
  install(EXPORT upsweep-mpi-targets NAMESPACE upsweep:: DESTINATION ${package_dir})
endif()
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/upsweep TYPE INCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC)
install(EXPORT upsweep-targets NAMESPACE upsweep:: DESTINATION ${package_dir})

configure_package_config_file(${CMAKE_CURRENT_LIST_DIR}/upsweep-config.cmake.in
  ${PROJECT_BINARY_DIR}/upsweep-config.cmake INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(${PROJECT_BINARY_DIR}/upsweep-config-version.cmake
  COMPATIBILITY AnyNewerVersion)
install(FILES
  ${CMAKE_CURRENT_LIST_DIR}/upsweep-cuda20.cmake
  ${PROJECT_BINARY_DIR}/upsweep-config.cmake
  ${PROJECT_BINARY_DIR}/upsweep-config-version.cmake
  DESTINATION ${package_dir})
