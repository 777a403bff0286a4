// Predictors with random parts of every sort, and rows for them.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <pydr/ensemble.hpp>
#include <random>
#include <string>
#include <vector>

namespace tests::random_predictor {

using namespace pydr::detail;

/// The columns are four numbers, a date and two categories.
inline constexpr std::size_t number_columns = 5;
inline constexpr const char* words[] = {
    "", "a", "abc", "seven b", "eight by", "seventeen bytes..", nullptr, "unknown"};

struct Rows {
    explicit Rows(std::size_t count) {
        constexpr double infinity = std::numeric_limits<double>::infinity();
        const double odd[] = {std::nan(""), infinity, -infinity, -0.0, 1e300, 0.25};
        std::mt19937_64 random(count);
        for (std::size_t row = 0; row < count; ++row) {
            for (std::size_t column = 0; column < number_columns; ++column) {
                const double usual = static_cast<double>(random() % 4000) / 500 - 4;
                numbers.push_back(random() % 8 == 0 ? odd[random() % std::size(odd)]
                                                    : usual * (column == 4 ? 1.2345e9 : 1));
            }
            for (auto& cells : categories) cells.push_back(words[random() % std::size(words)]);
        }
        for (std::size_t column = 0; column < number_columns; ++column)
            columns.emplace_back(pydr::Matrix(numbers, number_columns).column(column));
        columns.insert(columns.end(), {categories[0], categories[1]});
    }

    std::vector<double> numbers;
    std::vector<const char*> categories[2];
    std::vector<pydr::Column> columns;
};

class Builder {
public:
    explicit Builder(std::size_t classes) : random_(classes) {
        model.slots.resize(classes);
        std::iota(model.slots.rbegin(), model.slots.rend(), 0);
        for (std::size_t c = 0; c < classes; ++c) model.biases.push_back(real());
        model.inverse_temperature = 1.1;
        model.fitted_share = 0.7;
        add_features();
    }

    void add_large_views(std::size_t count, std::size_t size) {
        model.sources = sources(20, true);
        model.views.size = size;
        for (std::size_t i = 0; i < count * size; ++i) {
            const auto source = static_cast<std::uint32_t>(whole(0, 19));
            const bool moves = model.sources[source].form != Source::Form::raw && whole(0, 3) > 0;
            model.views.channels.push_back({source, whole(0, 1) == 0 ? 0 : ~channel_bits,
                                            moves ? whole(-4, 4) * value_unit : 0});
        }
        model.views_vote = true;
        model.votes = Votes(model.views, model.classes());
    }

    /// Random votes for the cells that these rows reach. Large tables stay quick to compile.
    void add_votes(const pydr::Table& table) {
        FeatureBlock features(model.encoder, table.rows());
        features.read(table, {0, table.rows()}, ReadPlan::all(model.encoder));
        const std::size_t stride = features.stride();
        Buffer<Value> values((model.sources.size() + 1) * stride);
        encoding_kernels().write_values(features.job(model.sources, stride), values.data());
        Buffer<Cell> cells(pydr::max_view_size * stride);
        for (std::size_t view = 0; view < model.views.count(); ++view) {
            view_kernels().find_cells({model.views[view], model.views.size, values.data(), stride,
                                       table.rows(),
                                       static_cast<std::uint32_t>(model.sources.size())},
                                      cells.data(), stride);
            for (std::size_t i = 0; i < model.views.levels() * table.rows(); ++i) {
                Vote* cell = model.votes.cell(view * model.views.cells() +
                                              cells[i / table.rows() * stride + i % table.rows()]);
                std::generate_n(cell, model.classes(), [&] { return whole(40, max_vote); });
                cell[whole(0, static_cast<int>(model.classes()) - 1)] = 0;
            }
        }
    }

    /// The effects lack their features' last bins, as after an update that brought new levels.
    void add_terms(Terms& terms, std::size_t outputs) {
        terms.outputs = outputs;
        for (std::uint32_t i = 0; i < model.encoder.features.size(); ++i)
            terms.effects.push_back(
                {i, weights(terms, model.encoder.features[i].bin_count() - i % 2)});
        terms.linear = {sources(15, false), weights(terms, 15), weights(terms, 1)};
        terms.sparse = {{2, 0, 1, 0, 0, 0, 0}, {0.3, 5}, weights(terms, 2)};
    }

    void add_small_views(std::size_t count, std::size_t source_count) {
        SmallViews& views = model.fitted.small_views;
        views.outputs = model.fitted.outputs;
        views.sources = sources(source_count, false);
        for (std::size_t i = 0; i < count * small_view_size; ++i)
            views.channels.emplace_back(whole(0, 2 * static_cast<int>(source_count)),
                                        whole(-128, 127) * whole(0, 1));
        for (std::size_t i = 0; i < count * views.outputs * small_view_cells; ++i) {
            const int vote = std::clamp(whole(-60, 60), -max_small_vote, max_small_vote);
            views.votes.push_back(
                static_cast<std::int8_t>((i + 1) % small_view_cells == 0 ? 0 : vote));
        }
        for (std::size_t i = 0; i < count; i += views_per_multiplier)
            views.multipliers.push_back(whole(1, SmallViews::max_multiplier));
        views.logit_per_vote = 1.3e-5F;
        views.prepare();
    }

    Predictor model;

private:
    int whole(int least, int most) {
        return least + static_cast<int>(random_() % (most - least + 1));
    }
    float real() { return static_cast<float>(whole(-100'000, 100'000)) / 77'777; }

    void add_features() {
        using pydr::Kind;
        model.encoder.kinds.assign(4, Kind::number);
        model.encoder.kinds.insert(model.encoder.kinds.end(),
                                   {Kind::date, Kind::category, Kind::category});
        auto& features = model.encoder.features;
        const auto add_number = [&](std::uint32_t column, Reading reading, int count, double step) {
            std::vector<double> edges;
            for (int i = 0; i < count; ++i)
                edges.push_back((i - (column < 4 ? count / 2 : 0)) * step);
            features.push_back({column, reading, 0, 0, Bins(edges, features.size() % 3 == 1)});
        };
        add_number(0, Reading::number, 255, 0x1p-5);
        add_number(1, Reading::number, 100, 0.05);
        add_number(2, Reading::number, 0, 0);
        add_number(3, Reading::number, 33, 0.25);
        add_number(4, Reading::weekday, 6, 1);
        add_number(4, Reading::time_of_day, 40, 2048);
        add_number(4, Reading::day_of_month, 30, 1);
        add_number(4, Reading::season, 183, 2);
        for (const std::uint32_t column : {5, 6}) {
            features.push_back({column, Reading::level});
            for (std::size_t i = 0; i < column + 1; ++i)
                features.back().levels.add(key_of_text(pydr::Texts(words, std::size(words))[i]));
        }
        features.push_back({5, Reading::pair, 8, 9});
        for (Bin i = 0; i < 64; i += 3) features.back().levels.add(key_of_pair(i / 8, i % 8));
    }

    std::vector<Source> sources(std::size_t count, bool with_raw) {
        std::vector<Source> made(count);
        for (std::size_t i = 0; i < count; ++i) {
            Source& source = made[i];
            source.form = static_cast<Source::Form>(i % 5 == 1 && !with_raw ? 0 : i % 5 % 4);
            source.feature = whole(0, source.form == Source::Form::table ? 10 : 7);
            const Feature& feature = model.encoder.features[source.feature];
            source.missing = whole(-4, 4) * value_unit;
            source.lowest = -3 * value_unit + whole(0, 1000);
            source.step = 6 * value_unit / static_cast<Value>(feature.bin_count());
            for (std::size_t bin = 1;
                 source.form == Source::Form::table && bin < feature.bin_count(); ++bin)
                source.table.push_back(static_cast<std::int8_t>(whole(-128, 127)));
            if (source.reads_bins()) continue;
            source.centre = real();
            source.unit = 1.5 + real() / 2;
            source.pieces = i % 5 == 0 ? 1 : Source::max_pieces;
            const auto step = 8.0F / static_cast<float>(source.pieces);
            for (std::size_t k = 0; k <= source.pieces; ++k)
                source.knots[k] = static_cast<float>(k) * step - 4.1F;
            for (float& slope : source.slopes) slope = std::abs(real()) * value_unit;
        }
        return made;
    }

    std::vector<float> weights(const Terms& terms, std::size_t groups) {
        std::vector<float> made(groups * terms.width());
        for (std::size_t i = 0; i < made.size(); ++i)
            made[i] = i % terms.width() < terms.outputs ? real() : 0;
        return made;
    }

    std::mt19937_64 random_;
};

} // namespace tests::random_predictor
