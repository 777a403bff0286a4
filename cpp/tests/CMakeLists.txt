if(PYDR_SANITIZE)
    add_compile_options(-O1 -g1 -fsanitize=${PYDR_SANITIZE} -fno-sanitize-recover=all
        -D_GLIBCXX_ASSERTIONS)
    add_link_options(-fsanitize=${PYDR_SANITIZE})
    # Instrumented code misleads this warning inside std::variant. The release build keeps it.
    add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
endif()
link_libraries(pydr::pydr pydr_boost ${CMAKE_DL_LIBS})

file(GLOB suites CONFIGURE_DEPENDS test_*.cpp)
add_executable(pydr_tests main.cpp scarce_memory.cpp ${suites})
# Compiling the library takes most of the time, so it is done once.
set_target_properties(pydr_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_definitions(pydr_tests PRIVATE PYDR_FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures")

if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
    set(kernels neon plain)
else()
    set(kernels avx512 avx2 plain)
endif()
# ThreadSanitizer is slow, and has nothing to find in the other tests.
if(PYDR_SANITIZE STREQUAL thread)
    set(filter threads)
endif()
foreach(kernel IN LISTS kernels)
    add_test(NAME ${kernel} COMMAND pydr_tests ${filter})
    set_tests_properties(${kernel} PROPERTIES
        ENVIRONMENT PYDR_KERNEL=${kernel} SKIP_RETURN_CODE 77 TIMEOUT 300)
endforeach()

if(PYDR_SANITIZE AND CMAKE_CXX_COMPILER_ID STREQUAL Clang)
    add_executable(fuzz_load EXCLUDE_FROM_ALL fuzz_load.cpp)
    target_compile_options(fuzz_load PRIVATE -fsanitize=fuzzer)
    target_link_options(fuzz_load PRIVATE -fsanitize=fuzzer)
endif()
