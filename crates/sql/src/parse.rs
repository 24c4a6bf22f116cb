//! Parses one statement, in whichever dialect it is.

use sqlparser::ast::Statement;
use sqlparser::dialect::{
    DatabricksDialect, Dialect, DuckDbDialect, GenericDialect, PostgreSqlDialect, SparkSqlDialect,
};
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::{Token, Tokenizer};

const LONGEST: usize = 256_000;
/// The parser builds `a OR b OR c` as a tree as deep as it is long, which must fit on the stack.
const MOST_WORDS: usize = 20_000;
const DEEPEST: usize = 100;
/// For a thread that parses.
pub(crate) const STACK_BYTES: usize = 64 << 20;

/// The error says why, and reads on from "it".
pub(crate) fn statement(text: &str) -> Result<Vec<Statement>, String> {
    if text.len() > LONGEST {
        return Err(format!("is longer than {} kB", LONGEST / 1000));
    }
    // DuckDB lets a query leave out its `SELECT *`, which the parser allows only without a `WHERE`.
    let starts_with_from =
        text.split_whitespace().next().is_some_and(|word| word.eq_ignore_ascii_case("from"));
    if starts_with_from && let Ok(statements) = statement(&format!("SELECT * {text}")) {
        return Ok(statements);
    }
    // The generic one takes Trino's SQL, and most of the others'.
    let dialects: [&dyn Dialect; _] =
        [&DuckDbDialect, &SparkSqlDialect {}, &DatabricksDialect, &PostgreSqlDialect {}];
    in_dialect(text, &GenericDialect).or_else(|error| {
        dialects.iter().find_map(|&dialect| in_dialect(text, dialect).ok()).ok_or(error)
    })
}

fn in_dialect(text: &str, dialect: &dyn Dialect) -> Result<Vec<Statement>, String> {
    let tokens =
        Tokenizer::new(dialect, text).tokenize().map_err(|cause| unparsed(&cause.message))?;
    let is_word = |token: &&Token| {
        use Token::*;
        !matches!(token, Whitespace(_) | Comma | Number(..) | SingleQuotedString(_))
    };
    if tokens.iter().filter(is_word).count() > MOST_WORDS {
        return Err(format!("has more than {MOST_WORDS} names and operators"));
    }
    let mut parser = Parser::new(dialect).with_recursion_limit(DEEPEST).with_tokens(tokens);
    parser.parse_statements().map_err(|error| match error {
        ParserError::RecursionLimitExceeded => "is nested too deeply".into(),
        ParserError::TokenizerError(cause) | ParserError::ParserError(cause) => unparsed(&cause),
    })
}

fn unparsed(cause: &str) -> String {
    format!("does not parse ({:.120})", cause.replace(char::is_control, " "))
}
