#%Module1.0
module-whatis "A causal profiler: what to optimise, and what it will gain"

# This file is share/modulefiles/rocprof-sys-causal/VERSION. Normalising a path below it resolves a link to it.
set prefix [file dirname [file normalize $ModulesCurrentModulefile/below]]
set prefix [file normalize $prefix/../../../..]

prepend-path PATH $prefix/bin
prepend-path MANPATH $prefix/share/man
prepend-path CMAKE_PREFIX_PATH $prefix
prepend-path PKG_CONFIG_PATH $prefix/lib/pkgconfig
prepend-path PYTHONPATH $prefix/lib/python/site-packages
