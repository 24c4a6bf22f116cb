//! Cuts a script into statements, so that one that is broken spoils no other.

/// After one of these, a `SELECT` goes on with the same statement.
const SET_WORDS: [&str; 4] = ["union", "except", "intersect", "minus"];
/// They may come between the two, as in `UNION ALL BY NAME`.
const SET_OPTIONS: [&str; 4] = ["all", "distinct", "by", "name"];
const FIRST_WORDS: [&str; 8] =
    ["select", "with", "from", "insert", "update", "delete", "create", "explain"];

fn is_among(word: &str, words: &[&str]) -> bool {
    words.iter().any(|other| word.eq_ignore_ascii_case(other))
}

/// The length of the comment, quoted text, word or single character that the text starts with.
fn token_length(text: &str) -> usize {
    let through = |end: &str| text[2..].find(end).map_or(text.len(), |at| at + 2 + end.len());
    let is_in_word = |character: char| character.is_alphanumeric() || character == '_';
    match text.as_bytes() {
        [b'-', b'-', ..] => through("\n"),
        [b'/', b'*', ..] => through("*/"),
        [b'$', b'$', ..] => through("$$"),
        // A quote that is never closed must not swallow the statements after it.
        [quote @ (b'\'' | b'"' | b'`'), rest @ ..] => {
            let is_end = |&at: &usize| match &rest[at..] {
                // Spark writes `'O\'Brien'`, where in other dialects a backslash may end a string.
                [own, next, ..] if own == quote => {
                    !(rest[..at].ends_with(b"\\") && next.is_ascii_alphanumeric())
                }
                [own] => own == quote || *own == b';',
                [b';', b'\n' | b'\r', ..] => true,
                [b'\n', line @ ..] => {
                    line.get(..7).is_some_and(|word| word.eq_ignore_ascii_case(b"select "))
                }
                _ => false,
            };
            let end = (0..rest.len()).find(is_end);
            end.map_or(text.len(), |at| at + 1 + usize::from(rest[at] == *quote))
        }
        _ if text.starts_with(is_in_word) => text.find(|c| !is_in_word(c)).unwrap_or(text.len()),
        _ => text.chars().next().map_or(0, char::len_utf8),
    }
}

/// With their positions, and without spaces and comments.
fn tokens(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut end = 0;
    let all = std::iter::from_fn(move || {
        let start = end;
        end += token_length(&text[start..]);
        (start < end).then(|| (start, &text[start..end]))
    });
    all.filter(|(_, token)| {
        !(token.starts_with(char::is_whitespace)
            || token.starts_with("--")
            || token.starts_with("/*"))
    })
}

pub(crate) fn count_literals(text: &str) -> usize {
    tokens(text)
        .filter(|(_, token)| token.starts_with(|c: char| c == '\'' || c.is_ascii_digit()))
        .count()
}

/// The same for texts that differ only in spaces, comments and the letter case of bare words.
pub(crate) fn plain_spelling(text: &str) -> String {
    let plain = |token: &str| match token.starts_with(['\'', '"', '`', '$']) {
        true => token.to_owned(),
        false => token.to_lowercase(),
    };
    Vec::from_iter(tokens(text).filter(|(_, token)| *token != ";").map(|(_, token)| plain(token)))
        .join(" ")
}

pub fn looks_like_sql(text: &str) -> bool {
    let mut words = tokens(text).map(|(_, token)| token).filter(|token| *token != "(");
    words.next().is_some_and(|word| is_among(word, &FIRST_WORDS)) && words.next().is_some()
}

/// Each with the line that it starts on, from 1. A statement ends at a semicolon or, without one,
/// where a line starts the next query.
pub(crate) fn statements(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let (mut tokens, mut line, mut counted) = (tokens(text).peekable(), 1, 0);
    std::iter::from_fn(move || {
        while tokens.next_if(|(_, token)| *token == ";").is_some() {}
        let &(start, first) = tokens.peek()?;
        let (mut end, mut depth, mut follows_set_word) = (start, 0i64, false);
        let mut is_whole = is_among(first, &["delete", "update"]);
        while let Some(&(at, token)) = tokens.peek() {
            let starts_query = depth == 0 && is_among(token, &["select", "with"]);
            let starts_line = text[..at].ends_with(['\n', '\r']);
            if token == ";" || starts_query && starts_line && is_whole {
                break;
            }
            // `FROM t` may go on with its `SELECT`, but not after a `WHERE`.
            is_whole &= !(depth == 0 && is_among(token, &SET_WORDS));
            is_whole |= depth == 0 && is_among(token, &["select", "where"]);
            // Brackets hold the second query, or the columns of `* EXCEPT (name)`.
            is_whole |= depth == 0 && follows_set_word && token == "(";
            follows_set_word =
                is_among(token, &SET_WORDS) || follows_set_word && is_among(token, &SET_OPTIONS);
            depth += i64::from(token == "(") - i64::from(token == ")");
            end = at + token.len();
            tokens.next();
        }
        line += text[counted..start].matches('\n').count();
        counted = start;
        Some((line, &text[start..end]))
    })
}
