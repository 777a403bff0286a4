// Learns the large views' weights: gradient descent on the softmax loss, with AdaGrad for each
// cell.
//
// All rows of a batch are scored before any corrects the weights. Threads own views, and share only
// integer sums, so their number cannot change the result.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "../../detail/random.hpp"
#include "../../detail/team.hpp"
#include "../../learn/loss.hpp"
#include "batch.hpp"
#include "gradient.hpp"

namespace pydr::detail {

/// One pass over some rows.
struct Pass {
    const RowNumber* rows;
    std::size_t count;
    /// At the first row and at the last: about the logits by which a row that is wholly wrong
    /// would move its own score in a new model. With 0, the rows are only scored.
    double first_step;
    double last_step;
    /// The rows that the weights have been through. Batches grow with it.
    std::uint64_t rows_seen;
    std::size_t most_batch_rows = Batch::max_rows;
};

/// Rows to learn from, whose classes are slots.
struct Examples {
    const ValueSupply& values;
    const Truth& truth;
    /// What else the model adds to the logits: `[row * offset_stride + class]`.
    const float* offsets;
    std::size_t offset_stride;
};

class Descent {
public:
    /// Called after each batch, with its first place in the pass and its number of rows.
    using Observer = std::function<void(std::size_t first, std::size_t count)>;

    /// It will learn about `rows` in all, and at most `capacity` in one pass.
    Descent(const Views& views, Weights& weights, const Examples& examples, std::size_t capacity,
            std::size_t rows, const Execution& execution)
        : views_(views), weights_(weights), examples_(examples), execution_(execution),
          team_(std::min(threads_for(rows * views.lookups() * weights.width() / 64, execution),
                         divide_up(views.count(), 4))),
          batch_(views, examples.values, weights.width(), capacity),
          words_(batch_.capacity() * weights.width()), sums_(team_.size() * words_), steps_(words_),
          logits_(words_), norms_(batch_.capacity()), corrections_(batch_.capacity()) {}

    /// If `execution.poll` throws, whole batches have been learnt.
    void run(const Pass& pass, const Observer& observer = nullptr) {
        team_.run([&](std::size_t share) { load(pass, 0, share); });
        std::size_t pending = 0;
        try {
            for (std::size_t first = 0, count = 0; first < pass.count; first += count) {
                if (first > 0) poll(execution_);
                count = batch_rows(pass, first);
                team_.run([&](std::size_t share) {
                    correct(pending, share);
                    const auto [start, end] = team_.part(views_.count(), share);
                    batch_.score(weights_, start, end, count, sums_.data() + share * words_);
                });
                team_.run([&](std::size_t share) {
                    find_steps(pass, first, count, share);
                    load(pass, first + count, share);
                });
                pending = pass.first_step > 0 ? list_corrections(count) : 0;
                if (observer) observer(first, count);
            }
        } catch (...) {
            team_.run([&](std::size_t share) { correct(pending, share); });
            throw;
        }
        team_.run([&](std::size_t share) { correct(pending, share); });
    }

    /// Calls `visit(cells, count)` with the numbers of the cells that the last pass's rows have,
    /// a part at a time. It allocates nothing.
    template <class Visit>
    void for_each_cell(const RowNumber* rows, std::size_t count, const Visit& visit) {
        for (std::size_t first = 0; first < count; first += batch_.capacity()) {
            const std::size_t taken = std::min(batch_.capacity(), count - first);
            // The cells of a pass's only batch are still at hand.
            const bool is_found = count <= group_rows;
            if (!is_found) batch_.load(rows + first, 0, taken);
            for (std::size_t view = 0; view < views_.count(); ++view) {
                if (!is_found) batch_.find_cells(view, taken);
                const CellJob job = batch_.cells(view);
                Value cells[max_view_size * Batch::max_rows];
                for (std::size_t level = 0; level < job.levels; ++level) {
                    for (std::size_t row = 0; row < taken; ++row)
                        cells[level * taken + row] = static_cast<Value>(
                            view * views_.cells() + job.cells[level * job.stride + row]);
                }
                visit(cells, job.levels * taken);
            }
        }
    }

    /// For an observer: a row's logits before it was learnt.
    [[nodiscard]] const float* logits(std::size_t row) const {
        return logits_.data() + row * weights_.width();
    }

private:
    /// Early corrections are large, so they must not pile up unseen.
    [[nodiscard]] std::size_t batch_rows(const Pass& pass, std::size_t first) const {
        const std::uint64_t grown = (pass.rows_seen + first) / 64 / group_rows * group_rows;
        const std::size_t rows = std::clamp<std::uint64_t>(grown, group_rows, pass.most_batch_rows);
        return std::min({rows, batch_.capacity(), pass.count - first});
    }

    void load(const Pass& pass, std::size_t first, std::size_t share) {
        const std::size_t count = batch_rows(pass, first);
        const auto [first_group, end_group] = team_.part(divide_up(count, group_rows), share);
        if (first_group == end_group) return;
        const std::size_t start = first_group * group_rows;
        const std::size_t end = std::min(end_group * group_rows, count);
        batch_.load(pass.rows + first, start, end, share);
    }

    void find_steps(const Pass& pass, std::size_t first, std::size_t count, std::size_t share) {
        const std::size_t classes = weights_.classes();
        const std::size_t width = weights_.width();
        const double done = static_cast<double>(first) / static_cast<double>(pass.count);
        const float step =
            step_of_a_cell(pass.first_step + (pass.last_step - pass.first_step) * done, views_);
        const auto [start, end] = team_.part(count, share);
        for (std::size_t other = 1; other < team_.size(); ++other) {
            const Weight* partial = sums_.data() + other * words_;
            for (std::size_t i = start * width; i < end * width; ++i) sums_[i] += partial[i];
        }
        for (std::size_t row = start; row < end; ++row) {
            const RowNumber number = pass.rows[first + row];
            const std::size_t own = examples_.truth.class_of_row[number];
            float* logits = logits_.data() + row * width;
            write_logits(sums_.data() + row * width, classes, own, logits);
            const float* offsets = examples_.offsets + number * examples_.offset_stride;
            for (std::size_t i = 0; i < classes; ++i) logits[i] += offsets[i];
            norms_[row] = write_steps(logits, classes, own, examples_.truth.weights[number], step,
                                      steps_.data() + row * width);
        }
    }

    std::size_t list_corrections(std::size_t rows) {
        std::size_t count = 0;
        for (std::uint32_t row = 0; row < rows; ++row) {
            corrections_[count] = {row, norms_[row]};
            count += static_cast<std::size_t>(norms_[row] > 0);
        }
        return count;
    }

    void correct(std::size_t count, std::size_t share) {
        const auto [start, end] = team_.part(views_.count(), share);
        // The views that were scored last are still in the cache.
        for (std::size_t view = end; count > 0 && view-- > start;) {
            learning_kernels().correct_weights(batch_.cells(view), weights_.table(view),
                                               corrections_.data(), count, steps_.data());
        }
    }

    const Views& views_;
    Weights& weights_;
    Examples examples_;
    const Execution& execution_;
    Team team_;
    Batch batch_;
    std::size_t words_;
    Buffer<Weight> sums_;
    Buffer<float> steps_;
    Buffer<float> logits_;
    Buffer<float> norms_;
    Buffer<Correction> corrections_;
};

/// The step's share when a training is this far along: it falls to nothing.
inline double step_share(double progress) { return std::min(1.0, 2 * (1 - progress)); }

struct Schedule {
    double step;
    std::size_t epochs;
};

/// A whole training, in shuffled passes.
inline void train(const Views& views, Weights& weights, const Examples& examples, RowList rows,
                  Schedule schedule, Random random, const Execution& execution) {
    Descent descent(views, weights, examples, rows.size(), rows.size(), execution);
    const auto step = [&](std::size_t epoch) {
        return schedule.step *
               step_share(static_cast<double>(epoch) / static_cast<double>(schedule.epochs));
    };
    for (std::size_t epoch = 0; epoch < schedule.epochs; ++epoch) {
        poll(execution);
        random.shuffle(rows.data(), rows.size());
        descent.run({rows.data(), rows.size(), step(epoch), step(epoch + 1), epoch * rows.size()});
    }
}

} // namespace pydr::detail
