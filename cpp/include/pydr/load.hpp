// Opens a model without knowing its kind.
#pragma once

#include <filesystem>
#include <string_view>
#include <variant>

#include "classifier.hpp"
#include "ensemble.hpp"

namespace pydr {

using AnyModel = std::variant<Classifier, Ensemble>;

inline AnyModel from_bytes(std::string_view bytes, const Execution& execution = {}) {
    if (detail::read_header(bytes, bytes.size()) == detail::ModelKind::ensemble) {
        return Ensemble::from_bytes(bytes, execution);
    }
    return Classifier::from_bytes(bytes, execution);
}

inline AnyModel load(const std::filesystem::path& path, const Execution& execution = {}) {
    return detail::read_model_file(
        path, execution, [&](std::string_view bytes) { return from_bytes(bytes, execution); });
}

} // namespace pydr
