#include <optional>
#include <pydr/series.hpp>

#include "model.hpp"

namespace pydr::python {
namespace {

/// A view of a 3-D array, or of a list of 2-D arrays, that holds on to its arrays.
class Series {
public:
    explicit Series(const py::handle& series)
        : set_(is_list(series) ? view_list(series) : view_array(series)) {}

    const SeriesSet& operator*() const { return set_; }

private:
    /// An array of objects counts too.
    static bool is_list(const py::handle& series) {
        if (!py::isinstance<py::array>(series)) return py::isinstance<py::list>(series);
        return py::reinterpret_borrow<py::array>(series).ndim() == 1;
    }

    SeriesSet view_list(const py::handle& series) {
        // Another thread may change the list while the GIL is released.
        items_ = py::tuple(py::reinterpret_borrow<py::object>(series));
        std::vector<Matrix> matrices;
        for (const py::handle item : items_) {
            if (!py::isinstance<py::array>(item))
                throw py::type_error("Expected a list of arrays.");
            matrices.push_back(*Rows(item));
        }
        return {items_.size(),
                [matrices = std::move(matrices)](std::size_t i) { return matrices[i]; }};
    }

    static SeriesSet view_array(const py::handle& series) {
        const auto array = py::reinterpret_borrow<py::array>(series);
        if (!py::isinstance<py::array>(series) || array.ndim() != 3)
            throw py::type_error("Expected a 3-D array, or a list of 2-D arrays.");
        const Matrix first = visit_dtype(array.dtype(), [&](auto zero) {
            return Matrix(static_cast<const decltype(zero)*>(array.data()), array.shape(1),
                          array.shape(2), array.strides(1), array.strides(2));
        });
        const auto series_at = [first, stride = array.strides(0)](std::size_t i) {
            const char* start = first.address(0, 0) + static_cast<std::ptrdiff_t>(i) * stride;
            return first.visit([&](auto zero) {
                return Matrix(reinterpret_cast<const decltype(zero)*>(start), first.rows(),
                              first.features(), first.row_stride(), first.feature_stride());
            });
        };
        return {static_cast<std::size_t>(array.shape(0)), series_at};
    }

    py::tuple items_;
    SeriesSet set_;
};

template <class Result>
auto query_series(Result (SeriesClassifier::*method)(const SeriesSet&, const Execution&) const) {
    return [method](const SeriesClassifier& self, const py::handle& array, std::size_t threads) {
        const Series series(array);
        return to_python(released(threads, [&](const Execution& execution) {
            return (self.*method)(*series, execution);
        }));
    };
}

void fit(SeriesClassifier& self, const py::handle& array, const Targets& targets,
         const std::optional<py::array_t<double, py::array::c_style>>& weights, std::size_t threads,
         const py::handle& progress) {
    const Series series(array);
    if (weights && static_cast<std::size_t>(weights->size()) != (*series).size()) {
        detail::fail("Found ", weights->size(), " sample weights for ", (*series).size(),
                     " series. Pass one for each series.");
    }
    const double* values = weights ? weights->data() : nullptr;
    released(
        threads, [&](const Execution& execution) { self.fit(*series, targets, execution, values); },
        progress);
}

py::tuple explain(const SeriesClassifier& self, const py::handle& array, std::size_t threads) {
    const Series series(array);
    auto found = released(
        threads, [&](const Execution& execution) { return self.explain(*series, execution); });
    py::list parts;
    for (const auto& part : found.parts)
        parts.append(
            py::array_t<double>({self.channels(), part.size() / self.channels()}, part.data()));
    return py::make_tuple(to_python(std::move(found.predictions))[1],
                          to_python(std::move(found.probabilities)), found.bases, parts);
}

void bind_shards(py::class_<SeriesClassifier>& model) {
    model.def("average", &SeriesClassifier::average, Unlocked())
        .def("fit_shard",
             [](SeriesClassifier& self, const py::handle& sample_array, const py::handle& array,
                const Targets& targets, std::size_t threads) {
                 const Series sample(sample_array);
                 const Series series(array);
                 released(threads, [&](const Execution& execution) {
                     self.fit_shard(*sample, *series, targets, execution);
                 });
             })
        .def("calibrate", [](SeriesClassifier& self, const py::handle& array,
                             const Targets& targets, std::size_t threads) {
            const Series series(array);
            released(threads, [&](const Execution& execution) {
                self.calibrate(*series, targets, execution);
            });
        });
}

} // namespace

void bind_series(py::module_& module) {
    py::class_<SeriesOptions>(module, "SeriesOptions")
        .def(py::init<std::size_t, std::uint64_t, ClassWeights>())
        .def_readonly("views", &SeriesOptions::views)
        .def_readonly("seed", &SeriesOptions::seed)
        .def_readonly("class_weights", &SeriesOptions::class_weights);
    auto model = bind_model<SeriesClassifier, false>(module, "SeriesClassifier");
    model.def(py::init<std::size_t, SeriesOptions>())
        .def("options", &SeriesClassifier::options, Unlocked())
        .def("fit", fit)
        .def("predict", query_series(&SeriesClassifier::predict))
        .def("predict_proba", query_series(&SeriesClassifier::predict_proba))
        .def("decision_function", query_series(&SeriesClassifier::decision_function))
        .def("explain", explain)
        .def("views", &SeriesClassifier::views, Unlocked())
        .def("fixed_views", &SeriesClassifier::fixed_views, Unlocked())
        .def("typical_length", &SeriesClassifier::typical_length, Unlocked())
        .def("save", [](const SeriesClassifier& self, const std::filesystem::path& path,
                        std::size_t threads) {
            released(threads, [&](const Execution& execution) { self.save(path, execution); });
        });
    bind_export(model);
    bind_shards(model);
    module.def(
        "check_series",
        [](const py::handle& array, std::size_t channels, std::size_t first, bool to_learn) {
            detail::check_series(*Series(array), channels,
                                 to_learn ? min_series_length : min_classified_length, first);
        },
        py::arg(), py::arg(), py::arg(), py::arg("to_learn") = false);
}

} // namespace pydr::python
