// Classifies one row or series at a time by a saved model, with no allocation and no lock. It holds
// no trainer, so it compiles quickly.
//
// A predictor serves one thread. Copy it for each other: copies share the model, which never
// changes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ensemble/predict/row_scorer.hpp"
#include "file/disk.hpp"
#include "file/series_format.hpp"
#include "file/trained_format.hpp"

namespace pydr {

class EnsemblePredictor {
public:
    static EnsemblePredictor from_bytes(std::string_view bytes) {
        detail::LearnerBytes unused;
        return EnsemblePredictor(detail::read_trained(bytes, unused, {}));
    }

    static EnsemblePredictor load(const std::filesystem::path& path) {
        return detail::read_model_file(path, {}, from_bytes);
    }

    [[nodiscard]] const std::vector<Label>& labels() const {
        return model_->roster.classes()->labels;
    }
    [[nodiscard]] const std::vector<Kind>& kinds() const { return model_->predictor.encoder.kinds; }
    [[nodiscard]] const Description& description() const { return model_->description; }

    /// Returns a place in `labels()`. `numbers` has the columns of numbers and dates (seconds since
    /// 1970), with NaN for a missing one. `texts` has the categories, as `const char*`,
    /// `std::string` or `std::string_view`, with null for a missing one. Both keep the table's
    /// order.
    template <class Text>
    std::size_t predict(const double* numbers, const Text* texts) {
        if (texts == nullptr && text_count_ > 0)
            detail::fail("The model has categories. Pass their texts after the numbers.");
        const Text none = {};
        scorer_.score(
            Row{places_.data(), numbers, {texts != nullptr ? texts : &none, text_count_}});
        std::size_t best = 0;
        scorer_.write_classes(&best);
        return best;
    }

    std::size_t predict(const double* numbers, const char* const* texts = nullptr) {
        return predict<const char*>(numbers, texts);
    }

    /// The same, and it writes a probability for each label.
    template <class Cells>
    std::size_t predict_proba(const double* numbers, Cells texts, double* probabilities) {
        const std::size_t best = predict(numbers, texts);
        scorer_.write_probabilities(probabilities);
        return best;
    }

private:
    struct Row {
        [[nodiscard]] double number(std::size_t column) const { return numbers[places[column]]; }
        [[nodiscard]] detail::LevelKey key(std::size_t column) const {
            return detail::key_of_text(texts[places[column]]);
        }

        const std::uint32_t* places;
        const double* numbers;
        Texts texts;
    };

    explicit EnsemblePredictor(detail::TrainedEnsemble model)
        : model_(std::make_shared<detail::TrainedEnsemble>(std::move(model))),
          places_(detail::places_by_kind(kinds())),
          text_count_(std::count(kinds().begin(), kinds().end(), Kind::category)),
          scorer_(model_->predictor) {
        // The first choice of a kernel takes a lock.
        detail::chosen_target();
    }

    std::shared_ptr<const detail::TrainedEnsemble> model_;
    std::vector<std::uint32_t> places_;
    std::size_t text_count_;
    detail::RowScorer scorer_;
};

class SeriesPredictor {
public:
    static SeriesPredictor from_bytes(std::string_view bytes) {
        auto model = std::make_shared<detail::SeriesState>(detail::read_series(bytes, {}));
        model->check_fitted();
        return SeriesPredictor(std::move(model));
    }

    static SeriesPredictor load(const std::filesystem::path& path) {
        return detail::read_model_file(path, {}, from_bytes);
    }

    SeriesPredictor(const SeriesPredictor& other) : SeriesPredictor(other.model_) {}
    SeriesPredictor(SeriesPredictor&&) = default;
    SeriesPredictor& operator=(const SeriesPredictor& other) {
        return *this = SeriesPredictor(other);
    }
    SeriesPredictor& operator=(SeriesPredictor&&) = default;
    ~SeriesPredictor() = default;

    [[nodiscard]] const std::vector<Label>& labels() const {
        return model_->roster.classes()->labels;
    }
    [[nodiscard]] std::size_t channels() const { return model_->channels; }
    [[nodiscard]] const Description& description() const { return model_->description; }

    /// Returns a place in `labels()`. `values` has `length` samples of each channel, channel after
    /// channel. It allocates only for a series that is longer than all before it.
    template <class T>
    std::size_t predict(const T* values, std::size_t length) {
        const Matrix series(values, channels(), length);
        detail::checked_length(series, channels(), min_classified_length, 0);
        scorer_->score(&series, 0, 1);
        return scorer_->winner(0);
    }

    /// The same, and it writes a probability for each label.
    template <class T>
    std::size_t predict_proba(const T* values, std::size_t length, double* probabilities) {
        const std::size_t best = predict(values, length);
        scorer_->write_probabilities(0, probabilities);
        return best;
    }

private:
    explicit SeriesPredictor(std::shared_ptr<const detail::SeriesState> model)
        : model_(std::move(model)),
          scorer_(std::make_unique<detail::SeriesScorer>(model_->predictor, labels().size(), 1)) {}

    std::shared_ptr<const detail::SeriesState> model_;
    std::unique_ptr<detail::SeriesScorer> scorer_;
};

} // namespace pydr
