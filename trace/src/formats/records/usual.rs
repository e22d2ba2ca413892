//! The names that logs usually give their columns.

use crate::formats::text::is_among;

/// What a column holds.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Op,
    /// A name such as `type`. It is the operation only if it turns out to hold one.
    MaybeOp,
    Status,
    Outcome,
    Size,
    /// A name such as `page_size`, which may be that of anything.
    MaybeSize,
    KeySize,
    Time,
    Date,
    Ttl,
    /// A name such as `ip_ttl`.
    MaybeTtl,
    Count,
    Host,
}

/// For each role, the surest names come first. They are in lower case, with no marks between their
/// words and no unit after them.
const NAMES: [(Role, &str); 21] = [
    (Role::Op, "op operation optype operationtype opcode iotype rw cmd command verb"),
    (Role::Op, "method requestmethod reqmethod httpmethod csmethod clientrequestmethod"),
    (Role::MaybeOp, "type action event eventtype requesttype accesstype kind"),
    (
        Role::Status,
        "status statuscode httpstatus httpstatuscode scstatus responsecode responsestatus edgeresponsestatus elbstatuscode downstreamstatus",
    ),
    (
        Role::Outcome,
        "cachestatus upstreamcachestatus cacheresult cachecachestatus xcache senthttpxcache xedgeresulttype",
    ),
    (Role::Outcome, "outcome hit ishit cachehit"),
    (
        Role::Size,
        "size objsize objectsize itemsize entrysize valuesize valsize valuebytes valuelength valuelen iosize datasize filesize payloadsize payloadbytes contentsize blobsize",
    ),
    (
        Role::Size,
        "bodybytessent bodybytes bodysize responsesize respsize responsebytes scbytes edgeresponsebytes downstreamcontentsize",
    ),
    (Role::Size, "bytes nbytes numbytes bytessent sentbytes"),
    (Role::Size, "contentlength"),
    (Role::Size, "length len"),
    (Role::KeySize, "keysize keybytes keylength keylen"),
    (Role::Time, "timestamp ts datetime epoch unixtime eventtime timeiso8601 edgestarttimestamp"),
    (Role::Time, "msec"),
    (Role::Time, "timelocal"),
    (Role::Time, "time t createdat"),
    (Role::Date, "date"),
    (
        Role::Ttl,
        "ttl ttls cachettl keyttl itemttl entryttl timetolive maxage expiresin expires expire expiry expiration exptime",
    ),
    (Role::Count, "count repeat repeats times hits requests freq frequency opcount"),
    (Role::Host, "host httphost cshost vhost domain authority requesthost clientrequesthost"),
    (Role::Host, "servername"),
];

/// Any other name goes by its last word.
const ENDINGS: [(Role, &str); 3] = [
    (Role::MaybeOp, "op operation cmd command method action"),
    (Role::MaybeTtl, "ttl"),
    (Role::MaybeSize, "size bytes"),
];

/// A nested field has a usual name only within these. `page.size` and `headers.expires` have none.
const PARENTS: &str =
    "http request req response resp res url body cache entry item object value data";

/// How many of each there are in a second.
const TIME_UNITS: [(f64, &str); 7] = [
    (1.0 / 86_400.0, "days"),
    (1.0 / 3600.0, "h hours"),
    (1.0 / 60.0, "min mins minutes"),
    (1.0, "s sec secs seconds"),
    (1e3, "ms msec millis milliseconds"),
    (1e6, "us µs usec micros microseconds"),
    (1e9, "ns nsec nano nanos nanoseconds"),
];

const SIZE_UNITS: [(u64, &str); 5] =
    [(1, "b bytes"), (1000, "kb"), (1 << 10, "kib"), (1_000_000, "mb"), (1 << 20, "mib")];

/// The role that a name suggests, and its rank among such names: the lower, the surer. A nested
/// field goes by its last name, and ranks below those at the top.
pub(crate) fn role(name: &[u8]) -> Option<(Role, usize)> {
    let name = String::from_utf8_lossy(name);
    let path = Vec::from_iter(name.split('.'));
    let (words, parents) = path.split_last().map(|(last, parents)| (words(last), parents))?;
    let is_within = |names| parents.iter().any(|parent| is_among(parent.as_bytes(), names));
    parents.iter().all(|parent| is_among(parent.as_bytes(), PARENTS)).then_some(())?;
    let find = |words: &[String]| {
        let (whole, last) = (words.concat(), words.last()?);
        let by_name =
            NAMES.iter().zip(0..).find(|((_, names), _)| is_among(whole.as_bytes(), names));
        let by_ending = || {
            ENDINGS.iter().zip(NAMES.len()..).find(|((_, ends), _)| is_among(last.as_bytes(), ends))
        };
        by_name.or_else(by_ending).map(|(&(role, _), rank)| (role, rank))
    };
    let before_a_unit = || {
        let (last, rest) = words.split_last()?;
        find(rest.strip_suffix(&["in".to_owned()]).unwrap_or(rest)).filter(|(role, _)| match role {
            Role::Time | Role::Ttl | Role::MaybeTtl => unit(&TIME_UNITS, last).is_some(),
            Role::Size | Role::KeySize => unit(&SIZE_UNITS, last).is_some(),
            _ => false,
        })
    };
    let (role, rank) = before_a_unit().or_else(|| find(&words))?;
    let suits = match role {
        Role::Count | Role::MaybeOp => parents.is_empty(),
        Role::Size | Role::MaybeSize => !is_within("request req"),
        _ => true,
    };
    suits.then_some((role, parents.len() * (NAMES.len() + ENDINGS.len()) + rank))
}

/// The unit that a name ends in, as `timestamp_ms` does: how many there are in a second.
pub(super) fn time_unit(name: &[u8]) -> Option<f64> {
    unit(&TIME_UNITS, &last_of_several_words(name)?)
}

/// The same for sizes, in bytes.
pub(super) fn size_unit(name: &[u8]) -> Option<u64> {
    unit(&SIZE_UNITS, &last_of_several_words(name)?)
}

fn last_of_several_words(name: &[u8]) -> Option<String> {
    words(&String::from_utf8_lossy(name)).into_iter().skip(1).next_back()
}

fn unit<T: Copy>(units: &[(T, &str)], word: &str) -> Option<T> {
    units.iter().find(|(_, words)| is_among(word.as_bytes(), words)).map(|&(unit, _)| unit)
}

/// In lower case. A word ends at a mark, or where a capital follows a small letter.
pub(super) fn words(name: &str) -> Vec<String> {
    // These units are one word each.
    let name = name.replace("kB", "kb").replace("iB", "ib");
    let words = name.split(|c: char| !c.is_alphanumeric()).flat_map(|part| {
        let letters = Vec::from_iter(part.chars());
        let words =
            letters.chunk_by(|before, letter| !(before.is_lowercase() && letter.is_uppercase()));
        Vec::from_iter(words.map(|word| String::from_iter(word).to_lowercase()))
    });
    words.collect()
}
