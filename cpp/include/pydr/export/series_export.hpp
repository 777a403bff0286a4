// A series model as a C header.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "../series/predictor.hpp"
#include "c_writer.hpp"
#include "series_source.hpp"

namespace pydr::detail {

inline void export_inputs(const SeriesViews& views, CWriter& c) {
    std::vector<double> centres;
    std::vector<double> deviations;
    for (const InputScale& scale : views.inputs) {
        centres.push_back(scale.centre);
        deviations.push_back(scale.deviation);
    }
    // The sums keep to 64 kB of stack.
    constexpr std::size_t most_sums = 16'000;
    c.constant("buffer_length",
               std::min<std::size_t>(views.typical_length * 3 / 2, most_sums / centres.size()));
    c.constant("inputs", centres.size());
    c.constant("typical_length", views.typical_length);
    c.table("centres", centres);
    c.table("deviations", deviations);
}

inline void export_sliding_views(const std::vector<SlidingView>& views, CWriter& c) {
    std::map<std::string, Integers> tables;
    std::vector<float> gains;
    for (const SlidingView& view : views) {
        const std::pair<const char*, std::int64_t> fields[] = {
            {"spacings", view.spacing},      {"smoothings", view.smoothing},
            {"orders", view.order},          {"windows", view.windows},
            {"flips", view.flips},           {"is_elastic", view.is_elastic},
            {"sees_mean", view.sees_mean()}, {"is_relative", view.is_relative},
            {"is_paired", view.is_paired},
        };
        for (const auto& [word, field] : fields) tables[word].push_back(field);
        for (const auto input : view.inputs) tables["view_inputs"].push_back(input);
        for (const auto offset : view.offsets) tables["offsets"].push_back(offset);
        gains.push_back(view.gain);
    }
    c.constant("sliding_count", views.size());
    for (const auto& [word, numbers] : tables) c.table(word, numbers);
    c.table("gains", gains);
}

inline void export_fixed_views(const SeriesViews& views, CWriter& c) {
    Integers places;
    std::vector<float> anchors;
    std::vector<float> gains;
    for (const FixedView& view : views.fixed) {
        places.insert(places.end(), view.places.begin(), view.places.end());
        anchors.insert(anchors.end(), view.anchors.begin(), view.anchors.end());
        gains.insert(gains.end(), view.gains.begin(), view.gains.end());
    }
    c.constant("fixed_count", views.fixed.size());
    c.constant("points", views.profile_points);
    c.table("places", places);
    c.table("anchors", anchors);
    c.table("fixed_gains", gains);
}

inline std::string export_series(const SeriesPredictor& model, const Classes& classes,
                                 const std::string& name) {
    CWriter c(name, classes);
    c.constant("shortest", min_classified_length);
    c.constant("stretched_length", min_series_length);
    c.constant("longest", max_series_length);
    c.constant("widest_box", widest_box);
    c.constant("largest_signal", largest_signal);
    c.constant("largest_gap", largest_gap);
    c.constant("largest_square", Windows::largest_square);
    c.constant("half_exponent_bias", half_exponent_bias);
    export_inputs(model.views, c);
    export_sliding_views(model.views.sliding, c);
    if (!model.views.fixed.empty()) export_fixed_views(model.views, c);
    Integers weights;
    for (std::size_t feature = 0; feature < model.means.size(); ++feature) {
        for (std::size_t output = 0; output < model.outputs(); ++output)
            weights.push_back(model.weights[output][feature]);
    }
    c.constant("outputs", model.outputs());
    c.constant("logit_per_vote", model.logit_per_vote);
    c.table("weights", weights);
    c.table("biases", model.biases);
    for (const auto source : {c_softmax, c_series_input, c_series_views, c_series_interface})
        c.add(source);
    return std::move(c).finish();
}

} // namespace pydr::detail
