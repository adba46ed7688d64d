//! The escapes of a JavaScript string.

/// The value of a string's text. A malformed escape stands for itself.
pub fn unescaped(mut rest: &str) -> String {
    let mut units = Vec::new();
    while let Some((plain, escape)) = rest.split_once('\\') {
        units.extend(plain.encode_utf16());
        let (digits, length) = match escape.as_bytes() {
            [b'u', b'{', ..] => escape
                .get(..escape.floor_char_boundary(10))
                .and_then(|it| it.find('}'))
                .map_or((None, 0), |end| (escape.get(2..end), end + 1)),
            [b'u', ..] => (escape.get(1..5), 5),
            [b'x', ..] => (escape.get(1..3), 3),
            _ => (None, 0),
        };
        let first = escape.chars().next().unwrap_or('\\');
        let (code, length) = match (
            digits.and_then(|digits| u32::from_str_radix(digits, 16).ok()),
            first,
        ) {
            (Some(code), _) => (code, length),
            (None, 'n') => (10, 1),
            (None, 't') => (9, 1),
            (None, 'r') => (13, 1),
            (None, other) => (other.into(), other.len_utf8()),
        };
        // Half of a surrogate pair is no character, but is one unit.
        units.extend_from_slice(&char::from_u32(code).map_or(vec![code as u16], |it| {
            it.encode_utf16(&mut [0; 2]).to_vec()
        }));
        rest = escape.get(length..).unwrap_or("");
    }
    units.extend(rest.encode_utf16());
    String::from_utf16_lossy(&units)
}
