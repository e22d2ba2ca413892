//! Builds a cache key from the host, path and query of a request.

/// A dash means that a part is missing. A request without a path has no key.
pub(super) fn key(
    host: Option<&[u8]>,
    path: Option<&[u8]>,
    query: Option<&[u8]>,
) -> Option<Vec<u8>> {
    let [host, path, query] =
        [host, path, query].map(|part| part.filter(|it| !matches!(*it, b"" | b"-")));
    let mut key = host.unwrap_or_default().to_ascii_lowercase();
    key.extend(path?);
    key.extend(query.into_iter().flat_map(|query| b"?".iter().chain(query)));
    Some(key)
}
