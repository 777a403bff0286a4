cmake_minimum_required(VERSION 3.21)
project(pydr VERSION 0.1.0 LANGUAGES CXX)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
find_package(Threads REQUIRED)

add_library(pydr INTERFACE)
add_library(pydr::pydr ALIAS pydr)
target_compile_features(pydr INTERFACE cxx_std_17)
target_link_libraries(pydr INTERFACE Threads::Threads)
target_include_directories(pydr INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/cpp/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/pydr)
write_basic_package_version_file(pydrConfigVersion.cmake
    COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(DIRECTORY cpp/include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS pydr EXPORT pydrTargets)
install(EXPORT pydrTargets NAMESPACE pydr:: DESTINATION ${package_dir})
install(FILES cpp/cmake/pydrConfig.cmake ${PROJECT_BINARY_DIR}/pydrConfigVersion.cmake
    DESTINATION ${package_dir})

option(PYDR_TESTS "Build the C++ tests" OFF)
option(PYDR_EXAMPLES "With the tests, build and run the examples" OFF)
set(PYDR_SANITIZE "" CACHE STRING "Sanitizers for the tests, such as address,undefined")
if(SKBUILD OR PYDR_TESTS)
    include(cpp/cmake/Boost.cmake)
    # Fused multiply-adds round differently, so one seed would give another ensemble on Arm.
    add_compile_options(-ffp-contract=off)
endif()
if(SKBUILD)
    add_subdirectory(cpp/bindings)
endif()
if(PYDR_TESTS)
    enable_testing()
    add_compile_options(-Wall -Wextra -Werror)
    add_subdirectory(cpp/tests)
    if(PYDR_EXAMPLES)
        add_subdirectory(cpp/examples)
    endif()
endif()
