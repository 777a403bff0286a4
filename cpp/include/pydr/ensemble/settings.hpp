// The ensemble's sizes and rates. They were chosen by cross-validation on the training rows of
// public tables, and on generated ones.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "../detail/parallel.hpp"
#include "../kernels/views.hpp"

namespace pydr::detail::settings {

// The sample.

/// The rows that one fit searches on. It learns any others in rounds.
inline std::size_t sample_rows(std::size_t features) {
    return std::clamp<std::size_t>((std::size_t{16} << 20) / features, 10'000, 1'000'000);
}

/// Folds are judged until so many rows have been held out, and so many outside the largest class.
inline constexpr std::size_t held_rows = 2500;
inline constexpr std::size_t held_minority_rows = 400;
/// Each held-out row has a logit for every output.
inline std::size_t most_held_rows(std::size_t outputs) {
    return std::max<std::size_t>(500, (std::size_t{1} << 21) / outputs);
}
/// `minority` counts the rows outside the largest class.
inline std::size_t least_folds(std::size_t rows, std::size_t minority) {
    return rows > 50'000 && minority > 10'000 ? 10 : 5;
}
/// With fewer held-out rows than this, nothing can be judged.
inline constexpr std::size_t least_held_rows = 8;
/// The views of a sparse table read only so many of its columns.
inline constexpr std::size_t sparse_features = 192;
/// Columns are studied in groups of so many cells, unless the table would be read more often than
/// the second.
inline constexpr std::size_t cells_studied_together = std::size_t{1} << 20;
inline constexpr std::size_t most_passes_to_study = 6;

// Choosing among the parts of a model.

/// Whether classes are so many, and their rows so few, that views would learn little at great cost.
inline bool has_tiny_classes(std::size_t rows, std::size_t classes) {
    return classes > 256 && rows <= 20 * classes;
}
/// Large views are far ahead if they leave at most this share of every other part's loss.
inline constexpr double loss_far_ahead = 0.6;

/// A part is kept unless it costs this many rows' loss: few rows can hardly tell what it adds.
inline constexpr double rows_of_credit = 1;
/// Before any row is seen, a part's share goes by this power of its loss alone.
inline constexpr double power_of_say = 4;
/// How firmly the shares are held to that.
inline constexpr double precision_of_shares = 100;
/// Effects and lines start with this much of the say that views have.
inline constexpr double trust_in_additive_parts = 0.5;
/// The share of the loss that averaging the folds' small views saves.
inline constexpr double credit_for_averaging = 0.015;
/// Small views start from this share of what effects and lines tell.
inline constexpr double start_of_small_views = 0.25;

/// A part must lower the log of the loss by this much for each factor of e that it adds to the
/// time to classify.
inline constexpr double price_of_time = 0.003;
/// With many classes and rows, large views leave the other parts little to add, and slowly.
inline double price_of_time_for(std::size_t rows, std::size_t classes) {
    return classes >= 8 && rows >= 10'000 ? 0.06 : price_of_time;
}
/// A loss is taken to be this much larger, so that gains near perfection count for less.
inline constexpr double loss_floor = 0.01;

/// About the nanoseconds that classifying a row takes with no part at all, and what views add.
inline double fixed_time(std::size_t features, std::size_t outputs) {
    return 5 + static_cast<double>(outputs) + 0.3 * static_cast<double>(features);
}
inline double time_of_small_views(std::size_t count, std::size_t features, std::size_t outputs) {
    return 0.6 * static_cast<double>(features) +
           static_cast<double>(count) * (0.04 + 0.07 * static_cast<double>(outputs));
}
inline double time_of_large_views(std::size_t count, std::size_t size, std::size_t outputs) {
    const bool is_shuffled = outputs == 1 && size == shuffled_view_size;
    return static_cast<double>(count) * (is_shuffled ? 0.7 : 3 + static_cast<double>(outputs) / 24);
}

// Effects and lines.

/// Passes over the features, and then over them and the pairs of categories.
inline constexpr int effect_passes = 7;
inline constexpr int pair_passes = 4;
inline constexpr float first_effect_penalty = 10;
/// Tables overlap, so each counts only this share of the degrees of freedom that it seems to use.
inline constexpr double freedom_of_a_table = 0.6;
inline constexpr std::size_t most_level_pairs = 36;
/// A category of no more levels gives views its order and some random ones. Any other gives its
/// counts.
inline constexpr std::size_t few_levels = 40;
inline constexpr int random_orders = 2;
/// One row hardly moves the effect of a level that has so many.
inline constexpr std::size_t rows_of_a_common_level = 200;
/// Effects are solved for only while a grid of bins or rows by outputs is no larger.
inline constexpr std::size_t most_solved_effects = std::size_t{1} << 26;
/// Many tiny classes are better served by counting their levels, as naive Bayes does.
inline bool counts_effects(std::size_t rows, std::size_t classes) {
    return has_tiny_classes(rows, classes) && rows * classes > std::size_t{1} << 22;
}
/// Categories are counted until they have so many weights together.
inline constexpr std::size_t most_counted_effects = std::size_t{1} << 24;
/// Counting gives each class so many rows more, with the levels of all rows.
inline constexpr double rows_of_usual_levels = 1;
/// In rows of unit variance.
inline constexpr double discriminant_ridge = 0.5;

// Small views.

inline constexpr std::size_t least_views_of_a_fold = 100;
/// Between these, the rate is the root of the rows over the views that a fold may grow.
inline constexpr double least_boosting_rate = 0.05;
inline constexpr double most_boosting_rate = 0.6;
inline constexpr float boosting_penalty = 1;
/// The rounds without gain after which growing stops, given those up to the best.
inline std::size_t patience(std::size_t rounds, double rate) {
    return static_cast<std::size_t>(3 / rate) + 8 + rounds / 5;
}
/// What each output of a view must take off the log of the loss.
inline constexpr double price_of_a_small_view = 5e-6;
/// The changes that are tried on a view, and on how many rows at most.
inline constexpr std::size_t tries_to_grow = 128;
inline constexpr std::size_t rows_to_grow = 1536;
/// Those rows are drawn from a stretch of so many.
inline constexpr std::size_t rows_to_draw_from = 32'768;
inline constexpr float growing_penalty = 15;
/// A cell must gain this many times what chance would.
inline constexpr double price_of_a_cell = 1.5;
/// A new channel is a constant, a source of this view, one of an earlier view, or any, as a uniform
/// draw passes these.
inline constexpr double up_to_constant = 0.2;
inline constexpr double up_to_own_source = 0.45;
inline constexpr double up_to_kept_source = 0.7;
/// How often a number is read by its rank. Its curve serves better but in the tails.
inline constexpr double chance_of_rank = 0.1;
/// A change nudges an offset, ties the channel anew, or replaces it, as a uniform draw passes
/// these.
inline constexpr double up_to_nudge = 0.15;
inline constexpr double up_to_new_tie = 0.35;

inline std::size_t most_small_views(std::size_t outputs) {
    return outputs == 1 ? 800 : outputs <= 20 ? 2400 / (outputs + 1) : 0;
}

// Large views.

/// Bred views are kept given so many rows, and so many for each feature.
inline constexpr std::size_t rows_to_keep_bred_views = 400;
inline constexpr std::size_t rows_a_feature_to_keep_them = 4;
inline constexpr double rows_to_trust_worth = 1000;
inline constexpr std::size_t rows_to_judge_worth = 1000;
/// Views are judged by one of so many parts of the rows, or by several in turn.
inline constexpr std::size_t most_turns = 4;
inline constexpr int usual_generations = 3;
/// More values than these, 32 MB, are not stored but worked out again in each pass.
inline constexpr std::size_t most_stored_values = std::size_t{1} << 23;
/// With so many rows, threads work together on each training.
inline constexpr std::size_t rows_to_share_a_training = 4000;
/// With fewer rows there is one generation.
inline constexpr std::size_t rows_to_breed_again = 300;
inline constexpr int most_generations = 12;
/// A generation, or a change of step, must leave at most this share of the loss to earn more.
inline constexpr double loss_worth_more_generations = 0.93;
inline constexpr double loss_worth_another_step = 0.99;
/// A few views are the best of three times as many, up to this.
inline constexpr std::size_t candidates_of_few_views = 48;
/// Past the first so many rows, steps are tried on the second so many.
inline constexpr std::size_t rows_to_try_steps_on_all = 30'000;
inline constexpr std::size_t rows_to_try_steps = 12'000;

inline double share_of_views_kept(int generation, bool is_last) {
    return is_last ? 0.8 : std::min(0.2 + 0.12 * generation, 0.7);
}

/// What the defaults keep the large views' weights to: about 100 MB.
inline constexpr std::size_t usual_weights = std::size_t{1} << 24;

struct ViewShape {
    std::size_t count;
    std::size_t size;
};

/// For two classes that only large views can tell apart.
inline constexpr ViewShape views_alone = {128, 12};

/// A number of views or a size that is not 0 in `asked` is kept.
inline ViewShape large_views(ViewShape asked, std::uint64_t rows, std::size_t features,
                             std::size_t classes, bool is_stream) {
    const bool is_small = rows < 3000;
    const bool is_tiny = rows < 200 && features < 8;
    // Wide rows need more views to see most of their features.
    const std::size_t covering = (features > 400   ? 256
                                  : features > 100 ? 128
                                                   : 0) /
                                 (classes > 64 ? 2 : 1);
    const bool is_shuffled = classes == 2 && !is_stream;
    // A stream breeds its views as it goes, so it needs fewer.
    const std::size_t usual = is_shuffled                       ? (is_small ? 128 : 64)
                              : classes <= 2                    ? 32
                              : classes >= 16 || rows >= 30'000 ? 64
                              : is_small && !is_tiny            ? 192
                                                                : 128;
    ViewShape shape = {asked.count != 0 ? asked.count : std::max(usual, covering), asked.size};
    if (shape.size != 0) return shape;
    // Few rows cannot fill a large table.
    shape.size = is_shuffled || is_tiny           ? shuffled_view_size
                 : classes <= 2 && features <= 12 ? 10
                 : !is_small                      ? 12
                 : classes < 8                    ? 10
                                                  : 9;
    while (shape.size > 6 && (shape.count * classes << shape.size) > usual_weights) --shape.size;
    return shape;
}

inline std::size_t epochs(std::uint64_t rows) {
    return rows < 25'000 ? 8 : rows < 1'000'000 ? 5 : 3;
}

/// The rows that breeding can afford, where many views or classes make each dear.
inline std::size_t trial_rows(std::size_t lookups, std::size_t classes) {
    constexpr std::size_t usual_lines = 1408;
    const std::size_t cache_lines = lookups * divide_up(classes + 1, 16);
    return 12'000 * usual_lines / std::max(usual_lines, cache_lines);
}

// Rounds and updates.

/// Their share of the steps that the search chose.
inline constexpr double pace_of_rounds = 0.5;
/// Each of many classes has fewer rows to learn from, and must take longer steps.
inline double step_of_a_blank_stream(std::size_t classes) {
    return std::clamp(1.5 * static_cast<double>(classes), 6.0, 40.0);
}
/// A long stream's step is at least this times the root of its rows, up to the second.
inline constexpr double step_earned_by_a_row = 1.0 / 30;
inline constexpr double most_earned_step = 10;
/// The least share of its step that a fitted model takes.
inline constexpr double least_caution = 0.05;
inline constexpr double step_after_a_change = 20;
/// So few rows would leave most of a batch's lanes empty.
inline constexpr std::size_t rows_learnt_singly = 8;
/// So many of a chunk's rows calibrate as well as all.
inline constexpr std::size_t calibrating_rows = 64;
/// Each of those rows moves the fitted terms' share and the inverse temperature by Newton's step,
/// against a curvature that starts at the first and fades by the last.
inline constexpr double first_evidence_of_share = 30;
inline constexpr double first_evidence_of_temperature = 100;
inline constexpr double most_change_of_share = 0.01;
inline constexpr double most_change_of_temperature = 0.05;
inline constexpr double sharpest_temperature = 1.25;
inline constexpr double memory_of_evidence = 0.9995;
inline constexpr double most_loss_of_a_row = 5;
/// About so many rows are explained for the importances, each time that a stream grows e-fold.
inline constexpr std::uint64_t explained_rows_of_a_stream = 32;
/// A batch's rows times its step, over the root of the rows seen, is at most this.
inline constexpr double stable_batch_step = 2;
/// The least step for a new class, or for rows that the model gets wrong.
inline constexpr double step_for_news = 10;
/// Views could soon tell real sparse rows from drawn ones, and would learn that instead.
inline constexpr double step_for_sparse_news = 1;
/// The rule seems to have changed once the loss is half again its usual, and this much more.
inline constexpr double loss_that_shows_change = 0.2;
inline constexpr std::uint32_t rows_that_confirm_change = 128;
/// A steady level's curvature starts this much larger, and stops at the second, to follow a drift.
inline constexpr float ridge_of_effects = 4;
inline constexpr float memory_of_an_effect = 1000;
/// AdaGrad's rates for the update terms.
inline constexpr double effect_rate = 0.5;
inline constexpr double sparse_rate = 0.5;
/// With less, a rare column would move as far as a telling one.
inline constexpr float first_sparse_squares = 1;
inline constexpr double line_rate = 0.3;
inline constexpr double reviewed_line_rate = 0.1;
/// For a number in a new range, and while the rule seems to have changed.
inline constexpr double new_line_rate = 1.5;
/// The most rows that are drawn from summaries, unless a whole batch would get fewer than the
/// second.
inline constexpr double drawn_for_each_row = 3;
inline constexpr double least_drawn_for_a_batch = 24;
/// A drawn row's label favours the class that it was drawn from by this factor.
inline constexpr double odds_of_drawn_class = 20;
/// Of a drawn sparse row's entries, those that the batch's own rows lend it.
inline constexpr double share_of_real_entries = 0.05;
/// The passes over a batch that teaches a class, unless it is tiny. Sparse rows have so many
/// weights that they are soon learnt by heart.
inline constexpr std::size_t passes_for_a_class = 6;
inline constexpr std::size_t passes_for_a_sparse_class = 4;
/// Passes learn a new class's real rows by heart, so its other rows score lower. To make up for
/// that, it keeps up to this much of the logit that it owes to its large share of the mix.
inline constexpr double credit_for_a_new_class = 2;
/// Of an equal share.
inline constexpr double least_share_of_new_class = 0.2;
/// The share of a known class's rows that may be wrong without being news, and their pace then.
inline constexpr double usual_surprise = 0.25;
inline constexpr double pace_without_news = 0.1;
/// That share is a mean over so many rows, and the pace rises this many times as fast.
inline constexpr double rows_of_surprise = 24;
inline constexpr double pace_of_surprise = 3;
/// Real and drawn rows together, in one chunk.
inline constexpr double rows_of_a_mix = 128;
inline constexpr double rows_of_a_new_class = 10;

/// Times the squared correlation of each row's residual with the last row's.
inline constexpr double step_of_streaks = 200;

// Reviews.

/// Between these, reviews come each time that the rows have grown by a sixteenth.
inline constexpr std::uint64_t least_rows_between_reviews = 256;
inline constexpr std::uint64_t most_rows_between_reviews = 32'768;
inline constexpr std::uint64_t reviewed_bytes_a_row = 32'768;
/// Only so many of the rows before a review are noted for it.
inline constexpr std::uint32_t rows_to_review = 4096;
inline constexpr float least_noted_residual = 0.01F;
inline constexpr float heaviest_reviewed_row = 16;
/// The first rows are noted with noise.
inline constexpr std::uint64_t blurred_rows = 8;
/// The share of each kind of sums that outlasts a review.
inline constexpr double memory_of_parts = 0.5;
inline constexpr double memory_of_lines = 0.85;
inline constexpr double memory_of_line_slopes = 0.1;
inline constexpr double memory_of_interactions = 0.8;
/// How far each noted row moves the parts' mean logits.
inline constexpr float rate_of_part_means = 0.1F;
inline constexpr double ridge_of_parts = 20;
inline constexpr double most_factor_of_a_part = 2;
/// The lines' ridge starts larger, by the second for each line, and that part fades with the rows.
inline constexpr double ridge_of_lines = 0.2;
inline constexpr double first_ridge_of_a_line = 30;
/// The views' step goes by this power of the factors that their weights have needed.
inline constexpr double power_of_factors = 3;
inline constexpr double most_line_change = 2;
/// A review replaces this share of the views, and past so many rows ever fewer.
inline constexpr double share_replaced = 0.25;
inline constexpr double rows_of_youth = 3000;
/// A new view is safe until so many reviews have passed, counting its own.
inline constexpr std::uint8_t trials_of_a_view = 3;
/// How often a new view reads interactions, and how often any other takes after a good view.
inline constexpr double chance_of_interactions = 0.7;
inline constexpr double chance_of_a_child = 0.5;
inline constexpr double evidence_of_an_interaction = 8;
/// Interactions share a view with the strongest if they have this share of its evidence.
inline constexpr double share_of_strongest = 0.3;
inline constexpr float slope_left_by_a_view = 0.7F;

// Young streams.

/// Views that were drawn on fewer rows are drawn again.
inline constexpr std::size_t rows_to_design_a_stream = 100;
inline constexpr std::uint64_t growth_between_designs = 6;
/// Past so many rows, the summaries hold too little of what a stream knows to start afresh from.
inline constexpr std::uint64_t young_rows = 4096;
inline constexpr std::size_t classes_for_prototypes = 8;

/// Updates cannot change small views, so a stream gets none unless its first batch has so many
/// rows.
inline constexpr std::size_t rows_to_fit_a_stream = 5000;

/// A young stream is fitted again on at least so many rows, and this many times those of its last
/// fit.
inline constexpr std::uint64_t least_rows_to_fit_again = 500;
inline constexpr std::uint32_t growth_between_fits = 4;
/// A stream is not fitted again once it has been on so many rows, or on rows of so many bytes.
inline constexpr std::uint64_t settled_stream_rows = 25'000;
inline constexpr std::uint64_t settled_fit_rows = 1000;
/// A stream of smaller batches is fitted again only once, on `settled_stream_rows`.
inline constexpr std::size_t rows_of_a_slow_call = 10;
/// A new fit is dropped if its held-out loss is this many times the stream's, or more.
inline constexpr double loss_of_a_stale_fit = 1.25;
inline constexpr std::size_t early_bytes = std::size_t{32} << 20;
/// The rows that a stream is expected to bring.
inline constexpr std::uint64_t stream_rows = 100'000;

} // namespace pydr::detail::settings
