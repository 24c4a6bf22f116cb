//! Text for people. It holds settings as values, which each front end spells in its own way.

use std::fmt::Display;

/// A choice that users make, by a flag or by a keyword. The name has `-` between its words.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Setting {
    pub name: &'static str,
    /// It is on or off, and takes no value.
    pub is_switch: bool,
}

macro_rules! settings {
    ($is_switch:literal: $($constant:ident = $name:literal),+) => {
        impl Setting {
            $(pub const $constant: Self = Self { name: $name, is_switch: $is_switch };)+
        }
    };
}

settings!(true: CLAMP = "clamp", FORCE = "force", NO_HEADER = "no-header", DRY_RUN = "dry-run");
settings!(true: ANONYMOUS = "anonymous", FULL = "full", NO_BBOX = "no-bbox");
settings!(false: FILE_SIZE = "file-size", PARTITION = "partition", CURVE = "curve");
settings!(false: STORAGE_OPTIONS = "storage-options");
settings!(false: BY = "by", SCALE = "scale", MEMORY = "memory", THREADS = "threads");
settings!(false: OUTPUT = "output", PLOT = "plot", TEMP_DIR = "temp-dir");
settings!(false: ROW_GROUP_SIZE = "row-group-size", ROWS_PER_FILE = "rows-per-file");
settings!(false: DECIMAL = "decimal", DELIMITER = "delimiter", ENCODING = "encoding", TYPE = "type");
settings!(false: BITS = "bits", BOUNDS = "bounds", SCHEME = "scheme", SIZE = "size");
settings!(false: COLUMN = "column", INTO = "into", QUOTE = "quote", GEOMETRY = "geometry", CRS = "crs");
settings!(false: QUERIES = "queries", WHERE = "where", TABLE = "table", SQL_COLUMN = "sql-column");

impl Setting {
    pub fn to(self, value: impl Display) -> Mention {
        Mention::Value(self, value.to_string())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Mention {
    Name(Setting),
    Value(Setting, String),
    /// The type of the column of this name, for the user to fill in.
    TypeOf(String),
}

impl Mention {
    /// As the command line spells it.
    pub fn as_flag(&self) -> String {
        match self {
            Self::Name(Setting::OUTPUT) => "OUT".into(),
            Self::Name(setting) => format!("--{}", setting.name),
            Self::Value(Setting::OUTPUT, path) => format!("-o {path}"),
            Self::Value(setting, value) => format!("--{} {value}", setting.name),
            Self::TypeOf(column) => format!("--type '{column}=TYPE'"),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
enum Piece {
    Text(String),
    Mention(Mention),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Message(Vec<Piece>);

impl Message {
    pub fn spelt(&self, spell: impl Fn(&Mention) -> String) -> String {
        let text = |piece: &Piece| match piece {
            Piece::Text(text) => text.clone(),
            Piece::Mention(mention) => spell(mention),
        };
        self.0.iter().map(text).collect()
    }
}

/// Whatever can be part of a message.
pub trait Phrase {
    fn append_to(self, message: &mut Message);
}

impl<T: Display> Phrase for T {
    fn append_to(self, message: &mut Message) {
        message.0.push(Piece::Text(self.to_string()));
    }
}

impl Phrase for Setting {
    fn append_to(self, message: &mut Message) {
        Mention::Name(self).append_to(message);
    }
}

impl Phrase for Mention {
    fn append_to(self, message: &mut Message) {
        message.0.push(Piece::Mention(self));
    }
}

impl Phrase for Message {
    fn append_to(self, message: &mut Message) {
        message.0.extend(self.0);
    }
}

/// Joins phrases into a [`Message`]. A literal may name variables, as in `format!`.
///
/// ```
/// use curvefold_base::{Setting, message};
/// let most = 8;
/// let message = message!(Setting::BY, " takes at most {most} columns");
/// assert_eq!(message.spelt(|_| "BY".into()), "BY takes at most 8 columns");
/// ```
#[macro_export]
macro_rules! message {
    (@ $to:ident) => {};
    (@ $to:ident $text:literal $(, $($rest:tt)*)?) => {
        $crate::Phrase::append_to(format_args!($text), &mut $to);
        $crate::message!(@ $to $($($rest)*)?);
    };
    (@ $to:ident $phrase:expr $(, $($rest:tt)*)?) => {
        $crate::Phrase::append_to($phrase, &mut $to);
        $crate::message!(@ $to $($($rest)*)?);
    };
    ($($phrases:tt)+) => {{
        let mut message = $crate::Message::default();
        $crate::message!(@ message $($phrases)+);
        message
    }};
}
