// The source of the kernels that answers.hpp declares.

/// A vector of rows' logits, which lie by slot in the job's scratch.
class LogitLanes {
public:
    static constexpr std::size_t size = lanes<double>;

    LogitLanes(const AnswerJob& job, std::size_t row)
        : logits_(job.scratch), slots_(job.slots), classes_(job.classes), row_(row),
          rows_(job.rows - row < size ? job.rows - row : size) {
        for (std::size_t slot = 0; slot < classes_; ++slot)
            store(logits_ + slot * size, job.biases[slot] - Doubles{});
        add(job.votes);
        for (const LogitPart<float>& terms : job.terms) add(terms);
    }

    /// Replaces the logits by their softmax.
    [[gnu::always_inline]] void normalise() {
        Doubles top = of_slot(0);
        for (std::size_t slot = 1; slot < classes_; ++slot) top = larger(top, of_slot(slot));
        for (std::size_t slot = 0; slot < classes_; ++slot)
            store(logits_ + slot * size, of_slot(slot) - top);
        exponentials(logits_, classes_ * size);
        Doubles total = {};
        for (std::size_t c = 0; c < classes_; ++c) total += of_class(c);
        const Doubles inverse = 1 / total;
        for (std::size_t slot = 0; slot < classes_; ++slot)
            store(logits_ + slot * size, of_slot(slot) * inverse);
    }

    void write_rows(double* output) const {
        // A row's last square spills into the next row, so it goes first, and through scratch.
        double* staged = logits_ + classes_ * size;
        for (std::size_t end = (classes_ + size - 1) / size * size; end > 0; end -= size) {
            const std::size_t first = end - size;
            Square square;
#pragma GCC unroll 8
            for (std::size_t i = 0; i < size; ++i)
                square[i] = of_class(first + i < classes_ ? first + i : first);
            transpose(square);
#pragma GCC unroll 8
            for (std::size_t i = 0; i < size; ++i) store(staged + i * classes_ + first, square[i]);
        }
        std::memcpy(output + row_ * classes_, staged, rows_ * classes_ * sizeof(double));
    }

    [[gnu::always_inline]] void write_classes(std::size_t* output) const {
        using Places = Vector<std::int64_t>;
        Doubles top = of_class(0);
        Places best = {};
        for (std::size_t c = 1; c < classes_; ++c) {
            const Doubles logit = of_class(c);
            best = logit > top ? Places{} + static_cast<std::int64_t>(c) : best;
            top = larger(top, logit);
        }
        for (std::size_t i = 0; i < rows_; ++i)
            output[row_ + i] = static_cast<std::size_t>(best[i]);
    }

private:
    [[nodiscard, gnu::always_inline]] Doubles of_slot(std::size_t slot) const {
        return load<Doubles>(logits_ + slot * size);
    }
    [[nodiscard, gnu::always_inline]] Doubles of_class(std::size_t c) const {
        return of_slot(slots_[c]);
    }

    [[gnu::always_inline]] void add(std::size_t slot, Doubles sums, double scale) {
        if (slot < classes_) store(logits_ + slot * size, of_slot(slot) + product(sums, scale));
    }

    template <class T>
    [[gnu::always_inline]] void add(const LogitPart<T> part) {
        if (part.outputs == 0) return;
        const T* sums = part.sums + row_ * part.width;
        if (part.width == 1) {
            add(0, load_doubles<T>(sums), -0.5 * part.scale);
            add(1, load_doubles<T>(sums), 0.5 * part.scale);
            return;
        }
        for (std::size_t first = 0; first < part.outputs; first += size) {
            Square square;
#pragma GCC unroll 8
            for (std::size_t i = 0; i < size; ++i)
                square[i] = load_doubles<T>(sums + i * part.width + first);
            transpose(square);
#pragma GCC unroll 8
            for (std::size_t i = 0; i < size; ++i) {
                if (first + i < part.outputs) add(first + i, square[i], part.scale);
            }
        }
    }

    double* logits_;
    const std::uint32_t* slots_;
    std::size_t classes_;
    std::size_t row_;
    std::size_t rows_;
};

inline void answer_logits(const AnswerJob& job, double* logits) {
    for (std::size_t row = 0; row < job.rows; row += LogitLanes::size)
        LogitLanes(job, row).write_rows(logits);
}

inline void answer_probabilities(const AnswerJob& job, double* probabilities) {
    for (std::size_t row = 0; row < job.rows; row += LogitLanes::size) {
        LogitLanes logits(job, row);
        logits.normalise();
        logits.write_rows(probabilities);
    }
}

inline void answer_classes(const AnswerJob& job, std::size_t* classes) {
    for (std::size_t row = 0; row < job.rows; row += LogitLanes::size)
        LogitLanes(job, row).write_classes(classes);
}

inline constexpr AnswerKernels answer_kernels = {answer_logits, answer_probabilities,
                                                 answer_classes};
