// The kernels give the very logits of the exported C, for batches and for single rows.
#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "random_predictor.hpp"
#include "support.hpp"

namespace {

namespace drawn = tests::random_predictor;
using CLogits = void (*)(const double*, const char* const*, double*);

/// Compiles the models into one library, and returns a function for each.
const CLogits* compile(const std::vector<drawn::Predictor>& models, const std::string& flags) {
    static int libraries = 0;
    const std::string stem =
        std::filesystem::temp_directory_path() /
        ("pydr-" + std::to_string(getpid()) + "-" + std::to_string(++libraries));
    std::ofstream source(stem + ".c");
    std::string functions;
    for (std::size_t i = 0; i < models.size(); ++i) {
        const std::string name = "m" + std::to_string(i);
        const pydr::Classes classes{std::vector<pydr::Label>(models[i].classes()), ""};
        source << drawn::export_ensemble(models[i], classes, {}, name);
        functions += "pydr_logits_in_" + name + ", ";
    }
    source << "void (*const models[])(const double *, const char *const *, double *) = {"
           << functions << "};" << std::endl; // NOLINT(performance-avoid-endl): cc reads it next
    const std::string command = "cc -std=c99 -pedantic -Wall -Wextra -Werror -shared -fPIC " +
                                flags + " '" + stem + ".c' -o '" + stem + ".so'";
    // NOLINTNEXTLINE(concurrency-mt-unsafe, bugprone-command-processor)
    BOOST_TEST_EQ(std::system(command.c_str()), 0);
    void* library = dlopen((stem + ".so").c_str(), RTLD_NOW);
    for (const char* suffix : {".c", ".so"}) std::filesystem::remove(stem + suffix);
    return library == nullptr ? nullptr : static_cast<const CLogits*>(dlsym(library, "models"));
}

/// A block's classes and probabilities, which have kernels of their own, equal single rows'.
void check_answers(const drawn::Predictor& model, const pydr::Table& table) {
    const std::size_t classes = model.classes();
    drawn::Scorer scorer(model, table.rows());
    drawn::RowScorer row_scorer(model);
    std::vector<std::size_t> winners[2];
    std::vector<double> shares[2];
    for (auto& found : winners) found.resize(table.rows());
    for (auto& found : shares) found.resize(table.rows() * classes);
    scorer.score(table, {0, table.rows()});
    scorer.write_classes(winners[0].data());
    scorer.write_probabilities(shares[0].data());
    for (std::size_t row = 0; row < table.rows(); ++row) {
        row_scorer.score(drawn::TableRow{table, row});
        row_scorer.write_classes(&winners[1][row]);
        row_scorer.write_probabilities(&shares[1][row * classes]);
    }
    BOOST_TEST(winners[0] == winners[1]);
    BOOST_TEST(shares[0] == shares[1]);
}

void check_against_c(std::vector<drawn::Predictor>& models, const drawn::Rows& rows,
                     const std::string& flags) {
    const CLogits* compiled = compile(models, flags);
    if (compiled == nullptr) return BOOST_ERROR("the exported models did not load");
    const pydr::Table table(rows.columns);
    for (drawn::Predictor& model : models) {
        model.plan_reading();
        check_answers(model, table);
        const std::size_t classes = model.classes();
        std::vector<double> plain(table.rows() * classes);
        for (std::size_t row = 0; row < table.rows(); ++row) {
            const char* texts[] = {rows.categories[0][row], rows.categories[1][row]};
            (*compiled)(&rows.numbers[row * drawn::number_columns], texts, &plain[row * classes]);
        }
        ++compiled;

        std::vector<double> batch(plain.size());
        std::vector<double> singly(plain.size());
        std::vector<double> blocks_of_one(plain.size());
        drawn::Scorer scorer(model, table.rows());
        drawn::RowScorer row_scorer(model);
        scorer.score(table, {0, table.rows()});
        scorer.write_logits(0, table.rows(), batch.data());
        for (std::size_t row = 0; row < table.rows(); ++row) {
            row_scorer.score(drawn::TableRow{table, row});
            std::copy_n(row_scorer.logits(), classes, &singly[row * classes]);
            scorer.score(table, {row, 1});
            scorer.write_logits(0, 1, &blocks_of_one[row * classes]);
        }
        BOOST_TEST(!std::equal(plain.begin() + static_cast<std::ptrdiff_t>(classes), plain.end(),
                               plain.begin()));
        if (batch == plain && singly == plain && blocks_of_one == plain) continue;
        std::cerr << classes << " classes, views of " << model.views.size
                  << ", batch, row, block of one: " << (batch == plain) << (singly == plain)
                  << (blocks_of_one == plain) << '\n';
        BOOST_ERROR("a kernel differs from the scalar predictor");
    }
}

TEST(large_views_of_every_size_equal_the_scalar_predictor) {
    const drawn::Rows rows(70);
    std::vector<drawn::Predictor> models;
    const auto add = [&](std::size_t classes, std::size_t views, std::size_t size) {
        drawn::Builder builder(classes);
        builder.add_large_views(views, size);
        builder.add_votes(rows.columns);
        models.push_back(std::move(builder.model));
    };
    for (std::size_t size = 2; size <= pydr::max_view_size; ++size) {
        for (const std::size_t classes : {size % 4 + 2, 14 + size, 48 + size % 2 * 22})
            add(classes, 2, size);
    }
    // These sums pass 16 bits.
    add(2, 1100, 4);
    add(5, 141, 12);
    add(2, 330, pydr::detail::shuffled_view_size);
    check_against_c(models, rows, "-O0");
}

TEST(terms_equal_the_scalar_predictor_even_if_it_may_fuse_products) {
    struct Shape {
        std::size_t classes, outputs, small_views, sources;
    };
    const drawn::Rows rows(150);
    std::vector<drawn::Predictor> models;
    for (const Shape shape :
         {Shape{2, 1, 203, 30}, {3, 1, 70, 140}, {4, 3, 17, 7}, {21, 20, 33, 127}}) {
        drawn::Builder builder(shape.classes);
        builder.add_terms(builder.model.fitted, shape.outputs);
        builder.add_small_views(shape.small_views, shape.sources);
        if (shape.classes % 2 == 1) builder.add_terms(builder.model.updates, shape.classes);
        builder.add_large_views(3, 6);
        builder.add_votes(rows.columns);
        models.push_back(std::move(builder.model));
    }
    check_against_c(models, rows, "-O2 -march=native -ffp-contract=fast");
}

} // namespace
