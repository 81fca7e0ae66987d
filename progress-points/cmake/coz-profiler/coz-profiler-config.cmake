# find_package(coz-profiler) gives coz::coz to link, and the command as coz::profiler.

if(NOT TARGET coz::coz)
  get_filename_component(_coz_prefix "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
  get_filename_component(_coz_prefix "${_coz_prefix}/../../.." ABSOLUTE)

  add_library(coz::coz SHARED IMPORTED)
  set_target_properties(coz::coz PROPERTIES
    IMPORTED_LOCATION "${_coz_prefix}/lib/libcoz.so"
    IMPORTED_SONAME libcoz.so
    INTERFACE_INCLUDE_DIRECTORIES "${_coz_prefix}/include"
    INTERFACE_LINK_LIBRARIES "${CMAKE_DL_LIBS}")

  add_executable(coz::profiler IMPORTED)
  set_target_properties(coz::profiler PROPERTIES IMPORTED_LOCATION "${_coz_prefix}/bin/coz")
  unset(_coz_prefix)
endif()
