//! Which of a record's fields holds what. Tables and JSON lines share this.

use grimoire_check::words::{number, quoted};

use super::{is_among, time};
use crate::builder::{Builder, Taken};
use crate::event::Renewal;
use crate::numbering::Key;
use crate::{Event, Op, Options};

/// Names that suggest a column should have been given to a flag.
const HINTS: [(&str, &str, &[&str]); 4] = [
    (
        "--op",
        "operations",
        &["op", "operation", "method", "cmd", "command", "verb", "action", "type", "rw"],
    ),
    (
        "--repeat",
        "counts",
        &[
            "count",
            "repeat",
            "repeats",
            "times",
            "hits",
            "requests",
            "freq",
            "frequency",
            "opcount",
        ],
    ),
    (
        "--size",
        "sizes",
        &["size", "bytes", "length", "len", "valuesize", "objsize", "objectsize", "sizebytes"],
    ),
    ("--ttl-column", "times to live", &["ttl", "ttls", "ttlsec", "ttlseconds", "maxage"]),
];

/// Places count from 0.
#[derive(Default)]
pub(super) struct Columns {
    pub(super) key: usize,
    pub(super) op: Option<usize>,
    pub(super) repeat: Option<usize>,
    /// Their sum is the size.
    pub(super) sizes: Vec<usize>,
    pub(super) power: Option<usize>,
    pub(super) charges: Option<usize>,
    pub(super) time: Option<usize>,
    pub(super) ttl: Option<usize>,
}

impl Columns {
    /// `names` are the first record's: its field names, or its cells, which may be a header.
    pub(super) fn choose(names: &[Vec<u8>], options: &Options) -> Result<Self, String> {
        let width = names.len();
        let named = |name: &str| -> Vec<usize> {
            (0..width)
                .filter(|&at| unquoted(&names[at]).eq_ignore_ascii_case(name.as_bytes()))
                .collect()
        };
        let listed = || names.iter().take(40).map(quoted).collect::<Vec<_>>().join(", ");
        let find = |column: &str| match (column.parse::<usize>(), &named(column.trim())[..]) {
            (Ok(number), _) if (1..=width).contains(&number) => Ok(number - 1),
            (Err(_), &[at]) if options.header != Some(false) => Ok(at),
            (Err(_), [_, _, ..]) => Err(format!("two columns are {column:?}; give its number")),
            _ if width == 1 => {
                Err(format!("no column {column:?}; the only column is {}", listed()))
            }
            _ => Err(format!("no column {column:?}; the {width} columns are {}", listed())),
        };
        let given = |column: &Option<String>| column.as_deref().map(find).transpose();
        let or_implied = |column: &Option<String>, name: &str| {
            let is_there = options.header != Some(false) && !named(name).is_empty();
            column.as_deref().or(is_there.then_some(name)).map(find).transpose()
        };
        let Some(key) = or_implied(&options.key, "key")?.or((width == 1).then_some(0)) else {
            return Err(format!("choose the key with --key COLUMN; the columns are {}", listed()));
        };
        let sizes = match &options.size {
            // One column may have a comma in its name.
            Some(sum) if named(sum.trim()).is_empty() => {
                sum.split(',').map(|column| find(column.trim())).collect::<Result<_, _>>()?
            }
            size => Vec::from_iter(given(size)?),
        };
        Ok(Self {
            key,
            op: given(&options.op)?,
            repeat: given(&options.repeat)?,
            sizes,
            time: given(&options.time)?,
            ttl: given(&options.ttl_column)?,
            power: or_implied(&options.power, "power")?,
            charges: or_implied(&options.charges, "charges")?,
        })
    }

    pub(super) fn in_use(&self) -> impl Iterator<Item = (&'static str, usize)> {
        let all = [
            ("key", Some(self.key)),
            ("operation", self.op),
            ("repeat", self.repeat),
            ("power", self.power),
            ("charges", self.charges),
            ("time", self.time),
            ("TTL", self.ttl),
        ];
        let sizes = self.sizes.iter().map(|&at| ("size", at));
        all.into_iter().filter_map(|(what, at)| Some((what, at?))).chain(sizes)
    }

    /// Says which columns are read, and which of the others look as if they should be.
    pub(super) fn announce(&self, names: Option<&[Vec<u8>]>, builder: &mut Builder<'_>) {
        for (what, at) in self.in_use() {
            let column = names.map_or((at + 1).to_string(), |names| quoted(&names[at]));
            builder.describe(format_args!("{what} in column {column}"));
        }
        let are_given =
            [self.op.is_some(), self.repeat.is_some(), !self.sizes.is_empty(), self.ttl.is_some()];
        for (at, name) in names.into_iter().flatten().enumerate() {
            let letters = name.iter().filter(|byte| byte.is_ascii_alphabetic());
            let word: String =
                letters.map(|letter| char::from(letter.to_ascii_lowercase())).collect();
            for ((flag, what, words), is_given) in HINTS.into_iter().zip(are_given) {
                if !is_given && words.contains(&&*word) && self.in_use().all(|(_, used)| used != at)
                {
                    let name = quoted(unquoted(name));
                    builder.note(format!(
                        "the column {name} is not read; if it holds {what}, pass {flag} {name}"
                    ));
                }
            }
        }
    }

    /// Adds the record whose fields `field` gives.
    pub(super) fn read<'a>(
        &self,
        field: impl Fn(usize) -> &'a [u8],
        builder: &mut Builder<'_>,
    ) -> Taken {
        let word = self.op.map_or(&b"get"[..], |at| unquoted(field(at)));
        if is_among(word, NO_CACHE_OPERATIONS) {
            builder.leave_out(&String::from_utf8_lossy(word).to_uppercase());
            return Ok(());
        }
        let op = operation(word)?;
        if field(self.key).is_empty() {
            return Err(format!("the key, in column {}, is empty", self.key + 1).into());
        }
        let amount = |at, what, least| whole(field(at), what, least);
        // A delete has no use for a size, a power or charges, and often leaves them blank.
        let of_entry = |at: Option<usize>, what, least| {
            at.filter(|_| op != Op::Delete).map(|at| amount(at, what, least)).transpose()
        };
        let mut size = None;
        for &at in &self.sizes {
            size = Some(
                of_entry(Some(at), "the size", 0)?.unwrap_or(0).saturating_add(size.unwrap_or(0)),
            );
        }
        let event = Event {
            op,
            size,
            time: self.time.map(|at| time::instant(unquoted(field(at)))).transpose()?,
            ttl: self.ttl.map_or(Ok(None), |at| time::ttl(unquoted(field(at))))?,
            power: of_entry(self.power, "the power", 1)?.unwrap_or(Event::READ.power),
            charges: of_entry(self.charges, "the charges", 1)?.unwrap_or(Event::READ.charges),
            renewal: if is_among(word, EDITS) { Renewal::Never } else { Renewal::Always },
            ..Event::READ
        };
        let times = self.repeat.map_or(Ok(1), |at| amount(at, "the repeat count", 0))?;
        builder.push(Key::Text(field(self.key)), event, times)
    }
}

/// Data frames write whole numbers as "2.0".
pub(super) fn whole(field: &[u8], what: &str, least: u64) -> Result<u64, String> {
    let field = unquoted(field);
    number(field.strip_suffix(b".0").unwrap_or(field), what, least, u64::MAX)
}

/// For all but keys in a tab-separated table, which some programs quote all the same.
pub(super) fn unquoted(field: &[u8]) -> &[u8] {
    field.strip_prefix(b"\"").and_then(|rest| rest.strip_suffix(b"\"")).unwrap_or(field)
}

const OPERATIONS: [(Op, &str); 3] = [
    (Op::Read, "get gets read r head"),
    (Op::Write, "set put write w add insert update replace cas append prepend incr decr"),
    (Op::Delete, "delete del remove"),
];

/// The writes that leave a held entry its time to live, as they do in memcached.
const EDITS: &str = "append prepend incr decr";

/// The methods of HTTP that a cache passes on.
const NO_CACHE_OPERATIONS: &str = "post patch options connect trace propfind";

pub(super) fn operation(word: &[u8]) -> Result<Op, String> {
    OPERATIONS.iter().find(|(_, words)| is_among(word, words)).map(|&(op, _)| op).ok_or_else(|| {
        let [reads, writes, deletes] = OPERATIONS.map(|(_, words)| words);
        format!("unknown operation {}; reads are {reads}, writes are {writes}, and deletes are {deletes}", quoted(word))
    })
}
