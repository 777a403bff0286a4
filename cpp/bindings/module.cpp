#include <pydr/pydr.hpp>

#include "convert.hpp"

namespace pydr::python {
namespace {

template <class T>
using Contiguous = py::array_t<T, py::array::c_style>;

void bind_errors(py::module_& module) {
    py::register_exception<Error>(module, "Error", PyExc_ValueError).attr("__module__") = "pydr";
    // NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 fixes the signature
    py::register_exception_translator([](std::exception_ptr thrown) {
        try {
            if (thrown) std::rethrow_exception(thrown);
        } catch (const FileError& error) {
            errno = error.number;
            PyErr_SetFromErrnoWithFilename(PyExc_OSError, error.path.c_str());
        } catch (const TooLarge& error) {
            PyErr_SetString(PyExc_MemoryError, error.what());
        } catch (const std::runtime_error&) {
            // pybind11 throws this when Python has no memory for an object.
            if (PyErr_ExceptionMatches(PyExc_MemoryError) == 0) throw;
        }
    });
}

void bind_labels(py::module_& module) {
    py::class_<Classes, std::shared_ptr<Classes>>(module, "Classes")
        .def_readonly("labels", &Classes::labels)
        .def_readonly("type", &Classes::type);

    py::class_<Targets>(module, "Targets")
        .def(py::init([](const Contiguous<std::int64_t>& values) {
            return Targets(values.data(), static_cast<std::size_t>(values.size()));
        }))
        .def(py::init([](std::vector<Label> labels, const Contiguous<std::uint32_t>& codes) {
            Targets targets;
            targets.labels = std::move(labels);
            targets.codes.assign(codes.data(), codes.data() + codes.size());
            return targets;
        }))
        .def("__len__", &Targets::rows)
        .def_property_readonly("distinct", [](const Targets& self) { return self.labels.size(); })
        .def_readonly("labels", &Targets::labels)
        .def_readwrite("declared", &Targets::declared)
        .def_readwrite("type", &Targets::type);

    py::class_<SourceTable>(module, "SourceTable")
        .def(py::init<>())
        .def_readwrite("target_position", &SourceTable::target_position)
        .def_readwrite("target_name", &SourceTable::target_name)
        .def_readwrite("dropped_positions", &SourceTable::dropped_positions)
        .def_readwrite("dropped_names", &SourceTable::dropped_names)
        .def_readwrite("weight_position", &SourceTable::weight_position)
        .def_readwrite("samples", &SourceTable::samples)
        .def_readwrite("sample_names", &SourceTable::sample_names);

    py::class_<Spelling>(module, "Spelling")
        .def_readwrite("date_orders", &Spelling::date_orders)
        .def_readwrite("delimiter", &Spelling::delimiter)
        .def_readwrite("decimal", &Spelling::decimal)
        .def_readwrite("groups_thousands", &Spelling::groups_thousands)
        .def_readwrite("first_index", &Spelling::first_index);

    py::class_<Description>(module, "Description")
        .def(py::init<>())
        .def_readwrite("feature_names", &Description::feature_names)
        .def_readwrite("names_are_text", &Description::names_are_text)
        .def_readwrite("notes", &Description::notes)
        .def_readwrite("source", &Description::source)
        .def_readwrite("spelling", &Description::spelling);
}

} // namespace
} // namespace pydr::python

PYBIND11_MODULE(_core, module) {
    using namespace pydr::python;
    bind_errors(module);
    bind_labels(module);
    bind_classifier(module);
    bind_table(module);
    bind_ensemble(module);
    bind_series(module);
    bind_encoding(module);
    module.attr("max_features") = pydr::max_features;
    module.def("kernel", pydr::kernel)
        .def("kernels", pydr::kernels)
        .def("available_cpus", pydr::available_cpus)
        .def("load",
             [](const std::filesystem::path& path, std::size_t threads) {
                 return released(threads, [&](const pydr::Execution& execution) {
                     return pydr::load(path, execution);
                 });
             })
        .def("from_bytes", [](std::string_view bytes, std::size_t threads) {
            return released(threads, [&](const pydr::Execution& execution) {
                return pydr::from_bytes(bytes, execution);
            });
        });
}
