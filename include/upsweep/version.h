/* The release, for C and C++. CMake, pip and conda read these three lines too. */
#ifndef UPSWEEP_VERSION_H
#define UPSWEEP_VERSION_H

/* NOLINTBEGIN(modernize-macro-to-enum): they are for #if */
#define UPSWEEP_VERSION_MAJOR 0
#define UPSWEEP_VERSION_MINOR 2
#define UPSWEEP_VERSION_PATCH 0
/* NOLINTEND(modernize-macro-to-enum) */

#endif
