foreach(example IN ITEMS classifier ensemble series python_model serve)
    add_executable(example_${example} ${example}.cpp)
    target_link_libraries(example_${example} PRIVATE pydr::pydr)
    # They are small, and optimising would triple the time that they take to compile.
    target_compile_options(example_${example} PRIVATE -O0)
    add_test(NAME example_${example} COMMAND example_${example})
endforeach()

add_test(NAME save_models COMMAND ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/save_models.py)
set_tests_properties(save_models PROPERTIES FIXTURES_SETUP models)
set_tests_properties(example_python_model example_serve PROPERTIES FIXTURES_REQUIRED models)
