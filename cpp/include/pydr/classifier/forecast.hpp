// How many sets a level will have after more rows. Too low a forecast moves its table once more,
// and too high a one raises the peak of memory.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "table/sizing.hpp"

namespace pydr::detail {

class Forecast {
public:
    /// The demand after `horizon` rows, of a level that holds `rows` now.
    Demand at(std::uint64_t horizon, const Level& level, std::uint64_t rows) {
        const auto seen = static_cast<double>(std::max<std::uint64_t>(rows, 1));
        const auto sets = static_cast<double>(level.table.size());
        if (seen > rows_ * least_interval) {
            rate_ = rows == 0 ? 1 : (sets - sets_) / (seen - rows_);
            if (sets_ > 0) exponent_ = std::log(sets / sets_) / std::log(seen / rows_);
            rows_ = seen;
            sets_ = sets;
        }
        // Distinct sets grow as a power of the rows (Heaps' law), and seldom at a rising rate.
        const double factor = static_cast<double>(horizon) / seen;
        const double by_rate = sets + rate_ * seen * (factor - 1);
        const double by_power = sets > 0 ? sets * std::pow(factor, exponent_) : by_rate;
        const auto record_bytes = static_cast<double>(level.tallies.used_bytes());
        return {static_cast<std::size_t>(std::min(by_rate, by_power)),
                static_cast<std::size_t>(record_bytes * factor)};
    }

private:
    /// Growth is measured anew once the rows have grown by this factor.
    static constexpr double least_interval = 1.02;

    /// The level at the last measurement.
    double rows_ = 0;
    double sets_ = 0;
    /// New sets for each new row.
    double rate_ = 1;
    double exponent_ = 1;
};

} // namespace pydr::detail
