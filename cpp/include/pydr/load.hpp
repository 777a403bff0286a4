// Opens a model without knowing its kind.
#pragma once

#include <filesystem>
#include <string_view>
#include <variant>

#include "classifier.hpp"
#include "ensemble.hpp"
#include "series.hpp"

namespace pydr {

using AnyModel = std::variant<Classifier, Ensemble, SeriesClassifier>;

inline AnyModel from_bytes(std::string_view bytes, const Execution& execution = {}) {
    const detail::ModelKind kind = detail::read_header(bytes, bytes.size());
    if (kind == detail::ModelKind::ensemble) return Ensemble::from_bytes(bytes, execution);
    if (kind == detail::ModelKind::series) return SeriesClassifier::from_bytes(bytes, execution);
    return Classifier::from_bytes(bytes, execution);
}

inline AnyModel load(const std::filesystem::path& path, const Execution& execution = {}) {
    return detail::read_model_file(
        path, execution, [&](std::string_view bytes) { return from_bytes(bytes, execution); });
}

} // namespace pydr
