# Packs the stage into a tarball and a Debian package, in target/ of the current folder. Maven runs it:
#   cmake -DSTAGE=... -DPRODUCT_VERSION=... -P package.cmake
cmake_minimum_required(VERSION 3.16)
include("${CMAKE_CURRENT_LIST_DIR}/quietly.cmake")

set(name rocprof-sys-causal)
set(target "${CMAKE_CURRENT_SOURCE_DIR}/target")
set(work "${target}/packages")
cmake_host_system_information(RESULT machine QUERY OS_PLATFORM)
file(REMOVE_RECURSE "${work}")

# A class-data archive suits only the JVM and the paths that made it.
set(tree ${name}-${PRODUCT_VERSION})
file(COPY "${STAGE}/" DESTINATION "${work}/${tree}" PATTERN *.jsa EXCLUDE PATTERN __pycache__ EXCLUDE)
quietly("${CMAKE_COMMAND}" -E tar czf "${target}/${tree}-linux-${machine}.tar.gz" ${tree} WORKING_DIRECTORY "${work}")

# The Debian package keeps that tree in /opt. It links all into /usr but what bears Coz's names, which Debian's
# coz-profiler owns there.
set(root "${work}/debian")
set(prefix /opt/${name})
file(MAKE_DIRECTORY "${root}/opt")
file(RENAME "${work}/${tree}" "${root}${prefix}")

function(link path installed)
  get_filename_component(folder "${root}${installed}" DIRECTORY)
  file(MAKE_DIRECTORY "${folder}")
  file(CREATE_LINK ${prefix}/${path} "${root}${installed}" SYMBOLIC)
endfunction()

foreach(pattern bin/rocprof* include/rocprof* lib/librocprof* lib/cmake/rocprof* lib/pkgconfig/rocprof*
        libexec/*/* share/java/* share/man/man1/rocprof* share/bash-completion/completions/rocprof*)
  file(GLOB paths RELATIVE "${root}${prefix}" "${root}${prefix}/${pattern}")
  foreach(path ${paths})
    link(${path} /usr/${path})
  endforeach()
endforeach()
file(GLOB completions RELATIVE "${STAGE}/share/zsh/site-functions" "${STAGE}/share/zsh/site-functions/_rocprof*")
foreach(completion ${completions})
  link(share/zsh/site-functions/${completion} /usr/share/zsh/vendor-completions/${completion})
endforeach()
link(lib/python/site-packages/rocprofsys /usr/lib/python3/dist-packages/rocprofsys)
link(share/doc/${name}/LICENSE /usr/share/doc/${name}/copyright)

string(REPLACE x86_64 amd64 architecture ${machine})
string(REPLACE aarch64 arm64 architecture ${architecture})
configure_file("${CMAKE_CURRENT_LIST_DIR}/debian.cmake.in" "${work}/debian.cmake" @ONLY)
quietly("${CMAKE_CPACK_COMMAND}" --config "${work}/debian.cmake" -B "${work}")
set(package ${name}_${PRODUCT_VERSION}_${architecture}.deb)
file(RENAME "${work}/${package}" "${target}/${package}")
file(REMOVE_RECURSE "${work}")
