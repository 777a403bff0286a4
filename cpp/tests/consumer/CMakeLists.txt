# Someone else's project, which takes pydr from a source folder or from an installation.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)

if(PYDR_SOURCE)
    add_subdirectory(${PYDR_SOURCE} pydr)
else()
    find_package(pydr 0.1 REQUIRED)
endif()

add_executable(consumer ../../examples/classifier.cpp)
target_link_libraries(consumer PRIVATE pydr::pydr)
