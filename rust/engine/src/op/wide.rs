//! MINLOC and MAXLOC on pairs in AVX2. The compiler vectorizes the other kernels by itself, but it
//! takes pairs apart and puts them together again, at four times the cost.

use std::arch::x86_64::{
    __m256i, _CMP_LT_OQ, _CMP_UNORD_Q, _mm256_andnot_si256, _mm256_blendv_epi8, _mm256_cmp_pd,
    _mm256_cmp_ps, _mm256_cmpgt_epi16, _mm256_cmpgt_epi64, _mm256_movemask_epi8, _mm256_or_si256,
    _mm256_setzero_si256, _mm256_shuffle_epi8,
};
use std::{array, mem::transmute};

/// Comparisons of vectors of this type, as masks. The processor must have AVX2.
pub trait Lanes: Sized {
    unsafe fn less(a: __m256i, b: __m256i) -> __m256i;
    unsafe fn unordered(a: __m256i, b: __m256i) -> __m256i;
}

macro_rules! lanes {
    ($type:ty, |$a:ident, $b:ident| $less:expr, $unordered:expr) => {
        #[allow(unused_variables, clippy::missing_transmute_annotations)]
        impl Lanes for $type {
            #[inline(always)]
            unsafe fn less($a: __m256i, $b: __m256i) -> __m256i {
                // SAFETY: the caller vouches for AVX2, and all vectors of a width are plain bits.
                unsafe { $less }
            }

            #[inline(always)]
            unsafe fn unordered($a: __m256i, $b: __m256i) -> __m256i {
                // SAFETY: as in `less`.
                unsafe { $unordered }
            }
        }
    };
    ($type:ty, $compare:ident) => {
        lanes!(
            $type,
            |a, b| transmute($compare::<_CMP_LT_OQ>(transmute(a), transmute(b))),
            transmute($compare::<_CMP_UNORD_Q>(transmute(a), transmute(b)))
        );
    };
}

lanes!(i16, |a, b| _mm256_cmpgt_epi16(b, a), _mm256_setzero_si256());
lanes!(i64, |a, b| _mm256_cmpgt_epi64(b, a), _mm256_setzero_si256());
lanes!(f32, _mm256_cmp_ps);
lanes!(f64, _mm256_cmp_pd);

/// Combines as many of `count` pairs as fill whole vectors, by the rule of `kernels::takes_first!`, and
/// returns their number.
///
/// # Safety
///
/// The processor must have AVX2, and both addresses must be valid for `count` pairs of `T`.
#[target_feature(enable = "avx2")]
pub unsafe fn located<T: Lanes, const LEAST: bool>(
    from: *const __m256i,
    into: *mut __m256i,
    count: usize,
) -> usize {
    let (size, pairs) = (size_of::<T>(), size_of::<__m256i>() / size_of::<[T; 2]>());
    // Shuffles that give both halves of a pair its first, or its second.
    let spread = |half: usize| array::from_fn(|byte| (byte & 15 & !size | half).to_le_bytes()[0]);
    // SAFETY: as the caller promises.
    unsafe {
        let [first, second] = [0, size].map(|half| transmute::<[u8; 32], __m256i>(spread(half)));
        for at in 0..count / pairs {
            let (a, b) = (from.add(at).read_unaligned(), into.add(at).read_unaligned());
            let less = T::less(a, b);
            let (mut wins, mut loses) =
                if LEAST { (less, T::less(b, a)) } else { (T::less(b, a), less) };
            if _mm256_movemask_epi8(T::unordered(a, b)) != 0 {
                let (a_nan, b_nan) = (T::unordered(a, a), T::unordered(b, b));
                wins = _mm256_or_si256(wins, _mm256_andnot_si256(b_nan, a_nan));
                loses = _mm256_or_si256(loses, _mm256_andnot_si256(a_nan, b_nan));
            }
            let takes_a = _mm256_or_si256(
                wins,
                _mm256_andnot_si256(loses, _mm256_shuffle_epi8(less, second)),
            );
            into.add(at).write_unaligned(_mm256_blendv_epi8(
                b,
                a,
                _mm256_shuffle_epi8(takes_a, first),
            ));
        }
    }
    count / pairs * pairs
}
