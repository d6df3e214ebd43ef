# Downloads Debian's copy of each pinned archive to FOLDER, for builds that have no network.
cmake_minimum_required(VERSION 3.22)
include(${CMAKE_CURRENT_LIST_DIR}/../../cmake/fetch.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/../../cmake/pins.cmake)

foreach(name IN LISTS upsweep_pinned)
  list(SUBLIST upsweep_${name}_pins 2 2 debian)
  upsweep_archive(archive ${FOLDER} ${debian})
  if(NOT archive)
    message(FATAL_ERROR "There is no archive of ${name}")
  endif()
endforeach()
