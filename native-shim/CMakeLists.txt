cmake_minimum_required(VERSION 3.16)
project(native-shim C)

set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_INSTALL_MESSAGE NEVER)
add_compile_definitions(_GNU_SOURCE)
# Fortified headers would define the very functions that the shim wraps.
add_compile_options(-O2 -g -Wall -Wextra -Werror -U_FORTIFY_SOURCE)

file(GLOB shim_sources CONFIGURE_DEPENDS src/shim/*.c)
add_library(rocprof-sys-causal-shim SHARED ${shim_sources})
# Wrappers read their caller's frame pointer, cancellation unwinds through them, and programs pass them null pointers
# that the headers rule out.
target_compile_options(rocprof-sys-causal-shim PRIVATE -fvisibility=hidden -fno-omit-frame-pointer
                       -fasynchronous-unwind-tables -fno-delete-null-pointer-checks)
# Lazy binding would run the loader inside a signal handler.
target_link_options(rocprof-sys-causal-shim PRIVATE -Wl,-z,now,-z,defs,-z,nodelete,--as-needed,-Bsymbolic)

file(GLOB starter_sources CONFIGURE_DEPENDS src/starter/*.c)
add_executable(rocprof-sys-causal ${starter_sources})
target_link_options(rocprof-sys-causal PRIVATE -Wl,--wrap=__libc_start_main)

add_executable(self-check-workload src/tools/self_check_workload.c src/starter/old_glibc.c)
target_link_options(self-check-workload PRIVATE -Wl,--wrap=__libc_start_main)
target_link_libraries(self-check-workload PRIVATE pthread dl)

add_executable(layout-to-java src/tools/layout_to_java.c)

install(TARGETS rocprof-sys-causal DESTINATION bin)
install(TARGETS rocprof-sys-causal-shim self-check-workload DESTINATION lib/rocprof-sys-causal)
