//! Formats numbers and users' text for messages.

/// Defines an enum with a description of each variant (`words`), and a list of all variants (`ALL`).
#[macro_export]
macro_rules! worded {
    ($(#[$doc:meta])* $name:ident { $($(#[$why:meta])* $variant:ident: $words:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum $name { $($(#[$why])* $variant),* }

        impl $name {
            #[allow(dead_code, reason = "not every enum is listed")]
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn words(self) -> &'static str {
                match self { $(Self::$variant => $words),* }
            }
        }
    };
}

/// A user's text for a message: in quotes, escaped, and cut to a readable length.
pub fn quoted(text: impl AsRef<[u8]>) -> String {
    let text = String::from_utf8_lossy(text.as_ref());
    let shown: String = text.chars().take(60).collect();
    format!("{shown:?}{}", if shown.len() < text.len() { "…" } else { "" })
}

/// Reads a whole number from `least` to `most`. The error names it as `what`.
pub fn number(text: impl AsRef<[u8]>, what: &str, least: u64, most: u64) -> Result<u64, String> {
    let parsed = str::from_utf8(text.as_ref()).ok().and_then(|text| text.parse().ok());
    parsed.filter(|value| (least..=most).contains(value)).ok_or_else(|| {
        format!("{what} must be a whole number from {least} to {most}, not {}", quoted(text))
    })
}

/// Formats a count with commas between the thousands.
pub fn count(value: impl TryInto<u64>) -> String {
    match value.try_into().unwrap_or(u64::MAX) {
        value @ ..1000 => value.to_string(),
        value => format!("{},{:03}", count(value / 1000), value % 1000),
    }
}

/// A count and its noun: "1 call", "2,000 calls".
pub fn plural(amount: impl TryInto<u64>, noun: &str) -> String {
    let amount = count(amount);
    format!("{amount} {noun}{}", if amount == "1" { "" } else { "s" })
}

#[test]
fn counts_read_as_people_write_them() {
    assert_eq!([0, 1, 1_020_003].map(|n| plural(n, "key")), ["0 keys", "1 key", "1,020,003 keys"]);
}
