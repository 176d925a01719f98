cmake_minimum_required(VERSION 4.4)
project(scale C)
set(CMAKE_C_STANDARD 23)

find_package(PkgConfig REQUIRED)
pkg_check_modules(portcompute REQUIRED IMPORTED_TARGET portcompute)

add_executable(scale scale.c)
target_link_libraries(scale PRIVATE PkgConfig::portcompute)

# The same, with the static library where one is installed.
find_library(portcompute_archive libportcompute.a HINTS ${portcompute_LIBDIR})
if(portcompute_archive)
    list(REMOVE_ITEM portcompute_STATIC_LIBRARIES portcompute)
    add_executable(scale_static scale.c)
    target_include_directories(scale_static PRIVATE ${portcompute_INCLUDE_DIRS})
    target_link_libraries(scale_static PRIVATE ${portcompute_archive} ${portcompute_STATIC_LIBRARIES})
endif()
