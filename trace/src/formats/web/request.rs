//! The parts of a request that make its key.

/// The method and the target of a request line. The protocol may be missing.
pub(super) fn method_and_target(request: &[u8]) -> Option<(&[u8], &[u8])> {
    let (method, rest) = request.split_at(memchr::memchr(b' ', request)?);
    let end = memchr::memrchr(b' ', rest).filter(|&at| rest[at + 1..].starts_with(b"HTTP/"));
    let target = rest[..end.unwrap_or(rest.len())].trim_ascii();
    let is_method = method.iter().all(|byte| byte.is_ascii_alphabetic() || b"-_".contains(byte));
    (is_method && !target.is_empty()).then_some((method, target))
}

/// A dash is a part that is missing. Without a path there is no key.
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
