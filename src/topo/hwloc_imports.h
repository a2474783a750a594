// What the private copy of hwloc gets in place of some of its imports: see cmake/libraries.cmake.
#pragma once

// Comes before any call into hwloc.
void hwloc_imports_prepare(void);
