//! Decides which column of a record holds the key, the operation, the size and so on.

use grimoire_common::words::quoted;
use indexmap::IndexMap;

use super::common_names::{self, Part, Role};
use crate::formats::text::{is_among, typed, unquoted};
use crate::options::{Options, is_none};

/// Returns a record's field by its index, or `None` if the record lacks that field.
pub(crate) trait Fields<'f>: Fn(usize) -> Option<&'f [u8]> + Copy {}
impl<'f, F: Fn(usize) -> Option<&'f [u8]> + Copy> Fields<'f> for F {}

/// The names of the columns or, for a table with no header, the cells of its first row.
#[derive(Clone, Copy)]
pub(crate) struct Names<'a> {
    pub(crate) names: &'a [Vec<u8>],
    /// Whether `names` is a header. If not, a column can be given only by its number.
    pub(crate) are_header: bool,
}

/// The index of each column that has a meaning, counting from 0.
#[derive(Clone, Default)]
pub(super) struct Columns {
    /// The columns that are joined to make the key.
    pub(super) keys: Vec<usize>,
    pub(super) op: Option<usize>,
    pub(super) status: Option<usize>,
    pub(super) outcome: Option<usize>,
    /// Whether `true` in the outcome column means a miss.
    pub(super) tells_misses: bool,
    pub(super) repeat: Option<usize>,
    /// The columns that are added to make the size, each with its unit in bytes.
    pub(super) sizes: Vec<(usize, u64)>,
    pub(super) power: Option<usize>,
    pub(super) charges: Option<usize>,
    pub(super) time: Option<usize>,
    /// The date, for a time column that holds only the time of day.
    pub(super) date: Option<usize>,
    pub(super) ttl: Option<usize>,
    /// A column that may hold an HTTP request line, as in `GET /a HTTP/1.1`.
    pub(super) request: Option<usize>,
    /// A column that says whether the cache was consulted. If it is false or missing, the cache was
    /// skipped.
    pub(super) lookup: Option<usize>,
    /// The `--where` columns, each with the values that it accepts.
    pub(super) filters: Vec<(usize, Vec<String>)>,
    /// The remaining columns are not read, but are watched for signs that they should be.
    pub(super) maybe_ops: Vec<usize>,
    pub(super) maybe_statuses: Vec<usize>,
    pub(super) maybe_sizes: Vec<usize>,
    pub(super) counts: Vec<usize>,
    pub(super) key_parts: Vec<(usize, Part)>,
}

impl Names<'_> {
    /// The columns with this name or, if there are none, the nested fields whose path ends in it.
    fn called(self, name: &str) -> Vec<usize> {
        let those = |is_called: fn(&[u8], &[u8]) -> bool| {
            let is_called =
                |&at: &usize| is_called(unquoted(&self.names[at]), name.trim().as_bytes());
            Vec::from_iter((0..self.names.len()).filter(|_| self.are_header).filter(is_called))
        };
        Some(those(<[u8]>::eq_ignore_ascii_case))
            .filter(|it| !it.is_empty())
            .unwrap_or_else(|| those(ends_in))
    }

    fn listed(self) -> String {
        let names = self.names.iter().filter(|name| !name.is_empty() || !self.are_header);
        Vec::from_iter(names.take(40).map(quoted)).join(", ")
    }

    fn find(self, column: &str) -> Result<usize, String> {
        let width = self.names.len();
        match (column.trim().parse::<usize>(), &self.called(column)[..]) {
            (Ok(number), _) if (1..=width).contains(&number) => Ok(number - 1),
            (Err(_), &[at]) => Ok(at),
            (Err(_), [_, _, ..]) => Err(format!(
                "two columns are named {column:?}; give the full name or the number of the one you mean"
            )),
            _ if width == 1 => {
                Err(format!("no column {column:?}; the only column is {}", self.listed()))
            }
            _ => Err(format!("no column {column:?}; the {width} columns are {}", self.listed())),
        }
    }

    fn find_all(self, list: &str) -> Result<Vec<usize>, String> {
        // One column may have a comma in its name.
        match self.called(list).is_empty() {
            true => list.split(',').map(|column| self.find(column.trim())).collect(),
            false => Ok(vec![self.find(list)?]),
        }
    }

    pub(crate) fn keys(self, options: &Options) -> Result<Vec<usize>, String> {
        match &options.key {
            Some(list) => self.find_all(list),
            None if !self.called("key").is_empty() => self.find_all("key"),
            None if self.names.len() == 1 => Ok(vec![0]),
            None => {
                Err(format!("choose the key with --key COLUMN; the columns are {}", self.listed()))
            }
        }
    }

    /// The text that selects this column in a flag: its name if that is unambiguous, or else its number.
    pub(super) fn typed(self, at: usize) -> String {
        let name = String::from_utf8_lossy(unquoted(&self.names[at]));
        let is_clear = self.called(&name) == [at] && !is_none(&name) && !name.starts_with('-');
        if is_clear && name.parse::<usize>().is_err() {
            typed(&*name)
        } else {
            (at + 1).to_string()
        }
    }
}

/// Whether a nested field's path ends in this name, as `fields.key` ends in `key`.
pub(crate) fn ends_in(path: &[u8], name: &[u8]) -> bool {
    let dot = path.len().checked_sub(name.len() + 1);
    dot.is_some_and(|dot| path[dot] == b'.' && path[dot + 1..].eq_ignore_ascii_case(name))
}

/// Detects columns by their common names, among the columns that no flag names.
struct Chooser<'a> {
    names: Names<'a>,
    /// The rank, role and index of each recognized column, the best match first.
    roles: Vec<(usize, Role, usize)>,
}

impl Chooser<'_> {
    fn all(&self, role: Role) -> Vec<usize> {
        self.roles.iter().filter(|it| it.1 == role).map(|it| it.2).collect()
    }

    /// The best match for a role. A tie is an error, which tells the user to choose with `flag`.
    fn surest(&self, role: Role, flag: &str) -> Result<Option<usize>, String> {
        let mut found = self.roles.iter().filter(|it| it.1 == role);
        match (found.next(), found.next()) {
            (Some(&(rank, _, one)), Some(&(next_rank, _, other))) if rank == next_rank => {
                Err(either(self.names, flag, one, other))
            }
            (first, _) => Ok(first.map(|it| it.2)),
        }
    }

    fn column(
        &self,
        given: &Option<String>,
        role: Role,
        flag: &str,
    ) -> Result<Option<usize>, String> {
        match given {
            Some(column) if is_none(column) => Ok(None),
            Some(column) => self.names.find(column).map(Some),
            None => self.surest(role, flag),
        }
    }

    /// The column that a flag gives or, failing that, the column with exactly this `name`.
    fn exact(&self, given: &Option<String>, name: Option<&str>) -> Result<Option<usize>, String> {
        let is_there = |name: &str| self.names.names.iter().any(|it| is_among(unquoted(it), name));
        let implied = name.filter(|name| self.names.are_header && is_there(name));
        let column = given.as_deref().or(implied).filter(|column| !is_none(column));
        column.map(|column| self.names.find(column)).transpose()
    }

    fn sizes(&self, given: &Option<String>) -> Result<Vec<(usize, u64)>, String> {
        let places = match given {
            Some(list) if is_none(list) => Vec::new(),
            Some(list) => self.names.find_all(list)?,
            None => match self.surest(Role::Size, "--size")? {
                Some(at) if is_of_value(&self.names.names[at]) => {
                    self.all(Role::KeySize).into_iter().take(1).chain([at]).collect()
                }
                size => Vec::from_iter(size),
            },
        };
        let unit = |at: usize| {
            common_names::size_unit(&self.names.names[at]).filter(|_| self.names.are_header)
        };
        Ok(places.into_iter().map(|at| (at, unit(at).unwrap_or(1))).collect())
    }
}

/// Unless the field has one of the `wanted` values, returns the label under which the record is left out.
pub(crate) fn failed_filter<'w>(
    name: &[u8],
    value: Option<&[u8]>,
    mut wanted: impl Iterator<Item = &'w str>,
) -> Option<String> {
    let value = value.unwrap_or_default();
    let fails = !wanted.any(|it| value.eq_ignore_ascii_case(it.trim().as_bytes()));
    fails.then(|| String::from_utf8_lossy(&[name, value].join(&b'=')).into_owned())
}

/// Whether the column's name, such as `value_size`, shows that the size does not include the key.
fn is_of_value(name: &[u8]) -> bool {
    name.to_ascii_lowercase().windows(3).any(|part| part == b"val")
}

pub(super) fn either(names: Names<'_>, flag: &str, one: usize, other: usize) -> String {
    let (one, other) = (names.typed(one), names.typed(other));
    let neither = if flag == "--key" { String::new() } else { format!(", or {flag} none") };
    format!("two columns could be the {flag} column; pass {flag} {one}, or {flag} {other}{neither}")
}

impl Columns {
    pub(super) fn choose(names: Names<'_>, options: &Options) -> Result<Self, String> {
        let keys = names.keys(options)?;
        let mut asked = Vec::from_iter(options.columns().filter_map(|it| names.find(it).ok()));
        asked.extend(&keys);
        let free = (0..names.names.len()).filter(|at| names.are_header && !asked.contains(at));
        let roles = free.filter_map(|at| {
            common_names::role(&names.names[at]).map(|(role, rank)| (rank, role, at))
        });
        let mut chooser = Chooser { names, roles: roles.collect() };
        chooser.roles.sort_by_key(|&(rank, _, at)| (rank, at));

        let op = chooser.column(&options.op, Role::Op, "--op")?;
        let ttl = chooser.column(&options.ttl_column, Role::Ttl, "--ttl-column")?;
        if let (None, None, false, [at, ..]) =
            (ttl, &options.ttl_column, options.ignore_ttl, &chooser.all(Role::MaybeTtl)[..])
        {
            let column = names.typed(*at);
            return Err(format!(
                "if column {column} holds the entries' TTLs, pass --ttl-column {column}; if not, pass --ttl-column none"
            ));
        }
        let date = chooser.all(Role::Date).first().copied();
        // Unless entries expire, it hardly matters which of two time columns is used.
        let time = match chooser.column(&options.time, Role::Time, "--time") {
            Err(_) if options.time.is_none() && options.ttl.is_none() && ttl.is_none() => {
                chooser.all(Role::Time).first().copied()
            }
            time => time?.or(date.filter(|_| options.time.is_none())),
        };
        let outcome = chooser.column(&options.outcome, Role::Outcome, "--outcome")?;
        let watched =
            |is_watched: bool, role| if is_watched { chooser.all(role) } else { Vec::new() };
        let mut filters = IndexMap::<usize, Vec<String>>::new();
        for (column, value) in &options.filters {
            filters.entry(names.find(column)?).or_default().push(value.trim().to_owned());
        }
        let ignored = Vec::from_iter(options.ignored_fields.iter().flat_map(|it| names.find(it)));
        let key_parts = chooser.roles.iter().filter_map(|&(_, role, at)| match role {
            Role::KeyPart(Part::Host) if options.one_site => None,
            Role::KeyPart(part) if !ignored.contains(&at) => Some((at, part)),
            _ => None,
        });
        Ok(Self {
            keys,
            filters: filters.into_iter().collect(),
            key_parts: key_parts.collect(),
            lookup: watched(options.outcome.is_none(), Role::Lookup).first().copied(),
            maybe_statuses: watched(options.status.is_none(), Role::MaybeStatus),
            op,
            status: chooser.column(&options.status, Role::Status, "--status")?,
            outcome,
            tells_misses: outcome
                .is_some_and(|at| names.are_header && common_names::is_of_misses(&names.names[at])),
            repeat: chooser.exact(&options.repeat, None)?,
            sizes: chooser.sizes(&options.size)?,
            power: chooser.exact(&options.power, Some("power"))?,
            charges: chooser.exact(&options.charges, Some("charges"))?,
            time,
            date: date.filter(|&at| time.is_some_and(|time| time != at)),
            ttl,
            maybe_ops: watched(options.op.is_none() && op.is_none(), Role::MaybeOp),
            maybe_sizes: chooser.all(Role::MaybeSize),
            request: names.called("request").first().copied().filter(|_| options.op.is_none()),
            counts: watched(options.repeat.is_none(), Role::Count),
        })
    }

    /// If the record fails a `--where` filter, returns the label under which it is counted as left out.
    pub(super) fn filtered<'f>(&self, names: Names<'_>, value: impl Fields<'f>) -> Option<String> {
        self.filters.iter().find_map(|(at, wanted)| {
            failed_filter(&names.names[*at], value(*at), wanted.iter().map(String::as_str))
        })
    }

    pub(super) fn is_read(&self, at: usize) -> bool {
        self.in_use().any(|(_, _, used)| used == at) || self.request == Some(at)
    }

    /// For each column that is read: what it holds, its flag, and its index.
    pub(super) fn in_use(&self) -> impl Iterator<Item = (&'static str, &'static str, usize)> {
        let single = [
            ("operation", "--op", self.op),
            ("status", "--status", self.status),
            ("outcome", "--outcome", self.outcome),
            ("repeat", "--repeat", self.repeat),
            ("power", "--power", self.power),
            ("charges", "--charges", self.charges),
            ("time", "--time", self.time),
            ("TTL", "--ttl-column", self.ttl),
        ];
        let keys = self.keys.iter().map(|&at| ("key", "--key", at));
        let single = single.into_iter().filter_map(|(what, flag, at)| Some((what, flag, at?)));
        keys.chain(single).chain(self.sizes.iter().map(|&(at, _)| ("size", "--size", at)))
    }
}
