# A project that links to Heddle:
#
#     cmake -S . -B build -DCMAKE_PREFIX_PATH=WHERE_HEDDLE_IS && cmake --build build
cmake_minimum_required(VERSION 3.16)
project(Heat C)

find_package(Heddle 0.1 REQUIRED)
add_executable(heat ../heat.c)
target_link_libraries(heat PRIVATE Heddle::OpenMP)
