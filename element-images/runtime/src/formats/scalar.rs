//! Numbers and booleans from their text.

#[inline]
pub fn float(text: &str) -> Option<f64> {
    fast_float2::parse(text).ok().filter(|number: &f64| number.is_finite())
}

/// The decimal that a 32-bit float stands for: 0.1, and not 0.10000000149011612.
pub fn widened(number: f32) -> f64 {
    float(zmij::Buffer::new().format(number)).unwrap_or(number.into())
}

/// A whole number in digits. Up to 18 of them need no check for overflow.
#[inline]
pub fn digits(text: &str) -> Option<i64> {
    let add = |sum: i64, byte: u8| byte.is_ascii_digit().then(|| sum * 10 + i64::from(byte - b'0'));
    if (1..=18).contains(&text.len()) {
        text.bytes().try_fold(0, add).or_else(|| text.parse().ok())
    } else {
        text.parse().ok()
    }
}

/// Also `2.0` and `1e3`, but never by way of a float.
pub fn integer(text: &str) -> Option<i64> {
    text.parse().ok().or_else(|| match scaled(text, 0)? {
        (number, true) => number.try_into().ok(),
        _ => None,
    })
}

pub fn boolean(text: &str) -> Option<bool> {
    let is = |words: [&str; 2]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    if is(["true", "1"]) { Some(true) } else { is(["false", "0"]).then_some(false) }
}

/// A decimal number times ten to the `power`, cut to a whole number, and whether nothing was cut off.
pub fn scaled(text: &str, power: u32) -> Option<(i128, bool)> {
    let (mantissa, exponent) = match text.split_once(['e', 'E']) {
        Some((mantissa, exponent)) => (mantissa, exponent.parse::<i16>().ok()?),
        None => (text, 0),
    };
    let negative = mantissa.starts_with('-');
    let unsigned = mantissa.strip_prefix(['-', '+']).unwrap_or(mantissa);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    if whole.is_empty() && fraction.is_empty() {
        return None;
    }
    let mut places = whole.len() as i64 + i64::from(exponent) + i64::from(power);
    let (mut number, mut exact) = (0_i128, true);
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = digit.to_digit(10)?;
        if places > 0 {
            number = number.checked_mul(10)?.checked_add(digit.into())?;
            places -= 1;
        } else {
            exact &= digit == 0;
        }
    }
    if number != 0 && places > 0 {
        number = number.checked_mul(10_i128.checked_pow(places.try_into().ok()?)?)?;
    }
    Some((if negative { -number } else { number }, exact))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integers_are_read_exactly() {
        assert_eq!(integer("9007199254740993.0"), Some(9_007_199_254_740_993));
        assert_eq!(integer("-1.5e3"), Some(-1500));
        assert_eq!(integer("1200e-2"), Some(12));
        assert_eq!(integer("0e999"), Some(0));
        for text in ["1.5", "9223372036854775808", "1e19", "1e999", "", ".", "-", "0x10", "1e", "--1", "NaN"] {
            assert_eq!(integer(text), None, "{text}");
        }
    }

    #[test]
    fn only_finite_numbers_are_floats() {
        assert_eq!(float("+.5"), Some(0.5));
        for text in ["NaN", "inf", "-Infinity", "1e999", "1,5", ""] {
            assert_eq!(float(text), None, "{text}");
        }
    }
}
