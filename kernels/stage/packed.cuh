/* Running stages for a skeleton that works on samples packed in words, as they lie in memory. A
 * verbatim stage then costs nothing. Any other is run as usual, and its samples are packed or
 * unpacked. A run must fill whole words. */
#pragma once

#include "stage/stage.cuh"

/* The words that P pixels of a stage's output take. */
template <int P, typename Stage>
constexpr int packed_words = P *Stage::channels * sizeof(typename Stage::Type) / 4;

/* Like before.eval, on loads that before.fetch has issued. */
template <int P, typename Stage>
LC_INLINE void evaluate_packed(const Stage &before, typename Stage::template Raw<P> &raw, int x,
                               int y, unsigned (&word)[packed_words<P, Stage>])
{
    typedef typename Stage::Type Type;
    if constexpr (Stage::verbatim) {
        raw.in0.realign();
#pragma unroll
        for (int k = 0; k < packed_words<P, Stage>; k++)
            word[k] = raw.in0.word[k];
    } else {
        typename Stage::Value value[P * Stage::channels];
        before.eval(raw, x, y, nullptr, value);
#pragma unroll
        for (int k = 0; k < packed_words<P, Stage>; k++)
            word[k] = Sample<Type>::pack(value + k * (4 / sizeof(Type)));
    }
}

/* Like evaluate_and_store, for P pixels of a skeleton's result of type T. It may reorder `word`. */
template <typename T, int P, int Lanes = 1, typename Stage, int Words>
LC_INLINE void store_packed(const Stage &after, const lc_target &target, int x, int y,
                            unsigned (&word)[Words], bool together = true)
{
    if constexpr (Stage::verbatim) {
        store_run<Lanes>(target, x * (4 * Words / P), y, together, word);
    } else {
        constexpr int in_word = 4 / sizeof(T);
        typename Sample<T>::Value value[Words * in_word];
#pragma unroll
        for (int k = 0; k < Words * in_word; k++)
            value[k] = Sample<T>::unpack(word[k / in_word], k % in_word);
        evaluate_and_store<P, Lanes>(after, target, x, y, value, together);
    }
}
