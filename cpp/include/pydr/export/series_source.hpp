// The series classifier in plain C, as CWriter reads it. It follows series/prepared.hpp and
// series/plain.hpp step by step, but keeps nothing whose size depends on a series' length.
//
// No product here is added to, so a compiler that fuses the two cannot change a result.
#pragma once

#include <string_view>

namespace pydr::detail {

inline constexpr std::string_view c_series_input = R"C(
#define @_channel_count $inputs

/* The samples of each channel whose sums are kept on the stack. Longer series give the same
   results, but more slowly. Define it before including this file to trade speed for memory. */
#ifndef @_buffer_length
#define @_buffer_length $buffer_length
#endif

/* One of the series' channels, as running sums of small integers. */
struct $input {
    const double *values;
    int32_t length;
    double empty_value, mean, steps_per_unit, stretched[$stretched_length];
    float absolute, relative, shift;
    uint32_t total, sums[@_buffer_length + 1];
};

/* Walks forwards along an input. `present` is the next sample with a value, and `last` the latest. */
struct $cursor {
    int32_t place, last, present;
    uint32_t sum;
};

static inline int $is_finite(double value) { return value - value == 0; }
static inline double $within(double x, double limit) { return x < -limit ? -limit : x > limit ? limit : x; }
static inline int32_t $whole(float x, float limit) { return (int32_t)(x < -limit ? -limit : x > limit ? limit : x); }

/* Gaps become straight lines, and missing ends repeat the nearest value. */
static inline double $next_value(const struct $input *input, struct $cursor *at) {
    const int32_t t = at->place++;
    if (at->present < t) {
        at->last = at->present;
        for (at->present = t; at->present < input->length; ++at->present)
            if ($is_finite(input->values[at->present])) break;
    }
    if (at->present == input->length)
        return at->last < 0 ? input->empty_value : $within(input->values[at->last], 1e300);
    const double to = $within(input->values[at->present], 1e300);
    if (at->present == t || at->last < 0) return to;
    const double from = $within(input->values[at->last], 1e300);
    return from + (to - from) * (t - at->last) / (at->present - at->last);
}

static inline int32_t $next_sample(const struct $input *input, struct $cursor *at) {
    const int32_t sample = (int32_t)(($next_value(input, at) - input->mean) * input->steps_per_unit);
    at->sum += (uint32_t)sample;
    return sample;
}

static const struct $cursor $start = {0, -1, -1, 0};

/* A series that is too short for a view repeats its samples. */
static inline void $stretch(struct $input *input) {
    struct $cursor at = $start;
    double value = 0;
    for (int32_t t = 0; t < $stretched_length; ++t) {
        if (at.place <= t * input->length / $stretched_length) value = $next_value(input, &at);
        input->stretched[t] = value;
    }
    input->values = input->stretched;
    input->length = $stretched_length;
}

static inline void $prepare(struct $input *input, double centre, double deviation) {
    input->empty_value = centre;
    if (input->length < $stretched_length) $stretch(input);
    const int32_t length = input->length;
    struct $cursor at = $start;
    const double first = $next_value(input, &at);
    double sum = 0, farthest = 1e-290;
    while (at.place < length) sum += $next_value(input, &at) - first;
    input->mean = first + sum / length;
    for (at = $start; at.place < length;) {
        const double distance = $next_value(input, &at) - input->mean;
        if (distance > farthest) farthest = distance;
        if (-distance > farthest) farthest = -distance;
    }
    const double steps = 268435456.0 / (length < $widest_box ? length : $widest_box);
    input->steps_per_unit = steps / farthest;
    int64_t magnitudes = 0;
    input->sums[0] = 0;
    for (at = $start; at.place < length;) {
        const int32_t sample = $next_sample(input, &at);
        magnitudes += sample < 0 ? -sample : sample;
        if (at.place <= @_buffer_length) input->sums[at.place] = at.sum;
    }
    input->total = at.sum;
    input->absolute = magnitudes == 0 ? 0 : (float)$within(farthest / deviation / steps, 1e12);
    input->relative = magnitudes == 0 ? 0 : (float)$within(length / (double)magnitudes, 1e12);
    input->shift = (float)$within((input->mean - centre) / deviation, 1e12);
}

/* The sum of the samples before t, which never falls from one call with a cursor to the next. */
static inline uint32_t $sum_before(const struct $input *input, struct $cursor *at, int32_t t) {
    if (t >= input->length) return input->total;
    if (t <= @_buffer_length) return input->sums[t < 0 ? 0 : t];
    while (at->place < t) $next_sample(input, at);
    return at->sum;
}
)C";

inline constexpr std::string_view c_series_views = R"C(
/* Each level's set of the largest channels, and its gap to the next. Of equal ones, the later
   ranks higher. */
static inline void $rank(const int32_t *values, int *sets, int32_t *gaps) {
    int order[5];
    for (int c = 0; c < 5; ++c) {
        int place = 0;
        for (int other = 0; other < 5; ++other) place += values[other] + (other > c) > values[c];
        order[place] = c;
    }
    for (int level = 0, set = 0; level < 4; ++level) {
        sets[level] = set |= 1 << order[level];
        gaps[level] = values[order[level]] - values[order[level + 1]];
    }
}

/* A feature is a rough root, found by halving the exponent. */
static inline void $add_feature(size_t feature, float square, int64_t *votes) {
    union { float number; uint32_t bits; } root;
    root.number = square;
    root.bits = (root.bits >> 1) + $half_exponent_bias;
    for (size_t output = 0; output < $outputs; ++output)
        votes[output] += $weights[feature * $outputs + output] * (int32_t)root.number;
}

/* Slides one view along the series. Its features are numbered from `feature`. */
static inline void $slide(size_t view, const struct $input *inputs, size_t feature, int64_t *votes) {
    const int32_t length = inputs->length, order = $orders[view], windows = $windows[view];
    int64_t spacing = $spacings[view];
    if ($is_elastic[view]) spacing = spacing * length / $typical_length;
    spacing = spacing < 256 ? 256 : spacing > 64 * length ? 64 * length : spacing;
    const int64_t wanted = (spacing * $smoothings[view] + 32768) / 65536;
    const int32_t width = (int32_t)(wanted < 1 ? 1 : wanted > $widest_box ? $widest_box : wanted);
    const int32_t before = ((int32_t)(spacing / 64) + (order + 1) * width - 1) / 2;

    struct $cursor cursors[5][4];
    int32_t starts[5], offsets[5], flips[5];
    float gains[5];
    for (int c = 0; c < 5; ++c) {
        const struct $input *input = inputs + $view_inputs[5 * view + c];
        const int32_t mean = $sees_mean[view] ? $whole($gains[view] * input->shift, 1e9f) : 0;
        flips[c] = -($flips[view] >> c & 1);
        const int32_t offset = $offsets[5 * view + c] + (flips[c] ? -mean : mean);
        offsets[c] = offset < -$largest_signal ? -$largest_signal : offset > $largest_signal ? $largest_signal : offset;
        starts[c] = (int32_t)(($is_paired[view] ? c - c % 2 : c) * spacing / 256) - before;
        gains[c] = $gains[view] * ($is_relative[view] ? input->relative : input->absolute) / (float)width;
        for (int i = 0; i < 4; ++i) cursors[c][i] = $start;
    }

    /* A window is two neighbouring segments. Each has its sets' counts, then their summed gaps. */
    int32_t totals[2][64] = {{0}};
    for (int32_t segment = 0, t = 0; segment <= windows; ++segment) {
        int32_t *const newer = totals[segment % 2], *const older = totals[1 - segment % 2];
        for (const int32_t end = (segment + 1) * length / (windows + 1); t < end; ++t) {
            int32_t values[5], gaps[4];
            int sets[4];
            for (int c = 0; c < 5; ++c) {
                const struct $input *input = inputs + $view_inputs[5 * view + c];
                uint32_t sums[4] = {0};
                for (int i = 0; i < 4 && i < order + 2; ++i)
                    sums[i] = $sum_before(input, &cursors[c][i], starts[c] + t + i * width);
                const uint32_t sum = order == 0   ? sums[1] - sums[0]
                                     : order == 1 ? sums[2] - 2 * sums[1] + sums[0]
                                                  : sums[3] - 3 * (sums[2] - sums[1]) - sums[0];
                values[c] = ($whole((float)(int32_t)sum * gains[c], $largest_signal) ^ flips[c]) + offsets[c];
            }
            $rank(values, sets, gaps);
            for (int level = 0; level < 4; ++level) {
                newer[sets[level]] += 1;
                newer[32 + sets[level]] += gaps[level] < $largest_gap ? gaps[level] : $largest_gap;
            }
        }
        if (segment == 0) continue;
        const float scale = $largest_square / (float)(t - (segment - 1) * length / (windows + 1));
        for (int i = 0; i < 64; ++i, ++feature) {
            $add_feature(feature, (float)(older[i] + newer[i]) * (i < 32 ? scale : scale / $largest_gap), votes);
            older[i] = 0;
        }
    }
}

%if $fixed_count
/* Ranks five places of the series, as if it were shrunk or stretched to a set number of points. */
static inline void $rank_places(size_t view, const struct $input *inputs, size_t feature, int64_t *votes) {
    const int32_t length = inputs->length, wanted = length / $points;
    const int32_t width = wanted < 1 ? 1 : wanted > $widest_box ? $widest_box : wanted;
    int32_t values[5], gaps[4];
    int sets[4];
    for (size_t c = 0, i = 5 * view; c < 5; ++c, ++i) {
        const struct $input *input = inputs + $places[i] / $points;
        const int32_t first = (int32_t)((int64_t)($places[i] % $points) * (length - width) / ($points - 1));
        struct $cursor at = $start;
        const uint32_t earlier = $sum_before(input, &at, first);
        const int32_t sum = (int32_t)($sum_before(input, &at, first + width) - earlier);
        const float mean = (float)sum * input->absolute / (float)width + input->shift;
        values[c] = $whole((mean - $anchors[i]) * $fixed_gains[i], $largest_square / 2);
    }
    $rank(values, sets, gaps);
    for (int level = 0; level < 4; ++level) $add_feature(feature + (size_t)sets[level], (float)gaps[level], votes);
}

%end
)C";

inline constexpr std::string_view c_series_interface = R"C(
/* Returns the first class of those with the most votes, or -1. */
static inline int $vote(const double *values, int given_length, int64_t *votes) {
    struct $input inputs[$inputs];
    int32_t length = 0;
    for (size_t i = 0; i < $inputs; ++i) {
        int32_t end = given_length;
        inputs[i].values = values + i * (size_t)(end > 0 ? end : 0);
        while (end > length && !$is_finite(inputs[i].values[end - 1])) --end;
        if (end > length) length = end;
    }
    if (length < $shortest || length > $longest) return -1;
    for (size_t i = 0; i < $inputs; ++i) {
        inputs[i].length = length;
        $prepare(inputs + i, $centres[i], $deviations[i]);
    }
    /* Of two classes, the first has no votes. */
    int64_t *const outputs = votes + ($classes - $outputs);
    votes[0] = 0;
    for (size_t output = 0; output < $outputs; ++output) outputs[output] = $biases[output];
    size_t feature = 0;
    for (size_t view = 0; view < $sliding_count; feature += 64 * (size_t)$windows[view++])
        $slide(view, inputs, feature, outputs);
%if $fixed_count
    for (size_t view = 0; view < $fixed_count; ++view) $rank_places(view, inputs, feature + 32 * view, outputs);
%end
    int best = 0;
    for (int c = 0; c < $classes; ++c)
        if (votes[c] > votes[best]) best = c;
    return best;
}

/* Returns a place in @_labels, or -1 if the series has fewer than $shortest samples or more than $longest.
   `values` has `length` samples of each channel, channel after channel, with NaN for a missing one. */
static inline int @_predict(const double *values, int length) {
    int64_t votes[$classes];
    return $vote(values, length, votes);
}

/* The same, and unless it returns -1, it writes a probability for each label. */
static inline int @_proba(const double *values, int length, double *probabilities) {
    int64_t votes[$classes];
    const int best = $vote(values, length, votes);
    if (best < 0) return best;
    for (int c = 0; c < $classes; ++c) probabilities[c] = ((double)votes[c] - (double)votes[best]) * $logit_per_vote;
    $softmax(probabilities);
    return best;
}
)C";

} // namespace pydr::detail
