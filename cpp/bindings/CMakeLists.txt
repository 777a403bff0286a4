find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

# NO_EXTRAS: link-time optimisation doubles the build and gains nothing on a header-only library.
pybind11_add_module(_core NO_EXTRAS module.cpp classifier.cpp ensemble.cpp series.cpp encoding.cpp
                    table.cpp)
target_link_libraries(_core PRIVATE pydr::pydr pydr_boost)
install(TARGETS _core DESTINATION .)
