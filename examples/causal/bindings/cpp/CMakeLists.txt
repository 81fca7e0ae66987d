cmake_minimum_required(VERSION 3.16)
project(batches CXX)

find_package(rocprofiler-systems REQUIRED COMPONENTS user)
add_executable(batches batches.cpp)
target_compile_options(batches PRIVATE -O2 -g)
target_link_libraries(batches PRIVATE rocprofiler-systems::rocprofiler-systems-user-library)
