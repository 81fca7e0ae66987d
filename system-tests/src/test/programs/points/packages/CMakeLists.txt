# Finds both packages as existing projects do.
cmake_minimum_required(VERSION 3.16)
project(packages C)

find_package(rocprofiler-systems 1.0 REQUIRED COMPONENTS causal-api OPTIONAL_COMPONENTS dl)
if(NOT rocprofiler-systems_causal-api_FOUND OR rocprofiler-systems_dl_FOUND)
  message(FATAL_ERROR "wrong components")
endif()
foreach(path "${rocprofiler-systems_INCLUDE_DIR}/rocprofiler-systems/causal.h"
             "${rocprofiler-systems_LIB_DIR}/librocprof-sys-user.so" "${rocprofiler-systems_ROOT_DIR}/bin/coz")
  if(NOT EXISTS "${path}")
    message(FATAL_ERROR "no ${path}")
  endif()
endforeach()
add_executable(macros ../macros.c)
target_link_libraries(macros PRIVATE ${rocprofiler-systems_LIBRARIES})

find_package(coz-profiler REQUIRED)
add_executable(coz_macros ../coz_macros.c)
target_link_libraries(coz_macros PRIVATE -Wl,--no-as-needed coz::coz)
add_custom_target(coz-command ALL COMMAND coz::profiler --help)
