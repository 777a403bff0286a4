// Writes a C99 header: constant tables, and the parts of a source text that read them.
#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "../error.hpp"
#include "../labels.hpp"

namespace pydr::detail {

using Integers = std::vector<std::int64_t>;

template <class T>
std::string c_literal(T number) {
    if constexpr (std::is_integral_v<T>) {
        return std::to_string(number);
    } else {
        if (std::isinf(number)) return number > 0 ? "INFINITY" : "-INFINITY";
        char digits[32];
        char* end =
            std::to_chars(digits, digits + sizeof digits, number, std::chars_format::scientific)
                .ptr;
        return std::string(digits, end) + (sizeof(T) == sizeof(float) ? "f" : "");
    }
}

/// In a source text, `@` is the model's name, and `$word` is a constant's value or else a private
/// name. Lines between `%if $word` or `%unless $word` and `%end` depend on whether there is such a
/// constant or table.
class CWriter {
public:
    CWriter(std::string name, const Classes& classes) : name_(std::move(name)) {
        if (name_.empty() || std::string_view(letters).substr(0, 52).find(name_[0]) == none ||
            name_.find_first_not_of(letters) != none) {
            fail("The name '", name_,
                 "' cannot start a name in C. Use ASCII letters, digits and "
                 "underscores, with a letter first.");
        }
        constant("classes", classes.size());
        add(R"C(/* A classifier that pydr wrote. It needs no heap, and any threads may call it at once. */
#ifndef $included
#define $included

#include <math.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __FAST_MATH__
#error "-ffast-math changes this model's predictions. Compile it without that option."
#endif

#define @_class_count $classes

)C");
        std::vector<std::string> labels;
        for (const Label& label : classes.labels) labels.push_back(to_string(label));
        texts("labels", labels);
    }

    template <class T>
    void constant(const std::string& word, T number) {
        words_[word] = c_literal(number);
    }

    /// For code that a loop would make slower.
    void code(const std::string& word, std::string text) { words_[word] = std::move(text); }

    /// Floats keep their type, and integers take the narrowest that holds them.
    template <class T>
    void table(const std::string& word, const std::vector<T>& numbers) {
        const char* suffix = std::is_same_v<T, std::uint64_t> ? "u" : "";
        begin_array(type_for(numbers), words_[word] = private_name(word));
        for (const T number : numbers) element(c_literal(number) + suffix);
        // C has no empty arrays.
        if (numbers.empty()) element("0");
        text_ += "\n};\n";
    }

    /// A public array of UTF-8 strings.
    void texts(const std::string& word, const std::vector<std::string>& strings) {
        constexpr std::size_t longest_literal = 4095;
        std::vector<std::string> elements;
        for (const std::string& string : strings) {
            if (string.size() <= longest_literal) {
                elements.push_back(quoted(string, '"'));
                continue;
            }
            elements.push_back(private_name(word + std::to_string(elements.size())));
            begin_array("char", elements.back());
            for (const char byte : string + '\0') element(quoted({&byte, 1}, '\''));
            text_ += "\n};\n";
        }
        begin_array("char *const", name_ + "_" + word);
        for (const std::string& each : elements) element(each);
        text_ += "\n};\n";
    }

    /// `$.word` stands for `$` and the word with `scope` before it, so one text can serve twice.
    void add(std::string_view source, const std::string& scope = "") {
        for (std::size_t skipped_depth = 0; !source.empty();) {
            std::string_view line = source.substr(0, source.find('\n') + 1);
            source.remove_prefix(line.size());
            if (line[0] != '%') {
                if (skipped_depth == 0) add_line(line, scope);
            } else if (line == "%end\n") {
                skipped_depth -= skipped_depth > 0 ? 1 : 0;
            } else {
                const bool is_wanted = line[1] == 'i';
                line.remove_prefix(line.find('$') + 1);
                const bool exists = words_.count(take_word(line, scope)) != 0;
                skipped_depth += skipped_depth > 0 || exists != is_wanted ? 1 : 0;
            }
        }
    }

    [[nodiscard]] std::string finish() && { return std::move(text_) + "\n#endif\n"; }

private:
    static constexpr std::size_t none = std::string::npos;
    static constexpr const char* letters =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

    /// No word holds "_in_", so two models never share a name.
    [[nodiscard]] std::string private_name(const std::string& word) const {
        return "pydr_" + word + "_in_" + name_;
    }

    static std::string take_word(std::string_view& rest, const std::string& scope) {
        const bool is_scoped = rest[0] == '.';
        rest.remove_prefix(is_scoped ? 1 : 0);
        const std::string word(rest.substr(0, rest.find_first_not_of(letters)));
        rest.remove_prefix(word.size());
        return is_scoped ? scope + word : word;
    }

    void add_line(std::string_view line, const std::string& scope) {
        while (!line.empty()) {
            const char next = line[0];
            line.remove_prefix(1);
            if (next == '$') {
                const std::string word = take_word(line, scope);
                text_ += words_.count(word) != 0 ? words_[word] : private_name(word);
            } else {
                text_ += next == '@' ? name_ : std::string(1, next);
            }
        }
    }

    /// Question marks could make trigraphs.
    static std::string quoted(std::string_view string, char quote) {
        std::string literal(1, quote);
        for (const char byte : string) {
            if (byte >= ' ' && byte <= '~' && byte != quote && byte != '\\' && byte != '?') {
                literal += byte;
                continue;
            }
            literal += '\\';
            for (const int shift : {6, 3, 0})
                literal += static_cast<char>('0' + (static_cast<unsigned char>(byte) >> shift & 7));
        }
        return literal + quote;
    }

    static std::string type_for(const std::vector<float>&) { return "float"; }
    static std::string type_for(const std::vector<double>&) { return "double"; }
    static std::string type_for(const std::vector<std::uint64_t>&) { return "uint64_t"; }
    static std::string type_for(const Integers& numbers) {
        std::int64_t least = 0;
        std::int64_t most = 0;
        for (const std::int64_t number : numbers) {
            least = std::min(least, number);
            most = std::max(most, number);
        }
        for (const int bits : {8, 16, 32}) {
            const std::int64_t half = std::int64_t{1} << (bits - 1);
            if (least >= -half && most < half) return "int" + std::to_string(bits) + "_t";
            if (least == 0 && most < 2 * half) return "uint" + std::to_string(bits) + "_t";
        }
        return "int64_t";
    }

    void begin_array(const std::string& type, const std::string& name) {
        text_ += "static const " + type + " " + name + "[] = {";
        room_in_line_ = 0;
    }

    void element(const std::string& literal) {
        if (literal.size() + 2 > room_in_line_) {
            text_ += "\n   ";
            room_in_line_ = 97;
        }
        text_.append(" ").append(literal).append(",");
        room_in_line_ -= std::min(room_in_line_, literal.size() + 2);
    }

    std::string name_;
    std::map<std::string, std::string> words_;
    std::string text_;
    std::size_t room_in_line_ = 0;
};

inline constexpr std::string_view c_softmax = R"C(
/* The first class of those with the largest logit. */
static inline int $best(const double *logits) {
    int best = 0;
    for (int c = 0; c < $classes; ++c)
        if (logits[c] > logits[best]) best = c;
    (void)@_labels;
    return best;
}

/* Turns logits into probabilities, none of which is 0, and returns the best class. */
static inline int $softmax(double *logits) {
    const int best = $best(logits);
    const double top = logits[best];
    double total = 0;
    for (int c = 0; c < $classes; ++c)
        total += logits[c] = exp(logits[c] - top > -700 ? logits[c] - top : -700);
    for (int c = 0; c < $classes; ++c) logits[c] /= total;
    return best;
}
)C";

} // namespace pydr::detail
