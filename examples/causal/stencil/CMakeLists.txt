# Builds on its own too, and needs nothing of the profiler's: cmake -S . -B build
cmake_minimum_required(VERSION 3.16)
project(causal-stencil C)

find_package(MPI QUIET COMPONENTS C)
find_package(OpenMP QUIET COMPONENTS C)
if(NOT MPI_C_FOUND OR NOT OpenMP_C_FOUND)
  message(STATUS "causal-stencil is left out: it needs MPI and OpenMP")
  return()
endif()

add_executable(causal-stencil stencil.c)
target_compile_options(causal-stencil PRIVATE -O2 -g)
target_link_libraries(causal-stencil PRIVATE MPI::MPI_C OpenMP::OpenMP_C m)
