// Chooses which parts a model keeps, and the share of each, by their logits for held-out rows.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "../study/sample.hpp"

namespace pydr::detail {

struct Part {
    /// Null for a part that was not tried.
    const Grid* held = nullptr;
    /// About the nanoseconds that it takes to classify a row.
    double time = 0;
    /// Its share of the trust that the parts get before any row is seen.
    double trust = 1;
    /// The share of the loss that it will save beyond what its held-out logits show.
    double credit = 0;
    /// Its own best factor.
    double factor = 1;
    double loss = 0;
};

class Blender {
public:
    /// `fixed_time` is what classifying a row takes with no part at all.
    Blender(const Sample& sample, std::vector<Part> parts, double fixed_time)
        : sample_(sample), parts_(std::move(parts)), fixed_time_(fixed_time) {
        for (Part& part : parts_) {
            if (part.held == nullptr) continue;
            const Calibration alone = sample.calibrate(*part.held);
            part.factor = std::max(alone.factors[0], 1e-3);
            part.loss = alone.loss;
        }
    }

    /// A factor for each part, which is 0 for those left out. It leaves out one part after another,
    /// while that saves more time than it costs in loss.
    Calibration operator()(double price_of_time, std::size_t needed = ~std::size_t{0}) const {
        std::vector<bool> is_kept;
        for (const Part& part : parts_) is_kept.push_back(part.held != nullptr);
        Calibration best = blend(is_kept);
        for (bool dropped = true; dropped;) {
            dropped = false;
            for (std::size_t i = 0; i < parts_.size(); ++i)
                is_kept[i] = is_kept[i] && (best.factors[i] > 0 || i == needed);
            if (std::count(is_kept.begin(), is_kept.end(), true) < 2) break;
            Calibration next = best;
            for (std::size_t i = 0; i < parts_.size(); ++i) {
                if (!is_kept[i] || i == needed) continue;
                std::vector<bool> fewer = is_kept;
                fewer[i] = false;
                Calibration tried = blend(fewer);
                if (cost(tried, price_of_time) >= cost(next, price_of_time)) continue;
                next = std::move(tried);
                dropped = true;
            }
            best = std::move(next);
        }
        return best;
    }

    [[nodiscard]] double cost(const Calibration& blended, double price_of_time) const {
        double time = fixed_time_;
        double credit = 0;
        for (std::size_t i = 0; i < parts_.size(); ++i) {
            if (blended.factors[i] == 0) continue;
            time += parts_[i].time;
            credit += parts_[i].credit +
                      settings::rows_of_credit / static_cast<double>(sample_.held.size());
        }
        return std::log(blended.loss + settings::loss_floor) + price_of_time * std::log(time) -
               credit;
    }

private:
    /// Before any row is seen, the parts are expected to be averaged, the better ones with more
    /// say.
    [[nodiscard]] Calibration blend(const std::vector<bool>& is_kept) const {
        std::vector<const Grid*> models;
        std::vector<double> expected;
        std::vector<double> precision;
        double total = 0;
        double least = HUGE_VAL;
        for (std::size_t i = 0; i < parts_.size(); ++i)
            least = is_kept[i] ? std::min(least, parts_[i].loss) : least;
        const auto say = [&](const Part& part) {
            return part.trust *
                   std::pow((least + settings::loss_floor) / (part.loss + settings::loss_floor),
                            settings::power_of_say);
        };
        for (std::size_t i = 0; i < parts_.size(); ++i) total += is_kept[i] ? say(parts_[i]) : 0;
        for (std::size_t i = 0; i < parts_.size(); ++i) {
            if (!is_kept[i]) continue;
            const Part& part = parts_[i];
            models.push_back(part.held);
            expected.push_back(part.factor * say(part) / total);
            precision.push_back(settings::precision_of_shares / (part.factor * part.factor));
        }
        Calibration found =
            Calibrator(models, sample_.held_truth, sample_.priors)(expected, precision);
        std::vector<double> factors(parts_.size());
        for (std::size_t i = 0, next = 0; i < parts_.size(); ++i)
            factors[i] = is_kept[i] ? found.factors[next++] : 0;
        found.factors = std::move(factors);
        return found;
    }

    const Sample& sample_;
    std::vector<Part> parts_;
    double fixed_time_;
};

} // namespace pydr::detail
