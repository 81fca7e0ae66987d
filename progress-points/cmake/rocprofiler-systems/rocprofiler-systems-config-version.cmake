# Projects ask for a release of AMD's package, so this is the version of that interface, not of this product.
# The progress points are the same in all of 0.x and 1.x.
set(PACKAGE_VERSION 1.2.0)
if(PACKAGE_FIND_VERSION VERSION_LESS 2)
  set(PACKAGE_VERSION_COMPATIBLE TRUE)
endif()
if(PACKAGE_FIND_VERSION VERSION_EQUAL PACKAGE_VERSION)
  set(PACKAGE_VERSION_EXACT TRUE)
endif()
