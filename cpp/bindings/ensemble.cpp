#include <optional>
#include <pydr/ensemble.hpp>

#include "model.hpp"

namespace pydr::python {
namespace {

using RowWeights = std::optional<py::array_t<double, py::array::c_style>>;

auto learn(void (Ensemble::*method)(const Matrix&, const Targets&, const Execution&,
                                    const double*)) {
    return [method](Ensemble& self, const py::handle& array, const Targets& targets,
                    const RowWeights& weights, std::size_t threads) {
        const Rows rows(array);
        if (weights && static_cast<std::size_t>(weights->size()) != rows->rows()) {
            detail::fail("Found ", weights->size(), " sample weights for ", rows->rows(),
                         " rows. Pass one for each row.");
        }
        const double* values = weights ? weights->data() : nullptr;
        released(threads, [&](const Execution& execution) {
            (self.*method)(*rows, targets, execution, values);
        });
    };
}

void bind_options(py::module_& module) {
    py::class_<ClassWeights>(module, "ClassWeights")
        .def(py::init<bool, std::map<Label, double>>())
        .def_readonly("balanced", &ClassWeights::balanced)
        .def_readonly("by_label", &ClassWeights::by_label);
    py::class_<EnsembleOptions>(module, "EnsembleOptions")
        .def(py::init<std::size_t, std::size_t, std::uint64_t, ClassWeights>())
        .def_readonly("views", &EnsembleOptions::views)
        .def_readonly("view_size", &EnsembleOptions::view_size)
        .def_readonly("seed", &EnsembleOptions::seed)
        .def_readonly("class_weights", &EnsembleOptions::class_weights);
}

void bind_rounds(py::class_<Ensemble>& ensemble) {
    ensemble.def("rounds", &Ensemble::rounds, Unlocked())
        .def("begin_rounds",
             [](Ensemble& self, const py::handle& array, const Targets& targets,
                const std::vector<std::uint64_t>& class_rows, std::size_t threads) {
                 const Rows rows(array);
                 released(threads, [&](const Execution& execution) {
                     self.begin_rounds(*rows, targets, class_rows, execution);
                 });
             })
        .def("learn_round",
             [](Ensemble& self, const py::handle& array, const Targets& targets, double start,
                double stop, std::uint64_t seed, std::size_t threads) {
                 const Rows rows(array);
                 released(threads, [&](const Execution& execution) {
                     self.learn_round(*rows, targets, start, stop, seed, execution);
                 });
             })
        .def("average",
             [](Ensemble& self, const Ensemble& other, double share, std::size_t threads) {
                 released(threads, [&](const Execution& execution) {
                     self.average(other, share, execution);
                 });
             })
        .def("calibrate", change(&Ensemble::calibrate));
}

} // namespace

void bind_ensemble(py::module_& module) {
    bind_options(module);
    auto ensemble = bind_model<Ensemble>(module, "Ensemble");
    ensemble.def(py::init<std::size_t, EnsembleOptions>())
        .def("options", &Ensemble::options, Unlocked())
        .def("set_class_weights", &Ensemble::set_class_weights, Unlocked())
        .def("fit", learn(&Ensemble::fit))
        .def("partial_fit", learn(&Ensemble::partial_fit))
        .def("decision_function", query(&Ensemble::decision_function))
        .def("explain",
             [](const Ensemble& self, const py::handle& array, std::size_t threads) {
                 const Rows rows(array);
                 auto found = released(threads, [&](const Execution& execution) {
                     return self.explain(*rows, execution);
                 });
                 return py::make_tuple(
                     to_python(std::move(found.predictions))[1],
                     to_array<double>(std::move(found.bases), {rows->rows()}),
                     to_array<double>(std::move(found.parts), {rows->rows(), rows->features()}));
             })
        .def("importances", &Ensemble::importances, Unlocked())
        .def("views", &Ensemble::views, Unlocked())
        .def("view_size", &Ensemble::view_size, Unlocked())
        .def("sets", &Ensemble::sets, Unlocked())
        .def("save", [](const Ensemble& self, const std::filesystem::path& path, bool predict_only,
                        std::size_t threads) {
            released(threads,
                     [&](const Execution& execution) { self.save(path, execution, predict_only); });
        });
    bind_rounds(ensemble);
}

} // namespace pydr::python
