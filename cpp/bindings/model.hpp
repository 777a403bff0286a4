// The methods that all classifiers have.
#pragma once

#include <pydr/description.hpp>

#include "convert.hpp"

namespace pydr::python {

/// Wraps a method that takes labelled rows and changes the model.
template <class Model>
auto change(void (Model::*method)(const Matrix&, const Targets&, const Execution&)) {
    return [method](Model& self, const py::handle& array, const Targets& targets,
                    std::size_t threads) {
        const Rows rows(array);
        released(threads,
                 [&](const Execution& execution) { (self.*method)(*rows, targets, execution); });
    };
}

template <class Model>
void bind_export(py::class_<Model>& model) {
    model
        .def("to_c",
             [](const Model& self, const std::string& name) {
                 return to_bytes(released(1, [&](const Execution&) { return self.to_c(name); }));
             })
        .def("export_c", [](const Model& self, const std::filesystem::path& path,
                            const std::string& name) {
            released(1, [&](const Execution& execution) { self.export_c(path, name, execution); });
        });
}

template <class Model, bool TakesRows = true>
py::class_<Model> bind_model(py::module_& module, const char* name) {
    py::class_<Model> model(module, name);
    model.def_property_readonly("features", [](const Model& self) { return self.features(); })
        .def("classes",
             [](const Model& self) {
                 return to_python(released(1, [&](const Execution&) { return self.classes(); }));
             })
        .def(
            "label_type", [](const Model& self) { return self.classes()->type; }, Unlocked())
        .def(
            "class_rows", [](const Model& self) { return self.class_rows(); }, Unlocked())
        .def(
            "rows", [](const Model& self) { return self.rows(); }, Unlocked())
        .def(
            "bytes", [](const Model& self) { return self.bytes(); }, Unlocked())
        .def(
            "description", [](const Model& self) { return self.description(); }, Unlocked())
        .def(
            "describe", [](Model& self, const Description& text) { self.describe(text); },
            Unlocked())
        .def("to_bytes", [](const Model& self, std::size_t threads) {
            return to_bytes(released(
                threads, [&](const Execution& execution) { return self.to_bytes(execution); }));
        });
    if constexpr (TakesRows) {
        model.def("predict", query(&Model::predict))
            .def("predict_proba", query(&Model::predict_proba));
    }
    return model;
}

} // namespace pydr::python
