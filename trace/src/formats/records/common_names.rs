//! Recognizes what a column holds from the names that logs commonly use.

use crate::formats::text::is_among;

/// What a column holds.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Op,
    /// A name such as `type`. The column is used only if its values turn out to be operations.
    MaybeOp,
    Status,
    /// A name such as `response`. The column is used only if its values turn out to be status codes.
    MaybeStatus,
    Outcome,
    /// Whether the request was looked up in the cache at all.
    Lookup,
    Size,
    /// A name such as `page_size`, which may or may not be the size of the cached value.
    MaybeSize,
    KeySize,
    Time,
    Date,
    Ttl,
    /// A name such as `ip_ttl`.
    MaybeTtl,
    Count,
    KeyPart(Part),
}

/// For each role, the most reliable names come first. Names are in lower case, with no punctuation
/// and no unit suffix.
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
        "cachestatus upstreamcachestatus cacheresult cachecachestatus xcache senthttpxcache xedgeresulttype senthttpcachestatus cfcachestatus xcachestatus cachestate",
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
        "ttl ttls cachettl keyttl itemttl entryttl timetolive maxage smaxage expiresin expires expire expiry expiration exptime",
    ),
    (Role::Count, "count repeat repeats times hits requests freq frequency opcount"),
    (Role::MaybeStatus, "response resp code result resultcode returncode rc sc"),
    (Role::Lookup, "cachelookup"),
];

/// A field that may belong in the cache key, or may identify separate caches.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Part {
    Host,
    Scheme,
    Query,
    Range,
    Cache,
}

/// Each such field, with a plural noun for messages, and its common names.
pub(super) const PARTS: [(Part, &str, &str); 5] = [
    (
        Part::Host,
        "hosts",
        "host httphost cshost vhost domain authority requesthost clientrequesthost servername",
    ),
    (
        Part::Scheme,
        "schemes",
        "scheme requestscheme clientrequestscheme csprotocol xforwardedproto httpxforwardedproto",
    ),
    (Part::Query, "queries", "args query querystring uriquery csuriquery"),
    (
        Part::Range,
        "ranges",
        "range httprange csrange requestrange byterange slicerange scrangestart contentrange senthttpcontentrange",
    ),
    (
        Part::Cache,
        "caches",
        "xedgelocation edgelocation edge pop edgepop xamzcfpop edgecolocode edgecoloid cacheid cachename servedby xservedby \
         hostname scomputername instance pod podname",
    ),
];

/// Any other name is classified by its last word.
const ENDINGS: [(Role, &str); 4] = [
    (Role::KeyPart(Part::Cache), "colo datacenter"),
    (Role::MaybeOp, "op operation cmd command method action"),
    (Role::MaybeTtl, "ttl"),
    (Role::MaybeSize, "size bytes"),
];

/// A size whose name or path has one of these words is not the size of the cached object.
const OTHER_SIZES: &str =
    "cs req request received recv rx upload page pagination query params header headers";

/// Each unit of time, as a count per second, with its spellings.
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

/// The role that a column's name suggests, and a rank: a lower rank is a better match. A nested field
/// is classified by the last part of its path, and is a worse match than any top-level field.
pub(crate) fn role(name: &[u8]) -> Option<(Role, usize)> {
    let name = String::from_utf8_lossy(name);
    let (above, last) = name.rsplit_once('.').unwrap_or(("", &name));
    let (above, words, depth) =
        (words(above.as_bytes()), words(last.as_bytes()), name.matches('.').count());
    let find = |words: &[String]| {
        let (whole, last) = (words.concat(), words.last()?);
        let parts = PARTS.iter().map(|&(part, _, names)| (Role::KeyPart(part), names));
        let by_name = NAMES.into_iter().chain(parts).map(|(role, names)| (role, names, &whole));
        let by_ending = ENDINGS.into_iter().map(|(role, endings)| (role, endings, last));
        let mut rows = by_name.chain(by_ending).zip(0..);
        rows.find(|((_, names, name), _)| is_among(name.as_bytes(), names))
            .map(|(row, rank)| (row.0, rank))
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
    // Google's `httpRequest` holds the response too.
    let is_of_response = has(&words, "response resp");
    let suits = match role {
        Role::Count => depth == 0,
        Role::Size => is_of_response || !has(&above, OTHER_SIZES),
        Role::MaybeSize => !has(&above, OTHER_SIZES) && !has(&words, OTHER_SIZES),
        // The `Expires` header is a date.
        Role::Ttl | Role::Date => !has(&above, "header headers"),
        _ => true,
    };
    suits.then_some((role, 100 * depth + rank))
}

/// In HTTP, an age of 0 means that a response is stale at once.
pub(super) fn is_max_age(name: &[u8]) -> bool {
    words(name).concat().contains("maxage")
}

/// Whether `true` means a miss in a column of this name.
pub(super) fn is_of_misses(name: &[u8]) -> bool {
    let words = words(name);
    has(&words, "miss missed") && !has(&words, "hit")
}

fn has(words: &[String], those: &str) -> bool {
    words.iter().any(|word| is_among(word.as_bytes(), those))
}

/// The unit that a name such as `timestamp_ms` ends in, as a count per second.
pub(super) fn time_unit(name: &[u8]) -> Option<f64> {
    // nginx's `msec` is in seconds.
    let words = words(name);
    unit(
        &TIME_UNITS,
        words.last().filter(|_| !is_among(name, "msec") && !name.ends_with(b".msec"))?,
    )
}

/// The unit that a name such as `size_kb` ends in, in bytes.
pub(super) fn size_unit(name: &[u8]) -> Option<u64> {
    unit(&SIZE_UNITS, words(name).get(1..)?.last()?)
}

fn unit<T: Copy>(units: &[(T, &str)], word: &str) -> Option<T> {
    units.iter().find(|(_, words)| is_among(word.as_bytes(), words)).map(|&(unit, _)| unit)
}

/// Splits a name into lower-case words, at punctuation and at camelCase boundaries.
pub(super) fn words(name: &[u8]) -> Vec<String> {
    // These units are one word each.
    let name = String::from_utf8_lossy(name).replace("kB", "kb").replace("iB", "ib");
    let words = name.split(|c: char| !c.is_alphanumeric()).flat_map(|part| {
        let letters = Vec::from_iter(part.chars());
        let words =
            letters.chunk_by(|before, letter| !(before.is_lowercase() && letter.is_uppercase()));
        Vec::from_iter(words.map(|word| String::from_iter(word).to_lowercase()))
    });
    words.collect()
}
