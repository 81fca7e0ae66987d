cmake_minimum_required(VERSION 3.16)
project(progress-points C)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-Wall -Wextra -Werror)

# Both libraries export both generations' functions, so that causal.h works with either one.
add_library(interface OBJECT src/profiler.c src/user.c src/causal_api.c)
target_include_directories(interface PRIVATE include)
foreach(library rocprof-sys-user rocprof-sys-causal-api)
  add_library(${library} SHARED $<TARGET_OBJECTS:interface>)
  set_target_properties(${library} PROPERTIES SOVERSION 1)
endforeach()
add_library(coz SHARED src/coz.c)

# The launcher adds compat/ to the program's library path, for binaries that were linked against AMD's tool or Coz.
set(links ${PROJECT_BINARY_DIR}/links)
set(compat ${links}/rocprof-sys-causal/compat)
file(MAKE_DIRECTORY ${compat})
file(CREATE_LINK librocprof-sys-user.so.1 ${links}/librocprof-sys-user.so.0.1 SYMBOLIC)
foreach(soname librocprof-sys-user.so.1 librocprof-sys-user.so.0.1 librocprof-sys-causal-api.so.1 libcoz.so)
  file(CREATE_LINK ../../${soname} ${compat}/${soname} SYMBOLIC)
endforeach()

function(install_pkg_config NAME DESCRIPTION LIBS)
  configure_file(pkgconfig/library.pc.in ${NAME}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${NAME}.pc DESTINATION lib/pkgconfig)
endfunction()
foreach(library rocprof-sys-user rocprof-sys-causal-api)
  install_pkg_config(${library} "Progress points for rocprof-sys-causal"
                     "-L\${libdir} -Wl,-rpath,\${libdir} -l${library}")
endforeach()
install_pkg_config(coz-profiler "Progress points with the interface of Coz" -ldl)

install(TARGETS rocprof-sys-user rocprof-sys-causal-api coz DESTINATION lib)
install(DIRECTORY ${links}/ cmake DESTINATION lib)
install(DIRECTORY include DESTINATION .)
install(FILES fortran/src/rocprofsys_causal.f90 DESTINATION include/rocprofiler-systems)
install(DIRECTORY python/rocprofsys DESTINATION lib/python/site-packages PATTERN __pycache__ EXCLUDE)
install(FILES rust/Cargo.toml DESTINATION share/rocprof-sys-causal/rust)
install(DIRECTORY rust/src DESTINATION share/rocprof-sys-causal/rust)
install(DIRECTORY go DESTINATION share/rocprof-sys-causal)
# Maven packages the jar before it runs this build.
install(FILES target/progress-points-${PRODUCT_VERSION}.jar DESTINATION share/java
        RENAME rocprof-sys-causal-progress.jar OPTIONAL)
