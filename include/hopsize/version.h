/* The version of these headers. hopsize_version() gives the library's. */
#ifndef HOPSIZE_VERSION_H
#define HOPSIZE_VERSION_H

#define HOPSIZE_VERSION_MAJOR 0
#define HOPSIZE_VERSION_MINOR 1
#define HOPSIZE_VERSION_PATCH 0
#define HOPSIZE_VERSION "0.1.0"

#define HOPSIZE_VERSION_AT_LEAST(major, minor, patch)                                          \
  (HOPSIZE_VERSION_MAJOR * 1000000L + HOPSIZE_VERSION_MINOR * 1000L + HOPSIZE_VERSION_PATCH >= \
   (major)*1000000L + (minor)*1000L + (patch))

#endif
