# The target pydr_boost: the system's Boost headers, or else those of the boost-headers package.
find_package(Python REQUIRED COMPONENTS Interpreter)
execute_process(
    COMMAND ${Python_EXECUTABLE} -c "import boost_headers; print(boost_headers.__path__[0])"
    OUTPUT_VARIABLE boost_package OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_path(boost_include boost/multiprecision/cpp_int.hpp
    PATHS ${boost_package}/include NO_CACHE REQUIRED)
add_library(pydr_boost INTERFACE)
target_include_directories(pydr_boost SYSTEM INTERFACE ${boost_include})
