# Installing and packaging. Nothing in the tree holds an absolute path to itself, so installing is
# copying, and the copy may be moved.
include(CMakePackageConfigHelpers)

set(tree ${PROJECT_BINARY_DIR})
configure_file(packaging/heddle.pc.in ${tree}/lib/pkgconfig/heddle.pc @ONLY)
configure_file(packaging/HeddleConfig.cmake ${tree}/lib/cmake/Heddle/HeddleConfig.cmake COPYONLY)
write_basic_package_version_file(${tree}/lib/cmake/Heddle/HeddleConfigVersion.cmake
                                 COMPATIBILITY SameMajorVersion)
configure_file(packaging/heddle.1.in ${tree}/share/man/man1/heddle.1 @ONLY)
configure_file(packaging/heddle.bash ${tree}/share/bash-completion/completions/heddle COPYONLY)
configure_file(packaging/heddle-gdb.py ${tree}/share/heddle/heddle-gdb.py COPYONLY)
file(CONFIGURE OUTPUT ${tree}/share/heddle/VERSION CONTENT "${PROJECT_VERSION}\n")
# `heddle enable` lends this copy of the Python package to an environment that has none.
file(GLOB python_files CONFIGURE_DEPENDS python/heddle/*.py)
foreach(file IN LISTS python_files)
  cmake_path(GET file FILENAME name)
  configure_file(${file} ${tree}/share/heddle/python/heddle/${name} COPYONLY)
endforeach()

# pip puts a wheel's scripts in the environment's bin/, and its data in the folder above.
if(SKBUILD)
  set(bin ${SKBUILD_SCRIPTS_DIR})
  set(top ${SKBUILD_DATA_DIR}/)
else()
  set(bin bin)
  set(top "")
endif()
function(heddle_install_tree bin top)
  install(TARGETS heddle DESTINATION ${bin})
  foreach(folder lib/heddle lib/pkgconfig lib/cmake/Heddle include/heddle share)
    install(DIRECTORY ${tree}/${folder}/ DESTINATION ${top}${folder} USE_SOURCE_PERMISSIONS
            PATTERN __pycache__ EXCLUDE)
  endforeach()
endfunction()
heddle_install_tree(${bin} "${top}")
# The Python package holds a tree of its own, since `pip install --target` drops a wheel's lib/.
if(SKBUILD)
  heddle_install_tree(heddle/tree/bin heddle/tree/)
endif()
# gdb loads this one by itself for the library of the Debian package.
install(FILES packaging/heddle-gdb.py DESTINATION ${top}share/gdb/auto-load/usr/lib/heddle
        RENAME libomp-heddle.so-gdb.py)
install(FILES LICENSE DESTINATION ${top}share/doc/heddle RENAME copyright)
install(FILES README.md DESTINATION ${top}share/doc/heddle OPTIONAL)
install(DIRECTORY docs examples DESTINATION ${top}share/doc/heddle PATTERN demo EXCLUDE)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Heddle project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "OpenMP runtime that replaces libgomp and libomp")
set(CPACK_PACKAGE_DESCRIPTION "\
Heddle runs OpenMP programs built by GCC, gfortran, clang or flang without
recompiling them. It leaves the system's own runtimes as they are.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The libraries in run/ need others by paths that begin with $ORIGIN, which dpkg-shlibdeps takes
# for the name of a folder.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/deb)
file(CREATE_LINK ${HEDDLE_LIB_DIR}/run ${PROJECT_BINARY_DIR}/deb/$ORIGIN SYMBOLIC)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${HEDDLE_LIB_DIR} ${PROJECT_BINARY_DIR}/deb)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "gcc, g++, gfortran, clang-22, clang-tools-22")
set(CPACK_SOURCE_GENERATOR "")
include(CPack)
