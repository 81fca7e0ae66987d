# Builds the CMake project of the current folder in target/cmake, and installs it into the stage. Maven runs it:
#   cmake -DSTAGE=... -DPRODUCT_VERSION=... -P build.cmake
cmake_minimum_required(VERSION 3.16)
include("${CMAKE_CURRENT_LIST_DIR}/quietly.cmake")

set(source "${CMAKE_CURRENT_SOURCE_DIR}")
set(build "${source}/target/cmake")

# CMake refuses a cache that was made in another place, as it is in a copied or moved tree.
if(EXISTS "${build}/CMakeCache.txt")
  load_cache("${build}" READ_WITH_PREFIX cached_ CMAKE_HOME_DIRECTORY)
  if(NOT cached_CMAKE_HOME_DIRECTORY STREQUAL source)
    file(REMOVE_RECURSE "${build}")
  endif()
endif()

cmake_host_system_information(RESULT jobs QUERY NUMBER_OF_LOGICAL_CORES)
quietly("${CMAKE_COMMAND}" -S "${source}" -B "${build}" -DCMAKE_BUILD_TYPE=RelWithDebInfo
        -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "-DCMAKE_PREFIX_PATH=${STAGE}" "-DCMAKE_INSTALL_PREFIX=${STAGE}"
        "-DPRODUCT_VERSION=${PRODUCT_VERSION}")
quietly("${CMAKE_COMMAND}" --build "${build}" --parallel ${jobs})
quietly("${CMAKE_COMMAND}" --install "${build}")
