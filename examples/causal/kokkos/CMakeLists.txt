# Builds on its own too, and needs nothing of the profiler's: cmake -S . -B build [-DCMAKE_PREFIX_PATH=KOKKOS]
cmake_minimum_required(VERSION 3.16)
project(causal-kokkos CXX)

# Debian's Kokkos is a part of Trilinos, whose CMake package names the wrong folder for the headers.
find_path(TRILINOS_KOKKOS_INCLUDE_DIR Kokkos_Core.hpp PATH_SUFFIXES trilinos)
find_library(TRILINOS_KOKKOS_LIBRARY trilinos_kokkoscore)
if(TRILINOS_KOKKOS_INCLUDE_DIR MATCHES "/trilinos$" AND TRILINOS_KOKKOS_LIBRARY)
  add_library(Kokkos::kokkos INTERFACE IMPORTED)
  target_include_directories(Kokkos::kokkos INTERFACE "${TRILINOS_KOKKOS_INCLUDE_DIR}")
  target_link_libraries(Kokkos::kokkos INTERFACE "${TRILINOS_KOKKOS_LIBRARY}")
else()
  find_package(Kokkos QUIET)
endif()
if(NOT TARGET Kokkos::kokkos)
  message(STATUS "causal-kokkos is left out: it needs Kokkos")
  return()
endif()

add_executable(causal-kokkos springs.cpp)
target_compile_options(causal-kokkos PRIVATE -O2 -g)
target_link_libraries(causal-kokkos PRIVATE Kokkos::kokkos)
