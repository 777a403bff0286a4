#include <pydr/classifier.hpp>
#include <pydr/reference.hpp>

#include "model.hpp"

namespace pydr::python {
namespace {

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

/// `keys` stand for the classes, by column.
py::tuple as_tuple(const Explanation& row, const py::tuple& keys) {
    py::list sets;
    for (const Explanation::Set& set : row.sets) {
        const py::dict seen;
        for (std::size_t i = set.begin; i < set.end; ++i) {
            seen[keys[row.sightings[i].column]] = row.sightings[i].rows;
        }
        sets.append(py::make_tuple(set.level, seen, set.points, set.runner_up_points));
    }
    return py::make_tuple(row.prediction, row.runner_up, static_cast<int>(row.decision), row.scores,
                          row.order, sets, row.reasons);
}

void bind_inspection(py::module_& module) {
    const auto classes = [](const auto& result) { return to_python(result.classes); };
    py::class_<Explanations>(module, "Explanations")
        .def_property_readonly("classes", [=](const Explanations& self) { return classes(self); })
        .def("__len__", &Explanations::size)
        .def("row", [](const Explanations& self, std::size_t row, const py::tuple& keys) {
            return as_tuple(self.rows.at(row), keys);
        });
    py::class_<LevelStatistics>(module, "LevelStatistics")
        .def_readonly("sets", &LevelStatistics::sets)
        .def_readonly("entries", &LevelStatistics::entries)
        .def_readonly("commonest_rows", &LevelStatistics::commonest_rows)
        .def_readonly("unseen_rows", &LevelStatistics::unseen_rows)
        .def_readonly("own_class_rows", &LevelStatistics::own_class_rows)
        .def_readonly("every_class_rows", &LevelStatistics::every_class_rows);
    py::class_<Statistics>(module, "Statistics")
        .def_property_readonly("classes", [=](const Statistics& self) { return classes(self); })
        .def_readonly("class_rows", &Statistics::class_rows)
        .def_readonly("bytes", &Statistics::bytes)
        .def_readonly("levels", &Statistics::levels)
        .def_readonly("importances", &Statistics::importances)
        .def_readonly("compared", &Statistics::compared)
        .def_readonly("hits", &Statistics::hits)
        .def_readonly("overlap", &Statistics::overlap);
}

template <class Result>
auto survey(Result (Classifier::*method)(const Execution&) const) {
    return [method](const Classifier& self, std::size_t threads) {
        return released(threads,
                        [&](const Execution& execution) { return (self.*method)(execution); });
    };
}

} // namespace

void bind_classifier(py::module_& module) {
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
        .def("explain",
             [](const Classifier& self, const py::handle& array, std::size_t threads) {
                 const Rows rows(array);
                 return released(threads, [&](const Execution& execution) {
                     return self.explain(*rows, execution);
                 });
             })
        .def("statistics", survey(&Classifier::statistics))
        .def("importances", survey(&Classifier::importances))
        .def("sets", &Classifier::sets, Unlocked())
        .def("entries", &Classifier::entries, Unlocked())
        .def("save",
             [](const Classifier& self, const std::filesystem::path& path, std::size_t threads) {
                 released(threads, [&](const Execution& execution) { self.save(path, execution); });
             });
    bind_inspection(module);
    bind_reference(module);
}

} // namespace pydr::python
