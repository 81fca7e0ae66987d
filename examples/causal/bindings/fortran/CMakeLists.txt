cmake_minimum_required(VERSION 3.16)
project(batches Fortran)

find_package(rocprofiler-systems REQUIRED COMPONENTS fortran)
add_executable(batches batches.f90)
target_compile_options(batches PRIVATE -O2 -g)
target_link_libraries(batches PRIVATE rocprofiler-systems::rocprofiler-systems-fortran-library)
