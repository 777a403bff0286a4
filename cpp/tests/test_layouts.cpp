// A matrix's type and strides change no result, and no read leaves it.
#include "support.hpp"

namespace tests {
namespace {

template <class Model, class T>
void check_layouts(std::size_t features) {
    // Not a multiple of any vector's length.
    constexpr std::size_t rows = 37;
    Sample sample(rows, features);
    for (double& value : sample.values) value = std::isfinite(value) ? value : 0;
    const std::vector<T> by_row(sample.values.begin(), sample.values.end());
    std::vector<T> by_column(sample.values.size());
    std::vector<T> backwards(sample.values.rbegin(), sample.values.rend());
    std::vector<const void*> columns;
    for (std::size_t feature = 0; feature < features; ++feature) {
        columns.push_back(&by_column[feature * rows]);
        for (std::size_t row = 0; row < rows; ++row) {
            by_column[feature * rows + row] = static_cast<T>(sample.rows()(row, feature));
        }
    }
    constexpr auto size = static_cast<std::ptrdiff_t>(sizeof(T));
    const auto expected = values_of(fitted<Model>(sample).predict_proba(sample.rows()));
    for (const pydr::Matrix& view :
         {pydr::Matrix(by_row, features),
          pydr::Matrix(by_column.data(), rows, features, size, size * std::ptrdiff_t{rows}),
          pydr::Matrix(&backwards.back(), rows, features,
                       -size * static_cast<std::ptrdiff_t>(features), -size),
          pydr::Matrix::of_columns<T>(columns, rows)}) {
        auto model = blank<Model>(features);
        model.fit(view, sample.labels);
        BOOST_TEST(values_of(model.predict_proba(view)) == expected);
        BOOST_TEST_EQ(model.predict(sample.rows(0, 0)).size(), 0U);
    }
}

template <class Model>
void check_types(std::size_t features) {
    check_layouts<Model, double>(features);
    check_layouts<Model, float>(features);
    check_layouts<Model, std::uint8_t>(features);
    check_layouts<Model, std::int64_t>(features);
}

TEST(layouts_give_the_same_results) {
    check_types<pydr::Classifier>(7);
    check_types<pydr::Classifier>(67);
    check_types<pydr::Ensemble>(27);
}

} // namespace
} // namespace tests
