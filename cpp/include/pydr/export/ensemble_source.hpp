// The ensemble's predictor in plain C, as CWriter reads it. It defines what the kernels must give.
//
// Its loops over a fixed number of views let a compiler use vectors where there are any.
#pragma once

#include <string_view>

namespace pydr::detail {

inline constexpr std::string_view c_features = R"C(
%if $dates
/* Parts 1 to 4 are the weekday, the time of day, the day of the month and the days since March. */
static inline double $part_of_date(int part, double seconds) {
    if (!(seconds < 1e15 && seconds > -1e15)) return (double)NAN;
    int64_t days = (int64_t)(seconds / 86400);
    if ((double)days > seconds / 86400) --days;
    if (part == 2) return seconds - (double)(days * 86400);
    const uint32_t day = (uint32_t)((days + INT64_C(14610419468)) % 146097);
    if (part == 1) return (day + 2) % 7;
    const uint32_t year = (day - day / 1460 + day / 36524 - day / 146096) / 365;
    const uint32_t since_march = day - (365 * year + year / 4 - year / 100);
    if (part == 4) return since_march;
    return since_march - (153 * ((5 * since_march + 2) / 153) + 2) / 5;
}

%end
%if $number_places
static inline double $number(const double *numbers, size_t feature) {
    const double number = numbers[$number_places[feature]];
%if $dates
    if ($dates[feature] != 0) return $part_of_date($dates[feature], number);
%end
    return number;
}

%end
%if $level_keys
static inline uint64_t $mix(uint64_t key, uint64_t word) {
    key = (key ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    key = (key ^ key >> 32) * UINT64_C(0xD6E8FEB86659FD93);
    return key ^ key >> 32;
}

static inline uint64_t $key(const char *text) {
    if (text == NULL) return 0;
    size_t length = 0;
    while (*text == ' ') ++text;
    while (text[length] != 0) ++length;
    while (length > 0 && text[length - 1] == ' ') --length;
    uint64_t key = ((uint64_t)length + 1) * UINT64_C(0xC2B2AE3D27D4EB4F);
    for (size_t first = 0; first <= length; first += 8) {
        uint64_t word = 0;
        for (size_t i = 0; i < 8 && first + i < length; ++i)
            word |= (uint64_t)(unsigned char)text[first + i] << 8 * i;
        key = $mix(key, word);
    }
    return key;
}

/* 0 for a level that the model does not know. */
static inline uint32_t $level(size_t category, uint64_t key) {
    size_t first = $level_starts[category], count = $level_starts[category + 1] - first;
    for (; count > 1; count -= count / 2) first += $level_keys[first + count / 2] <= key ? count / 2 : 0;
    return count == 1 && $level_keys[first] == key ? $level_numbers[first] : 0;
}

%end
%if $has_products
/* Storing a product keeps a compiler from fusing it with an addition, which rounds differently. */
static inline float $product(float a, float b) {
    const volatile float product = a * b;
    return product;
}

%end
static inline double $wide_product(double a, double b) {
    const volatile double product = a * b;
    return product;
}

)C";

/// For the scopes "float_" and "double_".
inline constexpr std::string_view c_bins = R"C(
/* A number's bin is how many edges lie below it. NaN has the bin after all those. */
static inline void $.find_bins(const double *numbers, uint32_t *bins) {
    for (size_t i = 0; i < $.count; ++i) {
%if $.is_narrow
        const float number = (float)$number(numbers, $.features[i]);
%end
%unless $.is_narrow
        const double number = $number(numbers, $.features[i]);
%end
        const size_t start = $.starts[i], missing = $.starts[i + 1] - start + 1;
        size_t bin = 0;
        for (size_t count = missing; count > 1; count -= count / 2)
            bin += count / 2 * ($.edges[start + bin + count / 2 - 1] < number);
        bins[i] = (uint32_t)(number != number ? missing : bin);
    }
}
)C";

/// For the scopes "line_", "curve_" and "raw_".
inline constexpr std::string_view c_scaled_values = R"C(
static inline void $.scale(const double *numbers, int32_t *values) {
    for (size_t i = 0; i < $.count; ++i) {
        const float x = (float)(($number(numbers, $.features[i]) - $.centres[i]) * $.units[i]);
        values[i] = $.missing[i];
        if (x != x) continue;
%if $.pieces
        const float *knots = $.knots + i * ($.pieces + 1), *slopes = $.slopes + i * $.pieces;
        int32_t value = $.lowest[i];
        for (size_t k = 0; k < $.pieces; ++k) {
            const float above = x > knots[k] ? x : knots[k];
            value += (int32_t)(((above < knots[k + 1] ? above : knots[k + 1]) - knots[k]) * slopes[k]);
        }
        values[i] = value;
%end
%unless $.pieces
        union { float number; int32_t bits; } both;
        both.number = x;
        values[i] = both.bits < 0 ? -(both.bits & 0x7FFFFFFF) : both.bits;
%end
    }
}
)C";

inline constexpr std::string_view c_encoding = R"C(
/* A value is a scaled feature, with 2^24 for one deviation. */
struct $row {
    uint32_t bins[$bin_room];
    int32_t values[$value_room];
};

static inline void $encode(const double *numbers, const char *const *texts, struct $row *row) {
    (void)numbers, (void)texts, (void)row;
%if $float_count
    $float_find_bins(numbers, row->bins);
%end
%if $double_count
    $double_find_bins(numbers, row->bins + $double_first);
%end
%if $level_keys
    for (size_t i = 0; i < $category_count; ++i)
        row->bins[$category_first + i] = $level(i, $key(texts[$text_places[i]]));
%end
%if $pair_count
    for (size_t i = 0; i < $pair_count; ++i) {
        const uint64_t both = (uint64_t)row->bins[$pairs[2 * i]] << 32 | row->bins[$pairs[2 * i + 1]];
        row->bins[$pair_first + i] = $level($category_count + i, $mix(1, both));
    }
%end
%if $line_count
    $line_scale(numbers, row->values);
%end
%if $curve_count
    $curve_scale(numbers, row->values + $curve_first);
%end
%if $raw_count
    $raw_scale(numbers, row->values + $raw_first);
%end
%if $rank_count
    for (size_t i = 0; i < $rank_count; ++i) {
        const int32_t bin = (int32_t)row->bins[$rank_bins[i]];
        row->values[$rank_first + i] =
            bin == $rank_ends[i] ? $rank_missing[i] : $rank_lowest[i] + bin * $rank_steps[i];
    }
%end
%if $table_count
    for (size_t i = 0; i < $table_count; ++i) {
        const size_t start = $table_starts[i], place = start + row->bins[$table_bins[i]];
        row->values[$table_first + i] =
            $table_bytes[place < (size_t)$table_starts[i + 1] ? place : start] * INT32_C(524288);
    }
%end
}
)C";

inline constexpr std::string_view c_small_views = R"C(
static inline uint8_t $set(int a, int b, int c, int d, int e, int f) {
    return (uint8_t)((-a & 1) | (-b & 2) | (-c & 4) | (-d & 8) | (-e & 16) | (-f & 32));
}

/* A view ranks six bytes. Each channel, with all that rank above it, is a set that votes. */
static inline void $vote_small(const int32_t *values, int32_t *totals) {
    int8_t lines[1 + 2 * $small_source_count];
    lines[0] = 0;
    for (size_t i = 0; i < $small_source_count; ++i) {
        const int32_t value = values[$small_sources[i]] >> 19;
        lines[2 * i + 1] = (int8_t)(value < -128 ? -128 : value > 127 ? 127 : value);
        lines[2 * i + 2] = (int8_t)~lines[2 * i + 1];
    }
    for (size_t first = 0; first < $small_count; first += 32) {
        /* These are [channel][view], for 32 views. */
        int8_t keys[6 * 32];
        uint8_t sets[6][32];
        for (size_t i = 0; i < 6 * 32; i += 4) {
            keys[i] = lines[$small_lines[6 * first + i]];
            keys[i + 1] = lines[$small_lines[6 * first + i + 1]];
            keys[i + 2] = lines[$small_lines[6 * first + i + 2]];
            keys[i + 3] = lines[$small_lines[6 * first + i + 3]];
        }
        for (size_t i = 0; i < 6 * 32; ++i) {
            int16_t sum = (int16_t)(keys[i] + $small_offsets[6 * first + i]);
            sum = sum < -128 ? -128 : sum;
            sum = sum > 127 ? 127 : sum;
            keys[i] = (int8_t)sum;
        }
        for (size_t v = 0; v < 32; ++v) {
            const int8_t a = keys[v], b = keys[32 + v], c = keys[64 + v];
            const int8_t d = keys[96 + v], e = keys[128 + v], f = keys[160 + v];
            /* Of equal channels, the later ranks higher. */
            sets[0][v] = $set(1, b >= a, c >= a, d >= a, e >= a, f >= a);
            sets[1][v] = $set(a > b, 1, c >= b, d >= b, e >= b, f >= b);
            sets[2][v] = $set(a > c, b > c, 1, d >= c, e >= c, f >= c);
            sets[3][v] = $set(a > d, b > d, c > d, 1, e >= d, f >= d);
            sets[4][v] = $set(a > e, b > e, c > e, d > e, 1, f >= e);
            sets[5][v] = $set(a > f, b > f, c > f, d > f, e > f, 1);
        }
        for (size_t start = 0; start < 32 && first + start < $small_count; start += 16) {
            const size_t end = $small_count - first < start + 16 ? $small_count - first : start + 16;
            for (size_t output = 0; output < $small_outputs; ++output) {
                int32_t sum = 0;
                for (size_t v = start; v < end; ++v) {
                    const int8_t *votes = $small_votes + ((first + v) * $small_outputs + output) * 64;
                    sum += votes[sets[0][v]] + votes[sets[1][v]] + votes[sets[2][v]] +
                           votes[sets[3][v]] + votes[sets[4][v]] + votes[sets[5][v]];
                }
                totals[output] += sum * $small_multipliers[(first + start) / 16];
            }
        }
    }
}
)C";

/// For the scopes "fitted_" and "updated_". Floats are added in the library's order.
inline constexpr std::string_view c_terms = R"C(
static inline void $.add_terms(const double *numbers, const struct $row *row, double *logits) {
    float sums[$.outputs] = {0};
    (void)numbers, (void)row;
%if $.effect_count
    for (size_t i = 0; i < $.effect_count; ++i) {
        const size_t start = $.effect_starts[i], place = start + row->bins[$.effect_bins[i]];
        const size_t known = place < (size_t)$.effect_starts[i + 1] ? place : start;
        for (size_t o = 0; o < $.outputs; ++o) sums[o] += $.effects[known * $.outputs + o];
    }
%end
%if $.intercepts
    for (size_t o = 0; o < $.outputs; ++o) sums[o] += $.intercepts[o];
%end
%if $.linear_count
    for (size_t i = 0; i < $.linear_count; ++i) {
        const float input = (float)row->values[$.linear_sources[i]] * (1.0f / 16777216.0f);
        for (size_t o = 0; o < $.outputs; ++o)
            sums[o] += $product(input, $.linear_weights[i * $.outputs + o]);
    }
%end
%if $.sparse_count
    for (size_t i = 0; i < $.sparse_count; ++i) {
        const double number = numbers[$.sparse_places[i]];
        if (number == 0 || number != number) continue;
        const double scaled = number * $.sparse_units[i];
        const float input = (float)(scaled < -$reach ? -$reach : scaled > $reach ? $reach : scaled);
        for (size_t o = 0; o < $.outputs; ++o)
            sums[o] += $product(input, $.sparse_weights[i * $.outputs + o]);
    }
%end
%if $.logit_per_vote
    int32_t totals[$.outputs] = {0};
    $vote_small(row->values, totals);
    for (size_t o = 0; o < $.outputs; ++o) sums[o] += $product((float)totals[o], $.logit_per_vote);
%end
    for (size_t c = 0; c < $classes; ++c)
        logits[c] += $wide_product((double)sums[$.class_outputs[c]], $.class_scales[c]);
}
)C";

inline constexpr std::string_view c_large_views = R"C(
/* Where a cell's votes are. */
static inline size_t $place(uint32_t cell) {
%if $used_cells
    /* Only cells with votes are kept, after one without. */
    const uint32_t used = $used_cells[cell / 32];
    uint32_t count = used << (31 - cell % 32);
    count -= count >> 1 & 0x55555555u;
    count = (count & 0x33333333u) + (count >> 2 & 0x33333333u);
    count = ((count + (count >> 4)) & 0x0F0F0F0Fu) * 0x01010101u >> 24;
    return (used >> cell % 32 & 1) * ($used_before[cell / 32] + count);
%end
%unless $used_cells
    return cell;
%end
}

static inline void $add_large_views(const struct $row *row, double *logits) {
    int32_t totals[$classes] = {0};
    int32_t keys[$large_size][$large_group] = {{0}};
    for (uint32_t first = 0; first < $large_count; first += $large_group) {
        const uint32_t count = $large_count - first < $large_group ? $large_count - first : $large_group;
        for (uint32_t v = 0, i = first * $large_size; v < count; ++v) {
            for (uint32_t c = 0; c < $large_size; ++c, ++i) {
                const uint32_t channel = $large_channels[i];
                const uint32_t value = (uint32_t)row->values[channel / 2] ^ (0u - channel % 2);
                /* The lowest four bits tell equal channels apart. */
                keys[c][v] = (int32_t)((value & ~UINT32_C(15)) + (uint32_t)$large_offsets[i] + c);
            }
        }
        uint32_t cells[$large_size][$large_group];
        for (uint32_t c = 0; c < $large_size; ++c) {
            for (uint32_t v = 0; v < $large_group; ++v) {
                const int32_t key = keys[c][v];
                uint32_t cell = (first + v) << $large_size;
                /* For each channel, its bit if it ranks no lower. */$large_comparisons
                cells[c][v] = cell;
            }
        }
        for (uint32_t v = 0; v < count; ++v) {
            for (uint32_t c = 0; c < $large_size; ++c) {
                const size_t place = $place(cells[c][v]);
%if $are_differences
                const int32_t difference = $large_votes[place];
                totals[0] -= difference;
                totals[1] += difference > 0 ? difference : 0;
%end
%unless $are_differences
                for (size_t k = 0; k < $classes; ++k) totals[k] += $large_votes[place * $classes + k];
%end
            }
        }
    }
%if $are_differences
    totals[0] += totals[1];
%end
    for (size_t c = 0; c < $classes; ++c) logits[c] += $wide_product(totals[c], $large_scale);
}
)C";

inline constexpr std::string_view c_row_interface = R"C(
static inline void $logits(const double *numbers, const char *const *texts, double *logits) {
    struct $row row;
    $encode(numbers, texts, &row);
    for (size_t c = 0; c < $classes; ++c) logits[c] = $biases[c];
%if $large_count
    $add_large_views(&row, logits);
%end
%if $fitted_outputs
    $fitted_add_terms(numbers, &row, logits);
%end
%if $updated_outputs
    $updated_add_terms(numbers, &row, logits);
%end
%if $has_number_names
    (void)@_number_names;
%end
%if $has_text_names
    (void)@_text_names;
%end
}

/* The columns of numbers and dates, and those of categories. */
#define @_number_count $number_count
#define @_text_count $text_count

/* Returns a place in @_labels.
   `numbers` has the columns of numbers and dates (seconds since 1970), with NaN for a missing one.
   `texts` has the categories in UTF-8, with NULL for a missing one. Both keep the table's order. */
static inline int @_predict(const double *numbers, const char *const *texts) {
    double logits[$classes];
    $logits(numbers, texts, logits);
    return $best(logits);
}

/* The same, and it writes a probability for each label. */
static inline int @_proba(const double *numbers, const char *const *texts, double *probabilities) {
    $logits(numbers, texts, probabilities);
    return $softmax(probabilities);
}
)C";

} // namespace pydr::detail
