# lib/heddle/run: what `heddle run` preloads, and the folder that it puts on LD_LIBRARY_PATH.
set(folder ${HEDDLE_LIB_DIR}/run)
set(all_versions LINKER:--version-script=${HEDDLE_VERSION_SCRIPT})
configure_file(ahead-of-libasan.txt ${folder}/ahead-of-libasan.so/README COPYONLY)

# Linking to the target path-to-NAME makes a library need lib/heddle/NAME by its path, since a stub
# answers to the name.
foreach(name libomp-heddle.so libomptarget.so.heddle)
  heddle_bare_library(path-to-${name} path-to-${name} . SONAME $ORIGIN/../${name}
                      OPTIONS -nostdlib)
endforeach()

heddle_bare_library(heddle-swap libutil.heddle.so ${folder} SONAME libutil.heddle.so
  SOURCES aliases.c displace.c elf_file.c names.c needs.c prepare.c ../../os/linux/split_glibc.c
  NEEDS path-to-libomp-heddle.so heddle_old_glibc OPTIONS LINKER:-z,nodelete)
set_target_properties(heddle-swap PROPERTIES INSTALL_RPATH $ORIGIN/..)
set_source_files_properties(names.c PROPERTIES COMPILE_OPTIONS -ffreestanding)

heddle_bare_library(heddle-preload heddle-preload.so ${folder} SOURCES preload.c
                    OPTIONS -nostdlib LINKER:-z,initfirst,-z,lazy)
target_compile_options(heddle-preload PRIVATE -O2 -fno-stack-protector -fno-sanitize=all)

# With this stub, a program that was linked to another Heddle gets this one.
heddle_stub(run-libomp-heddle.so stub-libomp-heddle.so ${folder} SONAME libomp-heddle.so
            NEEDS heddle-swap OPTIONS ${all_versions})

# A child that sets its own LD_PRELOAD finds the stubs through LD_LIBRARY_PATH. They lie in folders
# that glibc searches and musl does not: the first until glibc 2.36, and the second since 2.33.
set(glibc_only tls glibc-hwcaps/x86-64-v2)
foreach(name IN LISTS HEDDLE_RUNTIME_NAMES)
  heddle_stub(run-${name} stub-${name} ${folder} SONAME ${name} NEEDS heddle-swap
              OPTIONS ${all_versions})
  # In a wheel the links are copies, which must find the rest from where they lie.
  set_target_properties(run-${name} PROPERTIES INSTALL_RPATH "$ORIGIN;$ORIGIN/..;$ORIGIN/../..")
  foreach(subfolder IN LISTS glibc_only)
    file(MAKE_DIRECTORY ${folder}/${subfolder})
    file(RELATIVE_PATH stub ${folder}/${subfolder} ${folder}/stub-${name})
    file(CREATE_LINK ${stub} ${folder}/${subfolder}/${name} SYMBOLIC)
  endforeach()
endforeach()

# Only programs that were built for Heddle's offload library get it. Others keep their own.
heddle_stub(run-libomptarget libomptarget.so.heddle ${folder} NEEDS path-to-libomptarget.so.heddle
            OPTIONS LINKER:--version-script=${PROJECT_SOURCE_DIR}/src/offload/versions.map)
add_dependencies(runtime heddle-preload)
