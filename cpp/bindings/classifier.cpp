#include <pydr/classifier.hpp>
#include <pydr/reference.hpp>

#include "model.hpp"

namespace pydr::python {
namespace {

auto change(void (Classifier::*method)(const Matrix&, const Targets&, const Execution&)) {
    return [method](Classifier& self, const py::handle& array, const Targets& targets,
                    std::size_t threads) {
        const Rows rows(array);
        released(threads,
                 [&](const Execution& execution) { (self.*method)(*rows, targets, execution); });
    };
}

void bind_reference(py::module_& module) {
    using Reference = BitvectorClassifier;
    py::class_<Reference>(module, "Bitvectors")
        .def(py::init([](const py::handle& array, const Targets& targets) {
            const Rows rows(array);
            return released(1, [&](const Execution& execution) {
                return Reference(*rows, targets, execution);
            });
        }))
        .def_property_readonly("bits", &Reference::bits)
        .def("classes", [](const Reference& self) { return to_python(self.classes()); })
        .def("bytes", &Reference::bytes)
        .def("vectors",
             [](const Reference& self) {
                 const auto& words = self.vectors();
                 const std::size_t classes = self.classes()->size();
                 return py::array_t<std::uint64_t>({classes, words.size() / classes}, words.data());
             })
        .def("predict", query(&Reference::predict))
        .def("class_scores", query(&Reference::class_scores));
}

} // namespace

void bind_classifier(py::module_& module) {
    using Unlocked = py::call_guard<py::gil_scoped_release>;
    bind_model<Classifier>(module, "Classifier")
        .def(py::init<std::size_t>(), Unlocked())
        .def_property(
            "weighting", [](const Classifier& self) { return static_cast<int>(self.weighting()); },
            [](Classifier& self, int code) {
                self.set_weighting(static_cast<Weighting>(code & 3));
            })
        .def("partial_fit", change(&Classifier::partial_fit))
        .def("forget", change(&Classifier::forget))
        .def("merge",
             [](Classifier& self, const Classifier& other, const std::string& label_type,
                std::size_t threads) {
                 released(threads, [&](const Execution& execution) {
                     self.merge(other, execution, label_type);
                 });
             })
        .def("class_scores", query(&Classifier::class_scores))
        .def("leave_one_out",
             [](const Classifier& self, const py::handle& array, const Targets& targets,
                std::size_t threads) {
                 const Rows rows(array);
                 return to_python(released(threads, [&](const Execution& execution) {
                     return self.leave_one_out(*rows, targets, execution);
                 }));
             })
        .def("sets", &Classifier::sets, Unlocked())
        .def("entries", &Classifier::entries, Unlocked())
        .def("to_bytes",
             [](const Classifier& self, std::size_t threads) {
                 return py::bytes(released(threads, [&](const Execution& execution) {
                     return self.to_bytes(execution);
                 }));
             })
        .def("save",
             [](const Classifier& self, const std::filesystem::path& path, std::size_t threads) {
                 released(threads, [&](const Execution& execution) { self.save(path, execution); });
             });
    bind_reference(module);
}

} // namespace pydr::python
