# Sets upsweep_release from the header, which must serve without CMake too.
set(version_header ${CMAKE_CURRENT_LIST_DIR}/../include/upsweep/version.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${version_header})
file(STRINGS ${version_header} upsweep_release REGEX "^#define UPSWEEP_VERSION_(MAJOR|MINOR|PATCH) ")
list(TRANSFORM upsweep_release REPLACE ".* " "")
list(JOIN upsweep_release . upsweep_release)
