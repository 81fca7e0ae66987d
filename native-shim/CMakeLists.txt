cmake_minimum_required(VERSION 3.16)
project(native-shim C)

set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_INSTALL_MESSAGE NEVER)
add_compile_definitions(_GNU_SOURCE)
# Fortified headers would define the very functions that the shim wraps.
add_compile_options(-O2 -g -Wall -Wextra -Werror -U_FORTIFY_SOURCE)

include_directories(src/shim)

file(GLOB_RECURSE shim_sources CONFIGURE_DEPENDS src/shim/*.c)
add_library(rocprof-sys-causal-shim SHARED ${shim_sources})
# Wrappers read their caller's frame pointer, cancellation unwinds through them, and programs pass them null pointers
# that the headers rule out.
target_compile_options(rocprof-sys-causal-shim PRIVATE -fvisibility=hidden -fno-omit-frame-pointer
                       -fasynchronous-unwind-tables -fno-delete-null-pointer-checks)
# It runs between two instructions of the program, before the vector registers have been saved.
set_source_files_properties(src/shim/points/hooks.c PROPERTIES COMPILE_OPTIONS -mgeneral-regs-only)
file(GLOB embedded_python CONFIGURE_DEPENDS src/shim/runtimes/python/*.py)
set_source_files_properties(src/shim/runtimes/python/points.c PROPERTIES OBJECT_DEPENDS "${embedded_python}")
# Lazy binding would run the loader inside a signal handler.
target_link_options(rocprof-sys-causal-shim PRIVATE -Wl,-z,now,-z,defs,-z,nodelete,--as-needed,-Bsymbolic
                    -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/src/shim/runtimes/private.map)

# Before 2.34 these parts of glibc are libraries of their own. The first installs a handler for the sample signal as it
# loads, which must come before ours, and Coz's header finds the profiler only if the second is there.
set(rest_of_glibc -Wl,--push-state,--no-as-needed,-l:libpthread.so.0,-l:libdl.so.2,--pop-state)
target_link_libraries(rocprof-sys-causal-shim PRIVATE ${rest_of_glibc})

# The driver's way to the shim's rules for what a stack counts for, and for what a seccomp filter allows.
add_library(rocprof-sys-causal-attribution MODULE src/shim/protocol/attribution.c src/shim/protocol/seccomp_filter.c)

find_program(JAVAC javac HINTS "$ENV{JAVA_HOME}/bin" NO_CMAKE_FIND_ROOT_PATH)
get_filename_component(javac_file "${JAVAC}" REALPATH)
get_filename_component(jdk_headers "${javac_file}/../../include" ABSOLUTE)
file(GLOB agent_sources CONFIGURE_DEPENDS src/agent/*.c)
add_library(rocprof-sys-causal-jvm MODULE ${agent_sources})
target_include_directories(rocprof-sys-causal-jvm SYSTEM PRIVATE "${jdk_headers}" "${jdk_headers}/linux")
# The JVM fixes the parameters of callbacks. Threads come through the shim, which every process with the agent has.
target_compile_options(rocprof-sys-causal-jvm PRIVATE -fvisibility=hidden -fno-omit-frame-pointer -Wno-unused-parameter)
target_link_options(rocprof-sys-causal-jvm PRIVATE -Wl,-z,now,-z,nodelete,--as-needed)
target_link_libraries(rocprof-sys-causal-jvm PRIVATE rocprof-sys-causal-shim)
set_target_properties(rocprof-sys-causal-jvm PROPERTIES SKIP_BUILD_RPATH ON)

file(GLOB starter_sources CONFIGURE_DEPENDS src/starter/*.c)
add_executable(rocprof-sys-causal ${starter_sources})
target_link_options(rocprof-sys-causal PRIVATE -Wl,--wrap=__libc_start_main)

add_executable(self-check-workload src/tools/self_check_workload.c src/starter/old_glibc.c)
target_link_options(self-check-workload PRIVATE -Wl,--wrap=__libc_start_main)
target_link_libraries(self-check-workload PRIVATE ${rest_of_glibc})

add_executable(layout-to-java src/tools/layout_to_java.c)

install(TARGETS rocprof-sys-causal DESTINATION bin)
install(TARGETS rocprof-sys-causal-shim rocprof-sys-causal-attribution rocprof-sys-causal-jvm self-check-workload
        DESTINATION lib/rocprof-sys-causal)
