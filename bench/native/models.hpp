// The library's classifiers, called as a C++ program would call them.
#pragma once

#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include "subject.hpp"

namespace bench {

template <class Model>
class Classifying final : public Subject {
public:
    double run(std::string_view operation, const Input& input) override {
        if (operation == "load") return replace([&] { return Model::load(input.path); });
        if constexpr (!std::is_same_v<Model, pydr::SeriesClassifier>) {
            if (operation == "fit") return fit(input);
            const auto learn = [&](const Input& batch) {
                with_rows(batch, [&](const auto& rows) {
                    model_.value().partial_fit(rows, batch.targets());
                });
            };
            if (operation == "partial_fit") return seconds([&] { learn(input); });
            if (operation == "partial_fit_singly") return singly(input, learn);
        }
        const Model& model = model_.value();
        const auto predict = [&](const auto& rows) { return model.predict(rows); };
        const auto asking = [&](const auto& ask) {
            return giving([&] { return with_rows(input, ask); });
        };
        if (operation == "save") return seconds([&] { model.save(input.path); });
        if (operation == "predict") return asking(predict);
        if (operation == "predict_singly")
            return singly(input, [&](const Input& row) { keep(with_rows(row, predict)); });
        if (operation == "predict_proba")
            return asking([&](const auto& rows) { return model.predict_proba(rows); });
        if (operation == "explain")
            return asking([&](const auto& rows) { return model.explain(rows); });
        if constexpr (std::is_same_v<Model, pydr::Classifier>) {
            return run_exact(operation, input);
        } else {
            if (operation == "export_c") return seconds([&] { model.export_c(input.path); });
            unknown(operation);
        }
    }

    /// The sum of the predicted labels' places among the classes.
    [[nodiscard]] std::uint64_t checksum() const override { return checksum_; }

private:
    template <class Use>
    static auto with_rows(const Input& input, const Use& use) {
        if constexpr (std::is_same_v<Model, pydr::Ensemble>) {
            return input.with_table(use);
        } else {
            return use(input.matrix());
        }
    }

    double fit(const Input& input) {
        return replace([&] {
            Model fresh(input.features);
            with_rows(input, [&](const auto& rows) { fresh.fit(rows, input.targets()); });
            return fresh;
        });
    }

    /// The operations that only the thesis's method has.
    double run_exact(std::string_view operation, const Input& input) {
        Model& model = model_.value();
        const pydr::Matrix rows = input.matrix();
        if (operation == "forget") return seconds([&] { model.forget(rows, input.targets()); });
        if (operation == "merge") {
            const Model& other = dynamic_cast<const Classifying&>(*input.other).model_.value();
            return seconds([&] { model.merge(other); });
        }
        if (operation == "leave_one_out") {
            return giving([&] { return model.leave_one_out(rows, input.targets()); });
        }
        if (operation == "rank") return encoding<std::int32_t>(rows, pydr::rank);
        if (operation == "indices") return encoding<std::uint64_t>(rows, pydr::indices);
        unknown(operation);
    }

    /// Times the work without the freeing of its result, as the Python timings do.
    template <class Work>
    double giving(const Work& work) {
        std::optional<decltype(work())> result;
        const double elapsed = seconds([&] { keep(result.emplace(work())); });
        if constexpr (std::is_same_v<decltype(work()), pydr::Predictions>) {
            checksum_ = 0;
            for (std::size_t row = 0; row < result->size(); ++row)
                checksum_ += result->columns[row];
        }
        return elapsed;
    }

    template <class Make>
    double replace(const Make& make) {
        model_.reset();
        return seconds([&] { model_.emplace(make()); });
    }

    template <class Work>
    static double singly(const Input& input, const Work& work) {
        return seconds([&] {
            for (std::size_t row = 0; row < input.rows; ++row) work(input.row(row));
        });
    }

    template <class Int>
    double encoding(const pydr::Matrix& rows,
                    void (*encode)(const pydr::Matrix&, Int*, const pydr::Execution&)) {
        return giving([&] {
            pydr::detail::Buffer<Int> output(rows.rows() * rows.features());
            encode(rows, output.data(), {});
            return output;
        });
    }

    std::optional<Model> model_;
    std::uint64_t checksum_ = 0;
};

} // namespace bench
