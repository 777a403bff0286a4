foreach(example IN ITEMS classifier ensemble series python_model)
    add_executable(example_${example} ${example}.cpp)
    target_link_libraries(example_${example} PRIVATE pydr::pydr)
    # They are small, and optimising would triple the time that they take to compile.
    target_compile_options(example_${example} PRIVATE -O0)
    add_test(NAME example_${example} COMMAND example_${example})
endforeach()

add_test(NAME save_iris COMMAND ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/save_iris.py)
set_tests_properties(save_iris PROPERTIES FIXTURES_SETUP iris)
set_tests_properties(example_python_model PROPERTIES FIXTURES_REQUIRED iris)
