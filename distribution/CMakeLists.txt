cmake_minimum_required(VERSION 3.16)
project(distribution NONE)

get_filename_component(root "${PROJECT_SOURCE_DIR}" DIRECTORY)
set(scripts coz rocprof-sys-causal-plot rocprof-sys-causal-print rocprof-sys-causal-report)

foreach(script ${scripts})
  install(PROGRAMS commands/${script} DESTINATION bin)
endforeach()
install(FILES commands/java.sh DESTINATION lib/rocprof-sys-causal)
install(FILES commands/coz.1 DESTINATION share/man/man1)

# AMD's tests look for the validator here.
file(CREATE_LINK ../../bin/rocprof-sys-causal-print "${PROJECT_BINARY_DIR}/rocprof-sys-causal-print" SYMBOLIC)
install(FILES "${PROJECT_BINARY_DIR}/rocprof-sys-causal-print" DESTINATION libexec/rocprofiler-systems)

install(FILES modulefile.tcl DESTINATION share/modulefiles/rocprof-sys-causal RENAME ${PRODUCT_VERSION})
install(FILES "${root}/LICENSE" THIRD-PARTY DESTINATION share/doc/rocprof-sys-causal)
install(FILES "${root}/README.md" DESTINATION share/doc/rocprof-sys-causal OPTIONAL)
install(DIRECTORY "${root}/docs" DESTINATION share/doc/rocprof-sys-causal)

# The repository's bin/. The links are relative, so that a copy of the tree works.
file(MAKE_DIRECTORY "${root}/bin")
foreach(command rocprof-sys-causal ${scripts})
  file(RELATIVE_PATH staged "${root}/bin" "${CMAKE_INSTALL_PREFIX}/bin/${command}")
  file(CREATE_LINK "${staged}" "${root}/bin/${command}" SYMBOLIC)
endforeach()
