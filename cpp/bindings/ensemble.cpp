#include <optional>
#include <pydr/ensemble.hpp>

#include "model.hpp"

namespace pydr::python {
namespace {

using RowWeights = std::optional<py::array_t<double, py::array::c_style>>;

/// Calls `learn(table, execution, weights)` without the GIL.
template <class Learn>
void with_weighted_rows(const py::handle& array, const RowWeights& weights, std::size_t threads,
                        const py::handle& progress, const Learn& learn) {
    const TableView rows(array);
    if (weights && static_cast<std::size_t>(weights->size()) != rows->rows()) {
        detail::fail("Found ", weights->size(), " sample weights for ", rows->rows(),
                     " rows. Pass one for each row.");
    }
    const double* values = weights ? weights->data() : nullptr;
    released(
        threads, [&](const Execution& execution) { learn(*rows, execution, values); }, progress);
}

void bind_options(py::module_& module) {
    py::class_<ClassWeights>(module, "ClassWeights")
        .def(py::init<bool, std::map<Label, double>>())
        .def_readonly("balanced", &ClassWeights::balanced)
        .def_readonly("by_label", &ClassWeights::by_label);
    py::class_<EnsembleOptions>(module, "EnsembleOptions")
        .def(py::init<std::size_t, std::size_t, std::uint64_t, ClassWeights,
                      std::vector<std::size_t>>())
        .def_readonly("views", &EnsembleOptions::views)
        .def_readonly("view_size", &EnsembleOptions::view_size)
        .def_readonly("seed", &EnsembleOptions::seed)
        .def_readonly("class_weights", &EnsembleOptions::class_weights)
        .def_readonly("categorical", &EnsembleOptions::categorical);
}

void bind_rounds(py::module_& module, py::class_<Ensemble>& ensemble) {
    using Fields = std::tuple<double, double, double, double, bool, bool>;
    module.def("sample_rows", sample_rows)
        .def("plan_rounds", [](std::uint64_t rows, std::uint64_t sampled, std::size_t parts) {
            std::vector<Fields> rounds;
            for (const auto& [first, last, start, stop, calibrates, is_first_sight] :
                 plan_rounds(rows, sampled, parts))
                rounds.emplace_back(first, last, start, stop, calibrates, is_first_sight);
            return rounds;
        });
    ensemble
        .def("begin_rounds",
             [](Ensemble& self, const py::handle& array, const Targets& targets,
                const RowWeights& weights, const std::vector<std::uint64_t>& class_rows,
                std::size_t threads, const py::handle& progress) {
                 with_weighted_rows(
                     array, weights, threads, progress,
                     [&](const Table& table, const Execution& execution, const double* values) {
                         self.begin_rounds(table, targets, class_rows, execution, values);
                     });
             })
        .def("learn_round",
             [](Ensemble& self, const py::handle& array, const Targets& targets,
                const RowWeights& weights, const Fields& fields, std::uint64_t seed,
                std::size_t threads) {
                 const Round round =
                     std::apply([](auto... field) { return Round{field...}; }, fields);
                 with_weighted_rows(
                     array, weights, threads, py::none(),
                     [&](const Table& table, const Execution& execution, const double* values) {
                         self.learn_round(table, targets, round, seed, execution, values);
                     });
             })
        .def("average",
             [](Ensemble& self, const Ensemble& other, double share, std::size_t threads) {
                 released(threads, [&](const Execution& execution) {
                     self.average(other, share, execution);
                 });
             });
}

void bind_schema(py::class_<Ensemble>& ensemble) {
    ensemble
        .def("kinds",
             [](const Ensemble& self) {
                 const py::str names[] = {to_string(Kind::number), to_string(Kind::category),
                                          to_string(Kind::date)};
                 py::list kinds;
                 for (const Kind kind : released(1, [&](const Execution&) { return self.kinds(); }))
                     kinds.append(names[static_cast<std::size_t>(kind)]);
                 return kinds;
             })
        .def(
            "levels",
            [](const Ensemble& self, std::size_t column) {
                std::vector<std::pair<std::optional<std::string>, std::uint64_t>> levels;
                for (auto& [text, rows] : self.levels(column))
                    levels.emplace_back(std::move(text), rows);
                return levels;
            },
            Unlocked())
        .def("knows", [](const Ensemble& self, std::size_t column, const py::handle& cells) {
            ColumnViews views;
            const Column viewed = views.view(cells);
            const auto known =
                released(1, [&](const Execution&) { return self.knows(column, viewed); });
            py::array_t<bool> found(static_cast<py::ssize_t>(known.size()));
            std::copy(known.begin(), known.end(), found.mutable_data());
            return found;
        });
}

} // namespace

void bind_ensemble(py::module_& module) {
    bind_options(module);
    auto ensemble = bind_model<Ensemble>(module, "Ensemble");
    ensemble.def(py::init<std::size_t, EnsembleOptions>())
        .def("options", &Ensemble::options, Unlocked())
        .def("fit",
             [](Ensemble& self, const py::handle& array, const Targets& targets,
                const RowWeights& weights, std::size_t threads, const py::handle& progress) {
                 with_weighted_rows(
                     array, weights, threads, progress,
                     [&](const Table& table, const Execution& execution, const double* values) {
                         self.fit(table, targets, execution, values);
                     });
             })
        .def("partial_fit",
             [](Ensemble& self, const py::handle& array, const Targets& targets,
                const RowWeights& weights, const ClassWeights& class_weights, std::size_t threads,
                const py::handle& progress) {
                 with_weighted_rows(
                     array, weights, threads, progress,
                     [&](const Table& table, const Execution& execution, const double* values) {
                         self.set_class_weights(class_weights);
                         self.partial_fit(table, targets, execution, values);
                     });
             })
        // A stream's usual call, which spares Python a second one to ask for the labels' type.
        .def("learn_if_same_type",
             [](Ensemble& self, const py::handle& array, const Targets& targets,
                const ClassWeights& class_weights) {
                 const TableView rows(array);
                 return released(1, [&](const Execution& execution) {
                     if (self.classes()->type != targets.type) return false;
                     self.set_class_weights(class_weights);
                     self.partial_fit(*rows, targets, execution);
                     return true;
                 });
             })
        .def("decision_function", query(&Ensemble::decision_function))
        .def("explain",
             [](const Ensemble& self, const py::handle& array, std::size_t threads) {
                 const TableView rows(array);
                 auto found = released(threads, [&](const Execution& execution) {
                     return self.explain(*rows, execution);
                 });
                 return py::make_tuple(
                     to_python(std::move(found.predictions)),
                     to_array<double>(std::move(found.probabilities), {rows->rows()}),
                     to_array<double>(std::move(found.bases), {rows->rows()}),
                     rows->sparse() != nullptr
                         ? py::cast(found.sparse_parts)
                         : to_array<double>(std::move(found.parts),
                                            {rows->rows(), rows->features()}));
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
    bind_schema(ensemble);
    bind_export(ensemble);
    bind_rounds(module, ensemble);
}

} // namespace pydr::python
