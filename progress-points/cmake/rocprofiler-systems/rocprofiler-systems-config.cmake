# find_package(rocprofiler-systems COMPONENTS user)
#
# Components: user (the default), causal-api, and fortran. Each gives the target
# rocprofiler-systems::rocprofiler-systems-<component>-library; rocprofiler-systems::rocprofiler-systems is all of the
# requested ones.

get_filename_component(rocprofiler-systems_ROOT_DIR "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(rocprofiler-systems_ROOT_DIR "${rocprofiler-systems_ROOT_DIR}/../../.." ABSOLUTE)
set(rocprofiler-systems_INCLUDE_DIR "${rocprofiler-systems_ROOT_DIR}/include")
set(rocprofiler-systems_LIB_DIR "${rocprofiler-systems_ROOT_DIR}/lib")
set(rocprofiler-systems_LIBRARIES rocprofiler-systems::rocprofiler-systems)

function(_rocprofsys_import component)
  set(target rocprofiler-systems::rocprofiler-systems-${component}-library)
  if(NOT TARGET ${target})
    add_library(${target} SHARED IMPORTED)
    set_target_properties(${target} PROPERTIES
      IMPORTED_LOCATION "${rocprofiler-systems_LIB_DIR}/librocprof-sys-${component}.so.1"
      IMPORTED_SONAME librocprof-sys-${component}.so.1
      INTERFACE_INCLUDE_DIRECTORIES "${rocprofiler-systems_INCLUDE_DIR}")
  endif()
  set(rocprofiler-systems_${component}_FOUND TRUE PARENT_SCOPE)
endfunction()

# A compiled module suits one compiler only, so the project that uses it compiles it.
function(_rocprofsys_build_fortran)
  set(target rocprofiler-systems-fortran-library)
  set(modules "${CMAKE_CURRENT_BINARY_DIR}/rocprofsys-modules")
  if(NOT TARGET ${target})
    add_library(${target} STATIC EXCLUDE_FROM_ALL
      "${rocprofiler-systems_INCLUDE_DIR}/rocprofiler-systems/rocprofsys_causal.f90")
    set_target_properties(${target} PROPERTIES Fortran_MODULE_DIRECTORY "${modules}" POSITION_INDEPENDENT_CODE ON)
    target_include_directories(${target} INTERFACE "${modules}")
    target_link_libraries(${target} PUBLIC rocprofiler-systems::rocprofiler-systems-user-library)
    add_library(rocprofiler-systems::${target} ALIAS ${target})
  endif()
  set(rocprofiler-systems_fortran_FOUND TRUE PARENT_SCOPE)
endfunction()

_rocprofsys_import(user)
_rocprofsys_import(causal-api)
if(NOT TARGET rocprofiler-systems::rocprofiler-systems)
  add_library(rocprofiler-systems::rocprofiler-systems INTERFACE IMPORTED)
endif()

set(_rocprofsys_components ${rocprofiler-systems_FIND_COMPONENTS})
if(NOT _rocprofsys_components)
  set(_rocprofsys_components user)
endif()
foreach(_rocprofsys_component IN LISTS _rocprofsys_components)
  if(_rocprofsys_component STREQUAL "fortran" AND CMAKE_Fortran_COMPILER_LOADED)
    _rocprofsys_build_fortran()
  endif()
  if(rocprofiler-systems_${_rocprofsys_component}_FOUND)
    set_property(TARGET rocprofiler-systems::rocprofiler-systems APPEND PROPERTY INTERFACE_LINK_LIBRARIES
      rocprofiler-systems::rocprofiler-systems-${_rocprofsys_component}-library)
  elseif(rocprofiler-systems_FIND_REQUIRED_${_rocprofsys_component})
    set(rocprofiler-systems_FOUND FALSE)
    string(CONCAT rocprofiler-systems_NOT_FOUND_MESSAGE "There is no component '${_rocprofsys_component}'. "
      "Ask for user, causal-api, or (after enabling that language) fortran.")
  endif()
endforeach()
unset(_rocprofsys_components)
